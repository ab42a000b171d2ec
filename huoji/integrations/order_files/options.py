"""The `[import]` section of huoji.toml."""

from typing import Literal

from pydantic import BaseModel

from huoji.shop.orders.model import OrderStatus

Field = Literal[
    "order_id",
    "customer_id",
    "customer_name",
    "phone",
    "email",
    "product",
    "quantity",
    "amount",
    "order_total",
    "refunded",
    "currency",
    "status",
    "ordered_at",
    "delivered_at",
    "courier",
    "tracking_number",
]
"""`amount` is one row's total, and adds up. `order_total` is the whole order's, and may be repeated."""

FileStatus = OrderStatus | Literal["unpaid"]
"""An unpaid order is pending, and nothing was paid for it whatever its amount."""


class ImportOptions(BaseModel, frozen=True, extra="forbid"):
    folder: str = "orders"
    """The watched folder, inside the shop's folder."""
    columns: dict[Field, str] = {}
    """The header that holds each field, where it is not a usual one."""
    statuses: dict[str, FileStatus] = {}
    """What the file's own words for a status mean."""
    day_first: bool | None = None
    """Whether 01/02/2026 is in February. Needed only when no date in the file settles it."""
