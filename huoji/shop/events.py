"""Each change to a refund or a ticket, queued in the transaction that makes it."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import uuid4

from pydantic import BaseModel, Field, TypeAdapter
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.shop.actor import Actor
from huoji.shop.refunds.model import Refund, RefundChange
from huoji.shop.tickets.model import Ticket, TicketChange
from huoji.store.outbox import enqueue

DESTINATION = "events"


class _Event(BaseModel, frozen=True):
    id: str = Field(default_factory=lambda: uuid4().hex)
    at: datetime
    actor: Actor
    conversation: str | None


class RefundEvent(_Event, frozen=True):
    subject: Literal["refund"] = "refund"
    what: RefundChange
    refund: Refund


class TicketEvent(_Event, frozen=True):
    subject: Literal["ticket"] = "ticket"
    what: TicketChange
    ticket: Ticket
    added: str = ""
    """The new details, when `what` is `added_to`."""


Event = RefundEvent | TicketEvent
_EVENTS: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="subject")])


def parse_event(payload: Mapping[str, Any]) -> Event:
    return _EVENTS.validate_python(payload)


def lane_of(reference: str) -> str:
    return f"{DESTINATION}:{reference}"


async def announce(connection: AsyncConnection, event: Event) -> None:
    reference = event.refund.reference if isinstance(event, RefundEvent) else event.ticket.reference
    await enqueue(connection, DESTINATION, lane_of(reference), event.model_dump(mode="json"))
