"""Queues what staff should hear, for each place where they listen.

A row names a ticket, refund, line or file and holds none of the customer's words. They are read when it is
sent, so whatever /forget erases is gone from here too.
"""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.adapters.telegram.plugin import TelegramVariables
from huoji.config.settings import Settings
from huoji.config.shop import ShopConfig
from huoji.integrations.watched_folder import FileOutcome
from huoji.live import Live
from huoji.shop.events import Event, RefundEvent, TicketEvent
from huoji.shop.references import digest
from huoji.staff import repository
from huoji.staff.wording import WORDING
from huoji.store.conversations import Conversation
from huoji.store.outbox import enqueue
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
    def __init__(self, config: Live[ShopConfig], settings: Settings) -> None:
        self._config = config
        self._on_telegram = bool(settings.of(TelegramVariables).telegram_bot_token)
        urls = (settings.huoji_notify_urls or "").split()
        self.notice_urls = {f"{TO_NOTICE}:{number}": url for number, url in enumerate(urls, 1)}
        """By destination, which is all that the outbox learns of them."""

    @property
    def chats(self) -> tuple[int, ...]:
        """Where everything is posted: the group or, for a shop without one, each admin."""
        group = self._config.current.staff.telegram_group
        return (group,) if self._on_telegram and group else self._admins

    @property
    def reaches_anyone(self) -> bool:
        """Whether staff are told of anything without opening the console."""
        return bool(self.chats or self.notice_urls)

    @property
    def _admins(self) -> tuple[int, ...]:
        return self._config.current.staff.telegram_admin_ids if self._on_telegram else ()

    async def announce(self, connection: AsyncConnection, event: Event) -> None:
        if event.what == "noted":
            return
        subject = event.refund if isinstance(event, RefundEvent) else event.ticket
        news = News(kind=event.subject, reference=subject.reference, what=event.what, actor=event.actor.name)
        chats = {*self.chats, *(self._admins if _concerns_admins(event) else ())}
        await self.post(connection, news, event.id, sorted(chats))
        if _calls_for_work(event):
            await self._notify(connection, news, event.id)
        if event.conversation and _wants_photos(event):
            files = await repository.recent_files(connection, event.conversation, LAST_LINES)
            await self._post_files(connection, subject.reference, files)

    async def relay(
        self, connection: AsyncConnection, conversation: Conversation, lines: Sequence[Line]
    ) -> None:
        key = str(conversation.key)
        if not self.chats:
            return
        in_hand = await repository.ticket_in_hand(connection, key)
        if (reference := in_hand or await repository.fault_under_review(connection, key)) is None:
            return
        for line in lines if in_hand else ():
            for offset in range(0, len(line.text), RELAYED_AT_ONCE):
                news = News(kind="line", reference=reference, row=line.id, offset=offset)
                await self.post(connection, news, f"line:{line.id}:{offset}", self.chats)
        files = await repository.files_of_lines(connection, key, [line.id for line in lines])
        await self._post_files(connection, reference, files)

    async def broadcast(self, connection: AsyncConnection, text: str, key: str) -> None:
        news = News(kind="words", text=text)
        await self.post(connection, news, key, self.chats)
        await self._notify(connection, news, key)

    def addressed(self, text: str) -> list[tuple[str, dict[str, object]]]:
        """The destinations and payloads that `broadcast` would queue."""
        payload = News(kind="words", text=text).model_dump(exclude_defaults=True)
        posts = [(TO_TELEGRAM, payload | {"chat": chat}) for chat in self.chats]
        return posts + [(destination, payload) for destination in self.notice_urls]

    async def report_file(self, connection: AsyncConnection, kind: str, outcome: FileOutcome[Any]) -> None:
        """Once a day for the same fault, and without the cause, which may quote a customer's details."""
        config = self._config.current
        at = clock.now().astimezone(config.time_zone)
        text = WORDING.text(config.language, f"alert.{kind}_file", at=at, name=outcome.name)
        key = digest(ascii((outcome.name, outcome.problem, at.date())))
        await self.broadcast(connection, text, f"{kind}-file:{key}")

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

    async def _post_files(self, connection: AsyncConnection, reference: str, files: Sequence[int]) -> None:
        for row in files:
            news = News(kind="file", reference=reference, row=row)
            await self.post(connection, news, f"file:{row}", self.chats)


def _wants_photos(event: Event) -> bool:
    if isinstance(event, TicketEvent):
        return event.ticket.status != "closed"
    return event.what == "requested" and event.refund.reason != "change_of_mind"


def _concerns_admins(event: Event) -> bool:
    if isinstance(event, RefundEvent):
        return False
    return event.what == "escalated" or (event.what == "opened" and event.ticket.kind == "complaint")


def _calls_for_work(event: Event) -> bool:
    if isinstance(event, TicketEvent):
        return event.ticket.status == "waiting"
    status = event.refund.status
    is_stuck = status.startswith("awaiting_") or status in ("unknown", "rejected")
    must_not_ship = event.refund.holds_goods and event.what in ("accepted", "approved")
    return is_stuck or must_not_ship or event.refund.order_resumes
