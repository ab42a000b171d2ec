"""A refund, from the decision to offer it to the day it is paid."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from huoji import clock
from huoji.shop.actor import Actor

RefundKind = Literal["cancel", "stop_parcel", "return_goods", "money_only"]
RefundStatus = Literal[
    "awaiting_approval",
    "awaiting_stop",
    "awaiting_return",
    "awaiting_payment",  # staff pay it and say so
    "sending",  # on its way to the shop's own system
    "unknown",  # that system gave no clear answer, and is asked again under the same key
    "processing",  # that system accepted it
    "paid",
    "declined",  # by staff
    "rejected",  # by the shop's own system
]
RefundChange = Literal[
    "requested",  # made, and waits for approval
    "accepted",  # made, and needs no approval
    "approved",
    "declined",
    "stopped",
    "return_sent",
    "returned",
    "unknown",
    "processing",
    "rejected",
    "paid",
]
ReviewReason = Literal[
    "status",
    "over_limit",
    "daily_total",
    "frequent",
    "proof_only",
    "old_data",
    "other_currency",
    "paused",
    "non_returnable",
    "earlier_refund",
    "complaint",
]
RefusalReason = Literal[
    "not_found", "not_paid", "already_refunded", "cancelled", "status", "window_closed", "non_returnable"
]

VOID: tuple[RefundStatus, ...] = ("declined", "rejected")
FINAL: tuple[RefundStatus, ...] = ("paid", *VOID)


class Refund(BaseModel, frozen=True, from_attributes=True):
    reference: str
    key: str
    order_id: str
    customer_id: str | None
    conversation: str | None
    origin: Literal["customer", "complaint", "staff"]
    kind: RefundKind
    status: RefundStatus
    automatic: bool = False
    review_reasons: tuple[ReviewReason, ...] = ()
    requested: int
    amount: int
    """Minor units. Less than `requested` when staff approved a part."""
    currency: str
    customer_reason: str = ""
    note: str = ""
    """What staff or the shop's system said with the latest change."""
    goods_back: bool = False
    """Staff recorded the parcel as stopped or returned."""
    return_address: str = ""
    return_tracking: str = ""
    created_at: datetime
    updated_at: datetime
    paid_at: datetime | None = None

    @property
    def counts(self) -> bool:
        return self.status not in VOID

    @property
    def is_open(self) -> bool:
        return self.status not in FINAL

    @property
    def ends_order(self) -> bool:
        """The customer is certain not to get the goods."""
        if self.kind == "cancel":
            return self.status in ("awaiting_payment", "processing", "paid")
        return self.kind == "stop_parcel" and self.goods_back and self.counts


class TrailEntry(BaseModel, frozen=True):
    what: RefundChange
    status: RefundStatus
    amount: int
    actor: Actor
    note: str
    at: datetime


class Terms(BaseModel, frozen=True):
    """What the customer is asked to confirm."""

    order_id: str
    kind: RefundKind
    amount: int
    currency: str
    automatic: bool


class Proposal(Terms, frozen=True):
    """Kept in the conversation's state until it is confirmed."""

    key: str
    visitor: str
    """The fingerprint of the only one who can confirm it."""
    expires_at: datetime
    customer_reason: str = ""

    @property
    def expired(self) -> bool:
        return clock.now() >= self.expires_at

    @property
    def terms(self) -> Terms:
        return Terms(**dict(self))


@dataclass(frozen=True)
class Offer:
    """A refund that the customer may confirm: automatic, or for staff to review."""

    terms: Terms
    review_reasons: tuple[ReviewReason, ...] = ()


@dataclass(frozen=True)
class Refused:
    reason: RefusalReason


@dataclass(frozen=True)
class Existing:
    refund: Refund


Decision = Offer | Refused | Existing
