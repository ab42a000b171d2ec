"""An order as the rest of Huoji sees it, whichever system holds it."""

import hashlib
import re
import unicodedata
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from huoji.shop.parcels.model import Scan

OrderStatus = Literal["pending", "shipped", "delivered", "cancelled", "refunded"]
# Marketplaces export a variant as 颜色分类:白色;尺码:M, where the values say enough.
_OPTION_NAME = re.compile(r"(?:^|[;；] ?)(?:颜色分类|主要颜色|颜色|尺码|尺寸|鞋码|规格|口味)[:：] ?")


class Item(BaseModel, frozen=True):
    """One line of an order."""

    name: str
    quantity: int = 1
    variant: str = ""
    sku: str = ""
    paid: int | None = None
    """Minor units for the whole line, after its share of the order's discount. None where unknown."""
    first_key: str = Field("", exclude_if=lambda key: not key)
    """The key that it was first stored under, if a later export words it differently."""
    category: str = Field("", exclude=True)
    """What the catalogue files it under, which a customer may call it. Never stored."""

    @property
    def key(self) -> str:
        """Identifies the line within its order, whatever its position, quantity or price."""
        if self.first_key:
            return self.first_key
        parts = (unicodedata.normalize("NFKC", part) for part in (self.name, self.variant, self.sku))
        spelled = "\0".join("".join(part.casefold().split()) for part in parts)
        return hashlib.sha256(spelled.encode(errors="replace")).hexdigest()[:12]

    @property
    def title(self) -> str:
        """The name with its variant, as a person would list it."""
        is_named = not self.variant or self.name.endswith(f" {self.variant}")
        values = " / ".join(filter(None, _OPTION_NAME.split(self.variant)))
        return self.name if is_named else f"{self.name} ({values})"


class Parcel(BaseModel, frozen=True):
    courier: str = ""
    tracking_number: str = ""


class TrackedParcel(Parcel, frozen=True):
    link: str = ""
    expected_at: datetime | None = Field(None, exclude=True)
    scan: Scan | None = Field(None, exclude=True)


class Payout(BaseModel, frozen=True):
    """A refund as the shop's own system lists it. One that has failed is left out."""

    amount: int
    succeeded: bool


class Order(BaseModel, frozen=True):
    order_id: str
    customer_id: str | None = None
    customer_name: str = ""
    phone: str = ""
    """Empty unless it is the customer's real, whole number: a masked or virtual one proves nothing."""
    email: str = ""
    items: tuple[Item, ...] = ()
    """No two have the same key. Either none has an amount, or they and `postage` add up to `paid`."""
    paid: int
    """Minor units. Zero for an order that was never paid."""
    postage: int | None = None
    """The part of `paid` that was for delivery. None where unknown."""
    already_refunded: int = 0
    """Minor units that the shop's own system reports as given back."""
    currency: str
    status: OrderStatus
    ordered_at: datetime | None = None
    shipped_at: datetime | None = None
    delivered_at: datetime | None = None
    parcels: tuple[Parcel, ...] = ()
    known_at: datetime | None = None
    """When an imported status was true. None when the shop's system has just said so."""

    # Only a live source knows these, and they are not stored.
    confirmation_number: str = Field("", exclude=True)
    """A second number that customers are shown. It need not be unique."""
    admin_url: str = Field("", exclude=True)
    """Where staff work on the order in that system."""
    is_partly_shipped: bool = Field(False, exclude=True)
    payouts: tuple[Payout, ...] = Field((), exclude=True)
    """What `already_refunded` is made of, oldest first."""


class SourceUnavailable(Exception):
    """The shop's own system cannot be reached."""
