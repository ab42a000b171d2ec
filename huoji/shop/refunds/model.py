"""A refund, from the customer's request to the day it is paid. Amounts are minor units."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, Self

from pydantic import BaseModel

from huoji import clock
from huoji.shop.actor import Actor
from huoji.shop.orders.model import Item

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
    "held",  # the order's data now conflicts with it
    "resumed",  # the conflict is gone, or an admin said to go ahead
    "unknown",
    "processing",
    "rejected",
    "paid",
]
Reason = Literal["change_of_mind", "damaged", "wrong", "missing"]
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
    "fault",
    "has_parcel",
    "probably_delivered",
    "no_line_amounts",
    "part_of_parcel",
    "part_of_order",
]
RefusalReason = Literal[
    "not_found",
    "not_paid",
    "already_refunded",
    "cancelled",
    "status",
    "window_closed",
    "non_returnable",
    "no_such_item",
    "in_exchange",
]
Conflict = Literal["refunded_elsewhere", "worth_less"]

WITH_STAFF: tuple[RefundStatus, ...] = (
    "awaiting_approval",
    "awaiting_stop",
    "awaiting_return",
    "awaiting_payment",
)
"""No money has moved or been asked for yet."""
VOID: tuple[RefundStatus, ...] = ("declined", "rejected")
FINAL: tuple[RefundStatus, ...] = ("paid", *VOID)


class Units(BaseModel, frozen=True):
    """Some or all units of one order line."""

    key: str
    """The line's `Item.key`."""
    name: str
    variant: str = ""
    sku: str = ""
    quantity: int

    @classmethod
    def of(cls, line: "Item | Units", quantity: int, **more: object) -> Self:
        names = {"key": line.key, "name": line.name, "variant": line.variant, "sku": line.sku}
        return cls.model_validate(names | {"quantity": quantity} | more)

    @property
    def title(self) -> str:
        return Item(name=self.name, variant=self.variant).title

    @property
    def label(self) -> str:
        """`Coat (M) ×2`, in any language."""
        return self.title if self.quantity == 1 else f"{self.title} ×{self.quantity}"


class RefundItem(Units, frozen=True):
    amount: int | None = None
    """How much of the line's price the refund uses up. None where the order has no line amounts."""
    compensation: bool = False
    """The customer keeps these units and gets a part of their price, so they may still return them."""


class RefusedItem(Units, frozen=True):
    reason: RefusalReason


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
    """Zero, like `amount`, until staff have set the sum of items that have no price."""
    amount: int
    """Less than `requested` when staff approved a part."""
    currency: str
    items: tuple[RefundItem, ...] = ()
    """Empty for a plain sum, and for a refund made before orders had lines."""
    partial: bool = False
    """It is for some of the order's units only, and leaves the others alone."""
    postage: int = 0
    """The outbound postage that `requested` includes."""
    return_postage: int = 0
    """What was taken off `requested` for the parcel back."""
    reason: Reason = "change_of_mind"
    has_parcel: bool = False
    """The customer said that it had arrived, whatever the order's status."""
    customer_reason: str = ""
    note: str = ""
    """What staff or the shop's system said with the latest change. The customer never sees it."""
    message: str = ""
    """What staff told the customer when they approved or declined it."""
    goods_back: bool = False
    """Staff recorded the parcel as stopped or returned."""
    order_resumes: bool = False
    """It was declined after the shop had been told not to ship, so the goods go out after all."""
    return_address: str = ""
    return_tracking: str = ""
    order_paid: int = 0
    order_refunded_elsewhere: int = 0
    """With `order_paid`, the order's figures that the refund was decided on."""
    conflict: Conflict | None = None
    """What staff were last told is wrong. `OrderView.conflict_with` gives the present answer."""
    revision: int = 0
    """Counts its changes, so that a step taken from an outdated page can be refused."""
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
    def holds_goods(self) -> bool:
        """The shop has been told not to ship its items, or to stop their parcel."""
        return self.kind in ("cancel", "stop_parcel") and self.counts and self.status != "awaiting_approval"

    @property
    def is_unchecked_cancellation(self) -> bool:
        """Cancelled goods can still leave the warehouse."""
        return self.kind == "cancel" and not self.goods_back

    @property
    def cancels_items(self) -> bool:
        """The customer is certain not to get its goods."""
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


class RefundRequest(BaseModel, frozen=True):
    """What the customer asks for."""

    units: dict[str, int] = {}
    """How many of each line, by `Item.key`. Empty means all that is left."""
    reason: Reason = "change_of_mind"
    has_parcel: bool = False


class Terms(BaseModel, frozen=True):
    """What the customer is asked to confirm."""

    order_id: str
    kind: RefundKind
    amount: int | None
    """None when staff will set the sum."""
    currency: str
    automatic: bool
    request: RefundRequest | None = None
    """None in a proposal that was stored before orders had lines."""
    items: tuple[RefundItem, ...] = ()
    staying: tuple[Units, ...] = ()
    """What the customer keeps, or what still ships."""
    refused: tuple[RefusedItem, ...] = ()
    """What was asked for and is left out."""
    partial: bool = False
    postage: int = 0
    """Outbound postage that `amount` includes."""
    postage_kept: int = 0
    """Outbound postage that is not given back."""
    return_postage: int = 0
    """What was taken off `amount` for the parcel back."""


class Proposal(Terms, frozen=True):
    """Kept in the conversation's state until it is confirmed."""

    key: str
    visitor: str
    """The fingerprint of the only one who can confirm it."""
    expires_at: datetime
    customer_reason: str = ""

    def is_live(self, minutes: float) -> bool:
        """One with more than its `minutes` left may be of any age: the clock was set back."""
        return clock.now() < self.expires_at <= clock.horizon() + timedelta(minutes=minutes)

    @property
    def terms(self) -> Terms:
        return Terms(**dict(self))

    def is_for(self, terms: Terms) -> bool:
        """Whether a yes to this proposal is a yes to those terms."""
        if self.request is None and not terms.staying:
            stated = {"order_id", "kind", "amount", "currency", "automatic"}
            return self.model_dump(include=stated) == terms.model_dump(include=stated)
        return self.terms == terms


@dataclass(frozen=True)
class Offer:
    """A refund that the customer may confirm: automatic, or for staff to review."""

    terms: Terms
    review_reasons: tuple[ReviewReason, ...] = ()


@dataclass(frozen=True)
class Refused:
    reason: RefusalReason
    items: tuple[RefusedItem, ...] = ()
    """Each with its own reason. Empty when the refusal is about the whole order."""


@dataclass(frozen=True)
class Existing:
    refund: Refund


Decision = Offer | Refused | Existing
