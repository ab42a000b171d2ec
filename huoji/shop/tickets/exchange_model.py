"""An exchange: units of an order swapped for another variant. Amounts are minor units."""

from typing import Literal

from pydantic import BaseModel

from huoji.shop.refunds.model import Reason, RefusedItem, Units

Stage = Literal[
    "awaiting_approval",
    "awaiting_return",
    "awaiting_dispatch",
    "done",
    "declined",
    "cancelled",  # withdrawn by the customer, or closed before it was approved
]
ExchangeChange = Literal["approved", "declined", "return_sent", "returned", "dispatched"]

UNDER_WAY: tuple[Stage, ...] = ("awaiting_approval", "awaiting_return", "awaiting_dispatch")


class Swap(BaseModel, frozen=True):
    key: str
    """The `Item.key` of the line to exchange."""
    quantity: int = 1
    variant_id: str = ""
    """The catalogue's, by which the stock is checked again."""
    new_sku: str = ""
    new_variant: str
    """In words, as the catalogue or the customer gives it."""
    new_price: int | None = None
    """Of one unit, in the order's currency."""
    old_price: int | None = None
    """The old variant's list price, so that a discount carries over. By default, what was paid."""


class ExchangeRequest(BaseModel, frozen=True):
    swaps: tuple[Swap, ...]
    reason: Reason = "change_of_mind"
    has_parcel: bool = False


class ExchangeItem(Units, frozen=True):
    new_sku: str = ""
    new_variant: str
    difference: int | None = None
    """For all these units: above zero the customer pays it, below zero the shop does. None if not known."""
    amount: int | None = None
    """What was paid for these units."""


class ExchangeOffer(BaseModel, frozen=True):
    """What the customer is asked to confirm."""

    order_id: str
    request: ExchangeRequest
    items: tuple[ExchangeItem, ...]
    refused: tuple[RefusedItem, ...] = ()
    difference: int | None
    currency: str
    has_shipped: bool
    """If not, nothing is sent back: the order goes out with the new variant."""
    number: int
    """Its place among the order's exchanges, by which a repeated confirmation is recognised."""


class Exchange(BaseModel, frozen=True):
    """How far an exchange ticket has come."""

    stage: Stage = "awaiting_approval"
    difference: int | None = None
    currency: str
    has_shipped: bool
    return_address: str = ""
    return_tracking: str = ""
    """Of the customer's parcel."""
    replacement_tracking: str = ""
    """Of the shop's parcel."""
    message: str = ""
    """What staff told the customer when they approved or declined it."""

    @property
    def counts(self) -> bool:
        """Its units cannot be refunded, or exchanged again."""
        return self.stage not in ("declined", "cancelled")

    @property
    def is_under_way(self) -> bool:
        return self.stage in UNDER_WAY

    @property
    def next_step(self) -> str:
        """The stage, with names of their own for those of an order that has not shipped."""
        unshipped = {"awaiting_approval": "not_shipped", "awaiting_dispatch": "change_order"}
        return self.stage if self.has_shipped else unshipped.get(self.stage, self.stage)
