"""Empties the outbox: replies to their channel, everything else to its handler."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from datetime import timedelta
from typing import Any

import structlog
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.adapters.ports import Channel
from huoji.adapters.registry import capabilities_of
from huoji.messages import ConversationKey, Hold, Outgoing, OutgoingFile, Reply, RetryLater, Undeliverable
from huoji.runtime import metrics
from huoji.runtime.consumer import LEASE_SECONDS, QueueConsumer
from huoji.runtime.signals import Signals
from huoji.store import outbox
from huoji.store.attachments import find_attachment
from huoji.store.batching import Batched
from huoji.store.database import Database, despite_outages
from huoji.store.outbox import Dispatch, Settlement

OutboxHandler = Callable[[Mapping[str, Any]], Awaitable[None]]

ATTEMPT_SECONDS = 60
LONGEST_PAUSE_SECONDS = 300
GIVE_UP_AFTER = timedelta(days=3)
NEVER_GIVE_UP = frozenset({"shop"})
"""A refund whose outcome is unknown is asked about until it is known."""

log = structlog.get_logger()


class Sender(QueueConsumer[Dispatch]):
    """Leases outbox rows that are due, sends them, and retries with a growing pause."""

    topic = "outbox"
    capacity = 200

    def __init__(
        self,
        database: Database,
        signals: Signals,
        channels: Mapping[str, Channel],
        outbox_handlers: Mapping[str, OutboxHandler],
    ) -> None:
        super().__init__(database, signals)
        self._channels = channels
        self._handlers = outbox_handlers
        # Unflushed: a power cut then repeats a row, as a crash just after sending it would.
        self._settle = despite_outages(Batched(database, outbox.settle, flush=False).__call__)

    async def claim(self, connection: AsyncConnection, limit: int) -> Sequence[Dispatch]:
        return await outbox.claim(connection, [*self._channels, *self._handlers], limit, LEASE_SECONDS)

    async def renew(self, connection: AsyncConnection, jobs: Collection[Dispatch]) -> None:
        await outbox.renew(connection, jobs, LEASE_SECONDS)

    async def finish(self) -> None:
        """Also send what is due, such as the replies of the last turns."""
        await super().finish()
        while await self.take_jobs():
            await super().finish()

    async def handle(self, job: Dispatch) -> None:
        settlement = await self._attempt(job)
        more_in_lane = await self._settle(settlement)
        metrics.SENDS.labels(job.destination, settlement.status).inc()
        if more_in_lane or job.destination in self._handlers:  # a handler may have queued something
            self.notify_in(settlement.pause)
        self.signals.notify("activity")

    async def _attempt(self, job: Dispatch) -> Settlement:
        try:
            async with asyncio.timeout(ATTEMPT_SECONDS):
                progress = await self._send(job)
        except RetryLater as pause:
            return Settlement(job, "pending", job.progress, job.attempts, pause.seconds)
        except Hold as reason:
            return Settlement(job, "held", job.progress, job.attempts, problem=str(reason))
        except Undeliverable as reason:
            log.warning("Gave up sending", destination=job.destination, reason=str(reason))
            return Settlement(job, "failed", job.progress, job.attempts + 1, problem=str(reason))
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"
            log.warning("Sending failed", destination=job.destination, error=problem)
            hopeless = clock.now() - job.created_at > GIVE_UP_AFTER and job.destination not in NEVER_GIVE_UP
            seconds = min(2 ** min(job.attempts, 10) / 2, LONGEST_PAUSE_SECONDS)
            return Settlement(
                job, "failed" if hopeless else "pending", job.progress, job.attempts + 1, seconds, problem
            )
        if progress is None:
            return Settlement(job, "sent", job.progress, job.attempts)
        return Settlement(job, "pending", progress, attempts=0)

    async def _send(self, job: Dispatch) -> int | None:
        if channel := self._channels.get(job.destination):
            key, reply = ConversationKey.parse(job.lane), Reply.model_validate(job.payload)
            reply = reply if capabilities_of(job.destination).cards else reply.with_card_as_text()
            content = await self._content_of(reply.file) if reply.file else None
            return await channel.send(Outgoing(job.id, key, reply, job.progress, job.answers, content))
        await self._handlers[job.destination](job.payload)
        return None

    async def _content_of(self, file: OutgoingFile) -> bytes:
        async with self.database.read() as connection:
            kept = await find_attachment(connection, file.id)
        if kept is None:
            raise Undeliverable("The file was erased before it could be sent.")
        return bytes(kept.content)
