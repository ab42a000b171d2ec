"""What workers and senders share: lease jobs from the database, run them side by side, keep the leases."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Generic, TypeVar

import structlog
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.runtime.signals import Signals, Topic
from huoji.store.database import Database

Job = TypeVar("Job")

LEASE_SECONDS = 8
RENEW_SECONDS = 2
POLL_SECONDS = 0.5
RECOVERY_SECONDS = 2
CLAIM_AT_ONCE = 50

log = structlog.get_logger()


class QueueConsumer(ABC, Generic[Job]):
    topic: Topic
    capacity: int

    def __init__(self, database: Database, signals: Signals) -> None:
        self.database = database
        self.signals = signals
        self.running: dict[asyncio.Task[None], Job] = {}
        self._stopping = False

    @abstractmethod
    async def claim(self, connection: AsyncConnection, limit: int) -> Sequence[Job]: ...

    @abstractmethod
    async def renew(self, connection: AsyncConnection, jobs: Collection[Job]) -> None: ...

    @abstractmethod
    async def handle(self, job: Job) -> None:
        """If this raises, the lease runs out and the job is taken again."""

    async def run(self) -> None:
        """Until `stop`, and then until the jobs in hand are done."""
        renewing = asyncio.create_task(self._keep_leases())
        try:
            with self.signals.listen(self.topic) as subscription:
                while not self._stopping:
                    if await self.take_jobs() < CLAIM_AT_ONCE:
                        await subscription.wait(POLL_SECONDS)
            await self.finish()
        finally:
            for task in (renewing, *self.running):
                task.cancel()

    def stop(self) -> None:
        self._stopping = True
        self.signals.notify(self.topic)

    async def finish(self) -> None:
        if self.running:
            await asyncio.wait(self.running)

    def notify_in(self, seconds: float) -> None:
        if seconds < POLL_SECONDS * 4:  # beyond that, polling is soon enough
            asyncio.get_running_loop().call_later(seconds, self.signals.notify, self.topic)

    async def take_jobs(self) -> int:
        room = min(CLAIM_AT_ONCE, self.capacity - len(self.running))
        if not room:
            return 0
        try:
            async with self.database.write(flush=False) as connection:
                jobs = await self.claim(connection, room)
        except Exception as error:
            log.warning("Could not take work from the database", queue=self.topic, error=repr(error))
            await self._await_database()
            return 0
        for job in jobs:
            task = asyncio.create_task(self.handle(job))
            self.running[task] = job
            task.add_done_callback(self._done)
        return len(jobs)

    async def _await_database(self) -> None:
        """Every lease may have run out meanwhile, so their holders get a moment to record what they did."""
        while not self._stopping:
            with suppress(Exception):
                async with self.database.write(flush=False) as connection:
                    await self.renew(connection, list(self.running.values()))
                break
            await asyncio.sleep(POLL_SECONDS)
        await asyncio.sleep(RECOVERY_SECONDS)

    def _done(self, task: asyncio.Task[None]) -> None:
        if len(self.running) >= self.capacity:
            self.signals.notify(self.topic)
        del self.running[task]
        if not task.cancelled() and (error := task.exception()):
            log.error("A job was left for another try", queue=self.topic, exc_info=error)

    async def _keep_leases(self) -> None:
        while True:
            await asyncio.sleep(RENEW_SECONDS)
            if self.running:
                try:
                    async with self.database.write(flush=False) as connection:
                        await self.renew(connection, list(self.running.values()))
                except Exception as error:
                    log.warning("Could not renew leases", queue=self.topic, error=repr(error))
