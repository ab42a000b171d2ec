"""A ticket goes from waiting to claimed to closed."""

from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from huoji import clock
from huoji.shop.options import Priority
from huoji.shop.orders.numbers import order_key
from huoji.shop.references import new_reference
from huoji.shop.tickets.exchange_model import Exchange, ExchangeChange, ExchangeItem

MAX_DETAILS_LENGTH = 20_000

TicketKind = Literal[
    "handoff",
    "complaint",
    "change_address",
    "hurry",
    "exchange",
    "reship",
    "invoice",
    "price_protection",
    "not_received",
    "change_order",
    "bulk_enquiry",
    "product_question",
    "failure",
]
TicketStatus = Literal["waiting", "claimed", "closed"]
OPEN: tuple[TicketStatus, ...] = ("waiting", "claimed")
Ending = Literal["closed", "handed_back", "withdrawn", "idle"]
TicketChange = (
    Literal["opened", "added_to", "claimed", "taken_over", "escalated", "noted", "requeued", "reopened"]
    | Ending
    | ExchangeChange
)


class _TicketFields(BaseModel, frozen=True, from_attributes=True):
    kind: TicketKind
    conversation: str | None = None
    """None for a complaint that came by API."""
    customer_id: str | None = None
    order_id: str | None = None
    refund: str | None = None
    """The reference of a refund request that was filed with it."""
    reason: str = ""
    """A code, such as `asked` or `no_answer`."""
    details: str = Field("", max_length=MAX_DETAILS_LENGTH)
    summary: str = ""
    category: str = ""
    priority: Priority = "normal"
    platform: str | None = Field(None, min_length=1, max_length=100)
    external_id: str | None = Field(None, min_length=1, max_length=200)

    @property
    def open_key(self) -> str | None:
        """No two open tickets share it. A conversation has one hand-off, whatever the order."""
        if self.conversation is None:
            return None
        order = "" if self.kind == "handoff" else order_key(self.order_id or "")
        return f"{self.conversation} {self.kind} {order}"


class TicketRequest(_TicketFields, frozen=True):
    @model_validator(mode="after")
    def _has_an_origin(self) -> Self:
        if self.conversation is None and not (self.platform and self.external_id):
            raise ValueError("a ticket needs a conversation, or a platform and its id there")
        return self


class Ticket(_TicketFields, frozen=True):
    reference: str
    status: TicketStatus = "waiting"
    claimed_by: str | None = None
    closed_as: Ending | None = None
    created_at: datetime
    updated_at: datetime
    waiting_since: datetime
    escalated_at: datetime | None = None
    claimed_at: datetime | None = None
    closed_at: datetime | None = None
    items: tuple[ExchangeItem, ...] = ()
    exchange: Exchange | None = None
    """With `items`, set for an exchange whose units and new variants the customer confirmed."""

    @property
    def open_key(self) -> str | None:
        """An order may have several exchanges with items, each for other units."""
        return None if self.exchange else super().open_key

    @classmethod
    def new(cls, request: TicketRequest) -> Self:
        now = clock.now()
        return cls(
            **dict(request), reference=new_reference("T"), created_at=now, updated_at=now, waiting_since=now
        )


class Note(BaseModel, frozen=True, from_attributes=True):
    """A private note between staff, which no event carries."""

    author: str
    text: str
    at: datetime
