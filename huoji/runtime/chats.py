"""Reads conversations for a chat page, and wakes the pages that wait for news."""

import asyncio
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

import structlog
from sqlalchemy import Row

from huoji.adapters.chats import Chat, ChatLine
from huoji.agents.dialogue.upgrade import button_labels
from huoji.messages import ConversationKey, Incoming, Reply
from huoji.runtime import repository
from huoji.runtime.signals import Signals
from huoji.shop.repository import pauses
from huoji.store.attachments import find_attachment
from huoji.store.conversations import find_conversation
from huoji.store.database import Database

MAX_LINES = 100
POLL_SECONDS = 0.5
REST_SECONDS = 0.05

log = structlog.get_logger()


class DatabaseChats:
    def __init__(self, database: Database, signals: Signals) -> None:
        self._database = database
        self._signals = signals
        self._waiters: dict[asyncio.Event, tuple[str, int]] = {}
        self._stopped = False

    async def read(self, key: ConversationKey) -> Chat:
        # In this order, a turn that ends meanwhile loses no line, and leaves the position behind.
        async with self._database.read() as connection:
            paused = any(switch.name == "bot" for switch in await pauses.listing(connection))
            if (conversation := await find_conversation(connection, key)) is None:
                return Chat(paused=paused)
            waiting = await repository.unanswered(connection, key)
            said = await repository.newest_lines(connection, key, MAX_LINES)
        labels = button_labels(conversation.state)
        answered = {row.inbox_id for row in said}
        waiting = [row for row in waiting if row.id not in answered]
        lines = [*(_said(row, labels) for row in reversed(said)), *(_waiting(row, labels) for row in waiting)]
        with_staff, linked = bool(conversation.taken_by), bool(conversation.customer_id)
        return Chat(conversation.last_line, lines, len(waiting), with_staff, paused, linked)

    async def attachment(self, key: ConversationKey, attachment: int) -> bytes | None:
        async with self._database.read() as connection:
            kept = await find_attachment(connection, attachment)
        return kept.content if kept and kept.conversation == str(key) else None

    async def wait(self, key: ConversationKey, position: int, seconds: float) -> bool:
        moved = asyncio.Event()
        self._waiters[moved] = str(key), position
        try:
            if not self._stopped and (await self._positions([str(key)])).get(str(key), 0) == position:
                with suppress(TimeoutError):
                    await asyncio.wait_for(moved.wait(), seconds)
        finally:
            del self._waiters[moved]
        return not self._stopped

    async def watch(self) -> None:
        """One query serves every open page."""
        try:
            with self._signals.listen("activity") as subscription:
                while True:
                    await subscription.wait(POLL_SECONDS)
                    try:
                        await self._wake_those_with_news()
                    except Exception as error:
                        log.warning("Could not look for the web chat's news", error=repr(error))
                    await asyncio.sleep(REST_SECONDS)  # A busy shop signals without pause.
        finally:
            self._stopped = True
            for moved in self._waiters:
                moved.set()

    async def _wake_those_with_news(self) -> None:
        if waiters := dict(self._waiters):
            positions = await self._positions({key for key, _ in waiters.values()})
            for moved, (key, position) in waiters.items():
                if positions.get(key, 0) != position:
                    moved.set()

    async def _positions(self, keys: Collection[str]) -> dict[str, int]:
        async with self._database.read() as connection:
            return await repository.last_lines(connection, keys)


def _said(row: Row[Any], labels: Mapping[str, str]) -> ChatLine:
    if row.role == "customer":
        return ChatLine(f"message-{row.inbox_id}", "customer", row.text, row.created_at, photo=row.photo)
    reply = Reply.model_validate(row.payload or {"text": ""})
    live = tuple(button for button in reply.buttons if button.value in labels)
    return ChatLine(
        f"line-{row.id}",
        row.role,
        row.text,
        row.created_at,
        reply.markdown,
        live,
        card=reply.card,
        file=reply.file,
    )


def _waiting(row: Row[Any], labels: Mapping[str, str]) -> ChatLine:
    message = Incoming.model_validate(row.message)
    text = f"/{message.command}" if message.command else message.text
    if message.kind == "button":
        text = labels.get(text, "")
    return ChatLine(f"message-{row.id}", "customer", text or "…", row.received_at)
