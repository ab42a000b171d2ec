"""The `Gateway` and `SharedState` that channels are given, backed by the database."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime, timedelta

import structlog

from huoji import clock
from huoji.messages import FeedPage, Incoming, Packer, Receipt
from huoji.runtime.rate_limiter import RateLimiter
from huoji.runtime.signals import Signals
from huoji.store import collecting, feeds, inbox
from huoji.store.batching import Batched
from huoji.store.collecting import Collection
from huoji.store.database import Database, despite_outages
from huoji.store.shared_values import SharedValues

POLL_SECONDS = 0.2
YIELD_TO_A_PUSH = timedelta(milliseconds=250)

log = structlog.get_logger()


class DatabaseGateway:
    def __init__(self, database: Database, signals: Signals) -> None:
        self._database = database
        self._signals = signals
        self._accept = Batched(database, inbox.accept)
        self._collect = Batched(database, collecting.collect)
        self._confirm = despite_outages(Batched(database, collecting.confirm).__call__)
        self._doubt = despite_outages(Batched(database, inbox.doubt_responses).__call__)
        self.on_arrival: Callable[[Incoming], None] = lambda _: None
        self._waiters: dict[int, set[asyncio.Event]] = defaultdict(set)
        self._watching: asyncio.Task[None] | None = None

    async def submit(self, message: Incoming) -> Receipt:
        self.on_arrival(message)
        receipt = await self._accept(message)
        self._signals.notify("inbox")
        return receipt

    async def submit_page(self, page: FeedPage) -> bool:
        async with self._database.write() as connection:
            accepted = await feeds.accept_page(connection, page)
        self._signals.notify("inbox")
        self._signals.notify("outbox")
        self._signals.notify("activity")
        return accepted

    async def wait(self, receipt: Receipt, until: datetime) -> bool:
        ended = asyncio.Event()
        self._waiters[receipt.id].add(ended)
        if self._watching is None or self._watching.done():
            self._watching = asyncio.create_task(self._watch())
        try:
            async with asyncio.timeout(clock.seconds_until(until)):
                return await ended.wait()
        except TimeoutError:
            return False
        finally:
            self._waiters[receipt.id].remove(ended)
            if not self._waiters[receipt.id]:
                del self._waiters[receipt.id]

    async def collect(self, receipt: Receipt, pack: Packer, *, can_send: bool = False) -> str:
        # Replies should arrive in order, but a push that is bound to fail must not leave silence.
        patience = clock.Timer()
        patience.start(YIELD_TO_A_PUSH)
        collection = Collection(receipt, pack, "follow" if can_send else "wait")
        with self._signals.listen("activity") as subscription:
            while (body := await self._collect(collection)) is None:
                await subscription.wait(patience.seconds_left)
                if not patience.is_running:
                    collection = Collection(receipt, pack, "overtake")
        return body

    async def confirm(self, receipt: Receipt) -> None:
        await self._confirm(receipt)
        self._signals.notify("outbox")
        self._signals.notify("activity")

    async def doubt(self, message: Incoming) -> None:
        await self._doubt(message)

    async def _watch(self) -> None:
        """One query serves everyone who is waiting."""
        with self._signals.listen("activity") as subscription:
            while self._waiters:
                try:
                    async with self._database.read() as connection:
                        answered = await inbox.answered(connection, list(self._waiters))
                except Exception as error:
                    log.warning("Could not look for finished turns", error=repr(error))
                    answered = ()
                for receipt_id in answered:
                    for ended in self._waiters.get(receipt_id, ()):
                        ended.set()
                await subscription.wait(POLL_SECONDS)


class ChannelState(SharedValues):
    def __init__(self, database: Database, rate_limiter: RateLimiter, channel: str) -> None:
        super().__init__(database, channel)
        self._rate_limiter = rate_limiter
        self._channel = channel

    async def pace(self, name: str, limit: int, seconds: int) -> float:
        return await self._rate_limiter.pace(f"{self._channel}:{name}", limit, seconds)
