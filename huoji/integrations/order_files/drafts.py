"""One order, put together from the rows that a file has for it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any

from huoji.files.dates import AmbiguousDate, parse_moment
from huoji.integrations.order_files import values
from huoji.integrations.order_files.entries import Entry
from huoji.integrations.order_files.layouts import Cells
from huoji.integrations.order_files.options import FileStatus
from huoji.shop.money import MAX_MINOR_UNITS, parse_amount
from huoji.shop.orders.model import Item, Order, OrderStatus, Parcel
from huoji.shop.phones import real_phone


@dataclass(frozen=True)
class Conventions:
    """What a file leaves unsaid."""

    currency: str
    zone: tzinfo
    day_first: bool | None
    statuses: Mapping[str, FileStatus]


class Draft:
    """Raises `ValueError` for a row that is wrong by itself or beside the order's earlier rows."""

    def __init__(self, order_id: str, conventions: Conventions) -> None:
        self._conventions = conventions
        self._facts: dict[str, Any] = {"order_id": order_id}
        self._status: FileStatus | None = None
        self._statuses: set[FileStatus] = set()
        self._amounts: Counter[FileStatus] = Counter()
        self._items: Counter[str] = Counter()
        self._parcels: list[Parcel] = []
        self._moments: dict[str, datetime] = {}
        self._places: dict[tuple[tuple[str, str], ...], str] = {}

    def add(self, entry: Entry) -> None:
        cells = entry.cells
        if self._is_repeat(entry):
            return
        if "status" in cells:
            self._status = values.status(cells["status"], self._conventions.statuses)
        if self._status is None:
            raise ValueError("the status is empty")
        self._statuses.add(self._status)
        self._add_customer(cells)
        self._add_money(cells, self._status)
        self._add_moments(cells, entry.zone or self._conventions.zone)
        quantity = values.quantity(cells.get("quantity", "1"))
        if "product" in cells and quantity:
            self._items[cells["product"]] += quantity
        for parcel in values.parcels(cells.get("courier", ""), cells.get("tracking_number", "")):
            if parcel not in self._parcels:
                self._parcels.append(parcel)

    def finish(self) -> Order:
        facts = self._facts
        if "order_total" not in facts and not self._amounts:
            raise ValueError("the amount is empty: write 0 if nothing was paid")
        status = self._overall_status()
        paid = facts.get("order_total", self._amounts.total() - self._amounts["unpaid"])
        paid = 0 if self._statuses == {"unpaid"} else max(0, paid - facts.get("outstanding", 0))
        if paid > MAX_MINOR_UNITS:
            raise ValueError("the amounts add up to too much")
        # The cancelled part of an order that goes on cannot be refunded again.
        closed = self._amounts["refunded"] + (self._amounts["cancelled"] if len(self._statuses) > 1 else 0)
        refunded = paid if status == "refunded" else min(paid, max(closed, facts.get("refunded", 0)))
        tracked = [parcel for parcel in self._parcels if parcel.tracking_number]
        return Order(
            **facts,
            **self._moments,
            items=tuple(Item(name=name, quantity=quantity) for name, quantity in self._items.items()),
            parcels=tuple(tracked or self._parcels),
            paid=paid,
            already_refunded=refunded,
            status=status,
        )

    def _is_repeat(self, entry: Entry) -> bool:
        if "amount" not in entry.cells and "order_total" not in entry.cells:
            return False
        content = tuple(entry.cells.items())
        if content not in self._places:
            self._places[content] = entry.place
            return False
        if "order_total" not in entry.cells:
            raise ValueError(f"it repeats {self._places[content]}: delete it, or join the two into one row")
        return True

    def _add_customer(self, cells: Cells) -> None:
        customer_id = values.identifier("customer_id", cells.get("customer_id", ""))
        self._agree("customer_id", values.unmasked(customer_id))
        self._agree("phone", real_phone(values.identifier("phone", cells.get("phone", ""))))
        email = values.unmasked(cells.get("email", "")).lower()
        self._agree("email", email if "@" in email else "")
        if "customer_name" in cells:
            self._facts.setdefault("customer_name", cells["customer_name"])

    def _add_money(self, cells: Cells, status: FileStatus) -> None:
        usual = self._facts.get("currency", self._conventions.currency)
        currency = values.currency(cells.get("currency", usual))
        self._agree("currency", currency)
        if "amount" in cells:
            self._amounts[status] += parse_amount(cells["amount"], currency)
        for field in ("order_total", "refunded", "outstanding"):
            if field in cells:
                self._agree(field, parse_amount(cells[field], currency))

    def _add_moments(self, cells: Cells, zone: tzinfo) -> None:
        for field, pick in (("ordered_at", min), ("delivered_at", max)):
            if field not in cells:
                continue
            try:
                moment = parse_moment(cells[field], day_first=self._conventions.day_first)
            except AmbiguousDate as error:
                raise ValueError(f"{field} {error}, or set day_first under [import] in huoji.toml") from error
            except ValueError as error:
                raise ValueError(f"{field} {error}") from error
            moment = moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
            self._moments[field] = pick(moment, self._moments.get(field, moment))

    def _agree(self, field: str, value: str | int) -> None:
        if value != "" and self._facts.setdefault(field, value) != value:
            raise ValueError(f"{field} differs from an earlier row of order {self._facts['order_id']}")

    def _overall_status(self) -> OrderStatus:
        going_on = self._statuses - {"cancelled", "refunded"}
        if not going_on:
            return "cancelled" if "cancelled" in self._statuses else "refunded"
        if going_on <= {"unpaid", "pending"}:
            return "pending"
        return "delivered" if going_on == {"delivered"} else "shipped"
