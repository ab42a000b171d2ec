"""A channel on the real inbox, outbox and sender, with no assistant: the test says what is answered."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from aiohttp import web
from aiohttp.test_utils import TestServer
from sqlalchemy import select

from huoji.adapters.plugin import ChannelContext, ShopProfile
from huoji.console.repository.threads import read_thread
from huoji.live import Live
from huoji.messages import Incoming, Reply
from huoji.runtime.gateway import ChannelState, DatabaseGateway
from huoji.runtime.rate_limiter import RateLimiter
from huoji.runtime.sender import Sender
from huoji.runtime.signals import Signals
from huoji.store.tables.messaging import inbox
from huoji.store.transcript import say
from tests.shops import until


@dataclass
class Host:
    """One process."""

    database: object
    signals: Signals
    context: ChannelContext
    channel: object
    url: str

    async def messages(self, count=0):
        """Those stored, once there are `count`."""

        async def stored():
            async with self.database.read() as connection:
                rows = (await connection.scalars(select(inbox.c.message).order_by(inbox.c.id))).all()
            return len(rows) >= count and (rows,)

        return [Incoming.model_validate(row) for row in (await until(stored, 20))[0]]

    async def reply(self, key, reply):
        async with self.database.write() as connection:
            await say(connection, key, Reply(text=reply) if isinstance(reply, str) else reply, staff="amy")
        self.signals.notify("outbox")

    async def lines(self, key):
        """As the console shows them."""
        async with self.database.read() as connection:
            return (await read_thread(connection, key)).lines

    async def problem_of_last(self, key, state):
        """Waits until the console shows the last reply in that state."""

        async def delivery():
            shown = (await self.lines(key))[-1].delivery
            return shown.state == state and shown

        return (await until(delivery, 20)).problem


@asynccontextmanager
async def hosting(plugin, database, environment, build=None, **options):
    signals = Signals()
    context = ChannelContext(
        variables=plugin.variables(**{name.lower(): value for name, value in environment.items()}),
        options=Live(plugin.options(**options)),
        shop=Live(ShopProfile("小店", "小G", "zh")),
        gateway=DatabaseGateway(database, signals),
        state=ChannelState(database, RateLimiter(), plugin.name),
        chats=None,
        public_url="",
        rate_limits=False,
        sample_orders=None,
    )
    channel = (build or plugin.build)(context)
    app = web.Application()
    app.add_routes(channel.routes())
    sender = Sender(database, signals, {channel.name: channel}, {})
    async with AsyncExitStack() as stack:
        stack.push_async_callback(channel.close)
        server = await stack.enter_async_context(TestServer(app))
        receiving, sending = asyncio.create_task(channel.receive()), asyncio.create_task(sender.run())
        try:
            yield Host(database, signals, context, channel, str(server.make_url("")))
        finally:
            receiving.cancel()
            sender.stop()
            await asyncio.gather(receiving, sending, return_exceptions=True)
