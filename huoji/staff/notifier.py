"""Queues what staff should hear, for each place where they listen.

A row names a ticket, refund, line or file and holds none of the customer's words. They are read when it is
sent, so whatever /forget erases is gone from here too.
"""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import ColumnElement, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.bot.shop_directory import ShopDirectory
from huoji.shop.events import Event, RefundEvent, TicketEvent
from huoji.shop.refunds.model import Refund
from huoji.shop.tickets.register import IS_OPEN
from huoji.store.conversations import Conversation
from huoji.store.outbox import enqueue
from huoji.store.tables.messaging import attachments, transcript
from huoji.store.tables.shop import tickets
from huoji.store.transcript import Line

TO_TELEGRAM = "staff"
TO_NOTICE = "notice"
LAST_LINES = 6
RELAYED_AT_ONCE = 3500
"""Characters of a customer's message in one post."""


class News(BaseModel, frozen=True):
    kind: Literal["ticket", "refund", "line", "file", "words"]
    reference: str = ""
    what: str = ""
    actor: str = ""
    row: int = 0
    """The id of the transcript line or the attachment."""
    offset: int = 0
    text: str = ""
    """For `words`, which are our own."""
    chat: int = 0
    reply_to: int | None = None


class StaffNotifier:
    def __init__(self, directory: ShopDirectory) -> None:
        options, settings = directory.config.staff, directory.settings
        on_telegram = bool(settings.telegram_bot_token)
        self._managers = options.telegram_admin_ids if on_telegram else ()
        self.chats = (options.telegram_group,) if on_telegram and options.telegram_group else self._managers
        """Where everything is posted: the group or, for a shop without one, each admin."""
        urls = (settings.huoji_notify_urls or "").split()
        self.notice_urls = {f"{TO_NOTICE}:{number}": url for number, url in enumerate(urls, 1)}
        """By destination, which is all that the outbox learns of them."""

    async def announce(self, connection: AsyncConnection, event: Event) -> None:
        if event.what == "noted":
            return
        subject = event.refund if isinstance(event, RefundEvent) else event.ticket
        news = News(kind=event.subject, reference=subject.reference, what=event.what, actor=event.actor.name)
        chats = {*self.chats, *(self._managers if _concerns_managers(event) else ())}
        await self.post(connection, news, event.id, sorted(chats))
        if _calls_for_work(event):
            await self._notify(connection, news, event.id)
        if isinstance(event, TicketEvent) and event.ticket.status != "closed" and event.conversation:
            recent = select(transcript.c.id).where(transcript.c.conversation == event.conversation)
            recent = recent.order_by(transcript.c.id.desc()).limit(LAST_LINES)
            await self._post_files(
                connection, subject.reference, event.conversation, transcript.c.id.in_(recent)
            )

    async def relay(
        self, connection: AsyncConnection, conversation: Conversation, lines: Sequence[Line]
    ) -> None:
        key = str(conversation.key)
        reference = await _ticket_in_hand(connection, key) if self.chats else None
        if reference is None:
            return
        for line in lines:
            for offset in range(0, len(line.text), RELAYED_AT_ONCE):
                news = News(kind="line", reference=reference, row=line.id, offset=offset)
                await self.post(connection, news, f"line:{line.id}:{offset}", self.chats)
        await self._post_files(connection, reference, key, transcript.c.id.in_([line.id for line in lines]))

    async def broadcast(self, connection: AsyncConnection, text: str, key: str) -> None:
        news = News(kind="words", text=text)
        await self.post(connection, news, key, self.chats)
        await self._notify(connection, news, key)

    async def post(self, connection: AsyncConnection, news: News, key: str, chats: Sequence[int]) -> None:
        """A lane for each ticket, so that one talkative customer does not hold up the others."""
        for chat in chats:
            payload = news.model_dump(exclude_defaults=True) | {"chat": chat}
            lane = f"{TO_TELEGRAM}:{chat}:{news.reference}"
            await enqueue(connection, TO_TELEGRAM, lane, payload, once_key=f"{TO_TELEGRAM}:{chat}:{key}")

    async def _notify(self, connection: AsyncConnection, news: News, key: str) -> None:
        for destination in self.notice_urls:
            payload, lane = news.model_dump(exclude_defaults=True), f"{destination}:{news.reference}"
            await enqueue(connection, destination, lane, payload, once_key=f"{destination}:{key}")

    async def _post_files(
        self, connection: AsyncConnection, reference: str, conversation: str, lines: ColumnElement[bool]
    ) -> None:
        messages = select(transcript.c.inbox_id).where(transcript.c.conversation == conversation, lines)
        kept = select(attachments.c.id).where(
            attachments.c.conversation == conversation,
            attachments.c.inbox_id.in_(messages),
            attachments.c.content.is_not(None),
        )
        for row in (await connection.scalars(kept.order_by(attachments.c.id))).all():
            news = News(kind="file", reference=reference, row=row)
            await self.post(connection, news, f"file:{row}", self.chats)


def must_not_ship(refund: Refund, what: str) -> bool:
    return what in ("accepted", "approved") and refund.kind in ("cancel", "stop_parcel")


def _concerns_managers(event: Event) -> bool:
    if isinstance(event, RefundEvent):
        return False
    return event.what == "escalated" or (event.what == "opened" and event.ticket.kind == "complaint")


def _calls_for_work(event: Event) -> bool:
    if isinstance(event, TicketEvent):
        return event.ticket.status == "waiting"
    status = event.refund.status
    is_stuck = status.startswith("awaiting_") or status in ("unknown", "rejected")
    return is_stuck or must_not_ship(event.refund, event.what)


async def _ticket_in_hand(connection: AsyncConnection, conversation: str) -> str | None:
    """The claimed ticket, or else the hand-off that waits."""
    is_claimed, is_handoff = tickets.c.status == "claimed", tickets.c.kind == "handoff"
    query = select(tickets.c.reference).where(
        tickets.c.conversation == conversation, IS_OPEN, is_claimed | is_handoff
    )
    reference: str | None = await connection.scalar(
        query.order_by(is_claimed.desc(), is_handoff.desc()).limit(1)
    )
    return reference
