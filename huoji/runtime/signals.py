"""Signals that there is something new in the database.

A signal only saves waiting. Whoever listens also polls, so a lost one costs a moment and never a message.
"""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal

import structlog
from redis.asyncio import Redis
from redis.exceptions import RedisError, ResponseError

Topic = Literal["inbox", "outbox", "activity"]
"""`activity` is anything that a person may be watching for: a turn ended, a reply left, a ticket moved."""

WORK_STREAM, NEWS_STREAM, WORKERS = "huoji:work", "huoji:news", "workers"
BLOCK_MILLISECONDS = 500

log = structlog.get_logger()


class Subscription:
    """One listener's end of a topic."""

    def __init__(self) -> None:
        self._notified = asyncio.Event()

    def notify(self) -> None:
        self._notified.set()

    async def wait(self, seconds: float) -> None:
        """Until the next signal or the time-out. A signal since the last wait ends it at once."""
        timer = asyncio.get_running_loop().call_later(seconds, self.notify)
        try:
            await self._notified.wait()
        finally:
            timer.cancel()
        self._notified.clear()


class Signals:
    """Wakes the listeners of a topic, within one process."""

    def __init__(self) -> None:
        self._subscriptions: dict[str, set[Subscription]] = defaultdict(set)

    @contextmanager
    def listen(self, topic: Topic) -> Iterator[Subscription]:
        subscription = Subscription()
        self._subscriptions[topic].add(subscription)
        try:
            yield subscription
        finally:
            self._subscriptions[topic].remove(subscription)

    def notify(self, topic: Topic) -> None:
        self._notify_here(topic)

    async def run(self) -> None:
        """Relay to and from other processes, if there is a way to."""

    def _notify_here(self, topic: str) -> None:
        for subscription in self._subscriptions[topic]:
            subscription.notify()


class RedisSignals(Signals):
    """Signals across processes: a new message wakes one worker, and other news reaches everyone."""

    def __init__(self, redis: Redis) -> None:
        super().__init__()
        self._redis = redis
        self._name = secrets.token_hex(6)
        self._unpublished: set[Topic] = set()
        self._to_publish = asyncio.Event()
        self._news_read = "$"

    def notify(self, topic: Topic) -> None:
        self._notify_here(topic)
        self._unpublished.add(topic)
        self._to_publish.set()

    async def run(self) -> None:
        await asyncio.gather(*map(_keep_trying, (self._publish, self._take_work, self._read_news)))

    async def _publish(self) -> None:
        await self._to_publish.wait()
        self._to_publish.clear()
        topics, self._unpublished = self._unpublished, set()
        async with self._redis.pipeline(transaction=False) as pipeline:
            for topic in topics:
                stream = WORK_STREAM if topic == "inbox" else NEWS_STREAM
                pipeline.xadd(stream, {"topic": topic, "from": self._name}, maxlen=100)
            await pipeline.execute()

    async def _take_work(self) -> None:
        if not self._subscriptions["inbox"]:  # a process without workers must not swallow their hints
            await asyncio.sleep(BLOCK_MILLISECONDS / 1000)
            return
        try:
            found = await self._redis.xreadgroup(
                WORKERS, self._name, {WORK_STREAM: ">"}, block=BLOCK_MILLISECONDS, noack=True
            )
        except ResponseError:  # first use, or Redis was emptied
            with suppress(ResponseError):  # another worker was quicker
                await self._redis.xgroup_create(WORK_STREAM, WORKERS, mkstream=True)
            await asyncio.sleep(0.1)
        else:
            self._relay(found)

    async def _read_news(self) -> None:
        found = await self._redis.xread({NEWS_STREAM: self._news_read}, block=BLOCK_MILLISECONDS)
        self._news_read = self._relay(found) or self._news_read

    def _relay(self, found: Any) -> str | None:
        """Pass on what others published, and return the last entry's id."""
        entries = [entry for _, entries in found or () for entry in entries]
        for _, fields in entries:
            if fields[b"from"].decode() != self._name:
                self._notify_here(fields[b"topic"].decode())
        return entries[-1][0].decode() if entries else None


async def _keep_trying(step: Callable[[], Awaitable[None]]) -> None:
    failing = False
    while True:
        try:
            await step()
            failing = False
        except RedisError as error:
            if not failing:
                log.warning("Redis is out of reach; polling the database meanwhile", error=str(error))
            failing = True
            await asyncio.sleep(1)
