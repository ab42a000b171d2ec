"""Runs turns: one at a time in a conversation, and many conversations side by side."""

import asyncio
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Literal

import structlog
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.adapters.ports import Channel
from huoji.agents.assistant import Assistant
from huoji.agents.turn import InboundMessage, Outcome
from huoji.messages import ConversationKey, Receipt
from huoji.runtime import metrics
from huoji.runtime.consumer import LEASE_SECONDS, QueueConsumer
from huoji.runtime.media import Media
from huoji.runtime.rate_limiter import RateLimiter
from huoji.runtime.signals import Signals
from huoji.store import inbox, transcript
from huoji.store.database import Database, despite_outages, is_outage
from huoji.store.effects import Stale
from huoji.store.inbox import Claim
from huoji.store.turns import Ending, Relay, Turns
from huoji.turnstile import Turnstile

MAX_ATTEMPTS = 5
# One a second is as fast as Telegram lets us answer, so whoever waits for answers never meets the limit.
FLOOD_MESSAGES, FLOOD_SECONDS = 20, 20
FLOOD_NOTICE_SECONDS = 600
TYPING_AFTER_SECONDS, TYPING_EVERY_SECONDS = 0.3, 4
TOO_BUSY_TO_TYPE = 100
LOOK_FOR_THE_REST_SECONDS = 0.25

log = structlog.get_logger()


class Worker(QueueConsumer[Claim]):
    """Leases conversations with waiting messages, and runs a turn for each."""

    topic = "inbox"
    capacity = 2000  # a turn mostly waits for a model

    def __init__(
        self,
        database: Database,
        signals: Signals,
        channels: Mapping[str, Channel],
        assistant: Assistant,
        media: Media,
        flood_limiter: RateLimiter | None,
        relay: Relay,
    ) -> None:
        super().__init__(database, signals)
        self._turnstile = Turnstile()
        self._channels = channels
        self._assistant = assistant
        self._media = media
        self._flood_limiter = flood_limiter
        self._relay = relay
        self._turns = Turns(database)

    async def claim(self, connection: AsyncConnection, limit: int) -> Sequence[Claim]:
        return await inbox.claim(connection, self._channels, limit, LEASE_SECONDS)

    async def renew(self, connection: AsyncConnection, jobs: Collection[Claim]) -> None:
        await inbox.renew(connection, jobs, LEASE_SECONDS)

    async def handle(self, job: Claim) -> None:
        try:
            await self._take_turn(job)
        except Stale:
            await self._release(job, failed=True)
        except Exception as error:
            if is_outage(error):
                log.warning("A turn waits for the database", message=job.waiting[0].id)
            else:
                log.exception("A turn failed", message=job.waiting[0].id, attempt=job.attempt)
            await self._release(job, failed=not is_outage(error), pause=min(0.1 * job.attempt**2, 60))

    async def _take_turn(self, claim: Claim) -> None:
        await self._turnstile.wait()
        conversation = claim.conversation
        if claim.attempt > MAX_ATTEMPTS:
            messages = [InboundMessage(claim.waiting[0], claim.waiting[0].message.text)]
            log.error("A message was set aside", message=claim.waiting[0].id)
            await self._end(claim, await self._assistant.apologise(conversation, messages), "set_aside")
            return
        # A repeated turn takes one message, so that a bad one does not take good ones with it.
        receipts = self._assistant.next_turn(claim.waiting) if claim.attempt == 1 else claim.waiting[:1]
        channel = self._channels[conversation.key.channel]
        if not channel.lockstep and (seconds := self._assistant.patience(conversation, claim.waiting)) > 0:
            await self._release(claim, failed=False, pause=min(seconds, LOOK_FOR_THE_REST_SECONDS))
            return
        if await self._slow_down(claim, receipts):
            return
        with self._typing(channel, conversation.key, wanted=not conversation.taken_by):
            messages = [await self._media.fetch(channel, receipt) for receipt in receipts]
            outcome = await self._assistant.answer(conversation, messages)
        await self._end(claim, outcome, "done")

    async def _end(self, claim: Claim, outcome: Outcome, status: Literal["done", "set_aside"]) -> None:
        has_files = any(receipt.message.attachments for receipt, _ in outcome.heard)
        lines, more_waiting = await self._turns.end(
            Ending(
                claim,
                outcome.heard,
                outcome.replies,
                outcome.state,
                outcome.customer_id,
                outcome.sender_name,
                outcome.effects,
                outcome.trace,
                status,
                self._relay if outcome.for_staff or has_files else None,
            )
        )
        self.signals.notify("outbox")
        self.signals.notify("activity")
        if more_waiting:
            self.signals.notify("inbox")
        metrics.record_turn(claim.conversation.key.channel, status, outcome.trace)
        try:
            await self._assistant.remember(claim.conversation, outcome, lines)
        except Exception:
            log.exception("Could not update a conversation's memory")

    async def _slow_down(self, claim: Claim, receipts: Sequence[Receipt]) -> bool:
        """A flood's messages stay in the inbox, and are answered at the permitted pace."""
        key, first = claim.conversation.key, receipts[0].message
        if self._flood_limiter is None:
            return False
        who = f"{key.channel}:{first.sender or key}"
        pause = await self._flood_limiter.pace(f"flood:{who}", FLOOD_MESSAGES, FLOOD_SECONDS, len(receipts))
        if not pause:
            return False
        if not claim.conversation.taken_by and not await self._flood_limiter.pace(
            f"flood-notice:{who}", 1, FLOOD_NOTICE_SECONDS
        ):
            async with self.database.write() as connection:
                await transcript.say(connection, key, self._assistant.flood_notice(claim.conversation, first))
            self.signals.notify("outbox")
        await self._release(claim, failed=False, pause=pause)
        return True

    @despite_outages
    async def _release(self, claim: Claim, *, failed: bool, pause: float = 0) -> None:
        async with self.database.write() as connection:
            await inbox.release(connection, claim, failed=failed, pause=pause)
        self.notify_in(pause)

    @contextmanager
    def _typing(self, channel: Channel, key: ConversationKey, *, wanted: bool) -> Iterator[None]:
        async def keep_showing() -> None:
            await asyncio.sleep(TYPING_AFTER_SECONDS)
            while wanted:
                if len(self.running) < TOO_BUSY_TO_TYPE:
                    with suppress(Exception):
                        await channel.show_typing(key)
                await asyncio.sleep(TYPING_EVERY_SECONDS)

        showing = asyncio.create_task(keep_showing())
        try:
            yield
        finally:
            showing.cancel()
