"""An order as the rest of Huoji sees it, whichever system holds it."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

OrderStatus = Literal["pending", "shipped", "delivered", "cancelled", "refunded"]


class Item(BaseModel, frozen=True):
    name: str
    quantity: int = 1


class Parcel(BaseModel, frozen=True):
    courier: str = ""
    tracking_number: str = ""


class Order(BaseModel, frozen=True):
    order_id: str
    customer_id: str | None = None
    customer_name: str = ""
    phone: str = ""
    """Empty unless it is the customer's real, whole number: a masked or virtual one proves nothing."""
    email: str = ""
    items: tuple[Item, ...] = ()
    paid: int
    """Minor units. Zero for an order that was never paid."""
    already_refunded: int = 0
    """Minor units that the shop's own system reports as given back."""
    currency: str
    status: OrderStatus
    ordered_at: datetime | None = None
    delivered_at: datetime | None = None
    parcels: tuple[Parcel, ...] = ()
    known_at: datetime | None = None
    """When an imported status was true. None when the shop's system has just said so."""


class SourceUnavailable(Exception):
    """The shop's own system cannot be reached."""
