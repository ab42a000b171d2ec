"""Tells the customer, staff and the shop's webhook of each change to a refund or a ticket."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, get_args

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.agents.memory import Remember
from huoji.agents.responses import after_sales
from huoji.agents.responses.wording import WORDING
from huoji.config.shop import ShopConfig
from huoji.live import Live
from huoji.messages import Language, Reply
from huoji.runtime.staff_replies import StaffReplies
from huoji.shop.events import Event, RefundEvent, TicketEvent, lane_of, parse_event
from huoji.shop.shop import Shop
from huoji.shop.tickets.exchange_model import ExchangeChange
from huoji.store.conversations import Conversation, find_conversation
from huoji.store.database import Database
from huoji.store.outbox import enqueue, payloads_in
from huoji.store.transcript import say

WEBHOOK = "webhook"


@dataclass(frozen=True)
class EventHandler:
    """Queues an event's notices in one transaction and under its id, so a second run changes nothing."""

    config: Live[ShopConfig]
    database: Database
    shop: Shop
    replies: StaffReplies
    tell_staff: Callable[[AsyncConnection, Event], Awaitable[None]]
    has_webhook: bool = False

    async def __call__(self, payload: Mapping[str, Any]) -> None:
        event = parse_event(payload)
        async with self.database.write() as connection:
            conversation = await find_conversation(connection, event.conversation or "", lock=True)
            if conversation and event.actor.kind != "customer":  # their own turn has told them
                await self._tell_customer(connection, conversation, event)
            await self.tell_staff(connection, event)
            if self.has_webhook:
                subject = event.refund if isinstance(event, RefundEvent) else event.ticket
                lane = f"{WEBHOOK}:{subject.reference}"
                # /forget may have emptied the event since it was read.
                stored = (await payloads_in(connection, [lane_of(subject.reference)])).values()
                payload = next((each for each in stored if each.get("id") == event.id), payload)
                await enqueue(connection, WEBHOOK, lane, payload, once_key=f"{WEBHOOK}:{event.id}")

    async def _tell_customer(
        self, connection: AsyncConnection, conversation: Conversation, event: Event
    ) -> None:
        language = self.replies.language_of(conversation)
        if isinstance(event, TicketEvent) and event.what in ("claimed", "taken_over"):
            await self.replies.say_joined(connection, conversation, event.ticket)
        elif text := self._notice(event, conversation, language):
            notice = Reply(text=text, language=language)
            said = await say(connection, conversation.key, notice, once_key=f"notice:{event.id}")
            if said and isinstance(event, RefundEvent) and not event.refund.is_open:
                keep = [event.refund.order_id]
                await Remember(conversation.key, conversation.customer_id, "outcome", text, keep).apply(
                    connection
                )

    def _notice(self, event: Event, conversation: Conversation, language: Language) -> str | None:
        if isinstance(event, RefundEvent):
            is_private = not conversation.key.is_group
            return after_sales.refund_notice(self.shop.refunds, language, event) if is_private else None
        ticket, lines = event.ticket, []
        if ticket.exchange and event.what in (*get_args(ExchangeChange), "closed"):
            lines.append(after_sales.exchange_state(language, ticket))
        if key := _ticket_notice(event, bot_talks=not conversation.taken_by):
            name = self.config.current.assistant
            lines.append(WORDING.text(language, f"notice.{key}", name=name, reference=ticket.reference))
        return "\n".join(lines)


def _ticket_notice(event: TicketEvent, *, bot_talks: bool) -> str | None:
    ticket = event.ticket
    if event.what == "closed" and not ticket.claimed_by:
        return None if ticket.exchange else "closed"
    if not bot_talks:
        return None
    if event.what == "escalated" and ticket.kind == "handoff":
        return "escalated"
    if event.what in ("idle", "requeued"):
        return event.what
    has_left = event.what == "handed_back" or (ticket.status == "closed" and ticket.claimed_by)
    return "left" if has_left and event.what != "noted" else None
