from contextlib import asynccontextmanager
from dataclasses import dataclass

from sqlalchemy import select

from huoji.adapters.terminal import TerminalChannel
from huoji.bot.core import Core
from huoji.bot.talking import as_one, open_terminal
from huoji.store.tables.messaging import transcript
from tests.shops import open_shop


class Said(dict):
    __getattr__ = dict.__getitem__


@dataclass
class Bot:
    core: Core
    terminal: TerminalChannel

    async def say(self, *lines, user="visitor", customer=None):
        """The reply to the last line."""
        for line in lines:
            replies = await self.terminal.exchange(
                f"customer-{customer}" if customer else user, line, customer
            )
        return Said(as_one(replies))

    async def refunds(self):
        return await self.core.shop.refunds.listing()

    async def tickets(self):
        return await self.core.shop.tickets.listing()

    async def last_trace(self):
        query = (
            select(transcript.c.trace).where(transcript.c.trace.is_not(None)).order_by(transcript.c.id.desc())
        )
        async with self.core.database.read() as connection:
            return await connection.scalar(query.limit(1))


@asynccontextmanager
async def open_bot(folder, config=None, **settings):
    async with open_shop(folder, config=config, **settings) as core, open_terminal(core) as terminal:
        yield Bot(core, terminal)
