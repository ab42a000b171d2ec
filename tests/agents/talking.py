from contextlib import asynccontextmanager
from dataclasses import dataclass

from sqlalchemy import select

from huoji.adapters.terminal import TerminalChannel
from huoji.bot.app import App
from huoji.bot.talking import as_one, open_terminal
from huoji.store.tables.messaging import transcript
from tests.shops import open_shop


class Said(dict):
    __getattr__ = dict.__getitem__


@dataclass
class Bot:
    app: App
    terminal: TerminalChannel

    async def say(self, *lines, user="visitor", customer=None):
        """The reply to the last line."""
        for line in lines:
            replies = await self.terminal.exchange(
                f"customer-{customer}" if customer else user, line, customer
            )
        return Said(as_one(replies))

    async def refunds(self):
        return await self.app.shop.refunds.listing()

    async def tickets(self):
        return await self.app.shop.tickets.listing()

    async def last_trace(self):
        query = (
            select(transcript.c.trace).where(transcript.c.trace.is_not(None)).order_by(transcript.c.id.desc())
        )
        async with self.app.database.read() as connection:
            return await connection.scalar(query.limit(1))


@asynccontextmanager
async def open_bot(folder, config=None, **settings):
    async with open_shop(folder, config=config, **settings) as app, open_terminal(app) as terminal:
        yield Bot(app, terminal)
