"""One order, put together from the rows that a file has for it."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import Any

from huoji.files.dates import AmbiguousDate, parse_moment
from huoji.integrations.order_files import values
from huoji.integrations.order_files.columns import PAID, Cells, Columns
from huoji.integrations.order_files.entries import Entry
from huoji.integrations.order_files.export import CaveatKind
from huoji.integrations.order_files.item_lists import listed_items
from huoji.integrations.order_files.options import FileStatus
from huoji.integrations.order_files.payments import Payment
from huoji.integrations.order_files.statuses import RowState, Statuses, is_known_payment
from huoji.shop.orders.lines import settle_lines
from huoji.shop.orders.model import Item, Order, OrderStatus, Parcel
from huoji.shop.phones import country_code, likely_countries, real_phone

DATES = ("ordered_at", "delivered_at", "date", "paid_at", "shipped_at", "completed_at")
_POSTAGE_LINE = re.compile(r"运费|邮费|快递费|shipping(?: fee)?|postage|delivery(?: fee)?", re.IGNORECASE)
# The columns that speak for each of an order's fields. Where a file has one, an empty cell means "none".
_SPOKEN_FOR = {
    "customer_id": ("customer_id",),
    "phone": ("phone",),
    "email": ("email",),
    "parcels": ("tracking_number",),
    "already_refunded": ("refunded", "line_refunded", "refund", "refund_list"),
}
# Given outright, since `model_construct` would copy each one for each order.
_DEFAULTS = {name: each.default for name, each in Order.model_fields.items() if not each.is_required()}


@dataclass(frozen=True)
class Conventions:
    """What a file leaves unsaid, and what is noted of the whole file while its orders are read."""

    currency: str
    zone: tzinfo
    country: str | None
    day_first: bool | None
    statuses: Statuses
    unreadable: set[str] = field(default_factory=set)
    """The optional fields of which a value was left out."""


class Draft:
    """Raises `ValueError` for a row that is wrong by itself or beside the order's earlier rows."""

    def __init__(self, order_id: str, columns: Columns, conventions: Conventions) -> None:
        self._columns = columns
        self._conventions = conventions
        self._facts: dict[str, Any] = {"order_id": order_id}
        self._masked: set[str] = set()
        self._currency = ""
        self._state: RowState | None = None
        self._statuses: set[FileStatus] = set()
        self._payment = Payment(order_id, conventions.unreadable)
        self._items: list[Item] = []
        self._is_summary = False
        self._parcels: list[Parcel] = []
        self._moments: dict[str, datetime] = {}
        self._places: dict[tuple[tuple[str, str], ...], str] = {}
        self._is_repeating = False
        self.caveats: list[CaveatKind] = []

    def add(self, entry: Entry) -> None:
        cells = entry.cells
        if self._is_repeat(entry):
            return
        self._state = self._conventions.statuses.of(entry, self._state)
        self._statuses.add(self._state.status)
        if "payment" in cells and not is_known_payment(cells["payment"]):
            self._conventions.unreadable.add("payment")
        if "currency" in cells:
            self._agree("currency", values.currency(cells["currency"]))
        currency = self._facts.get("currency", self._conventions.currency)
        if self._currency not in ("", currency):
            raise ValueError(f"currency differs from an earlier row of order {self._facts['order_id']}")
        self._currency = currency
        self._add_customer(cells)
        self._add_line(cells, self._state)
        self._add_moments(cells, entry.columns.platform.zone or self._conventions.zone)
        self._parcels += [parcel for parcel in values.parcels(cells) if parcel not in self._parcels]

    def finish(self) -> Order:
        has_paid_column = not self._columns.fields.keys().isdisjoint(PAID)
        totals = self._payment.totals(has_paid_column)
        items = self._items
        if self._is_summary or (len(items) > 1 and not totals.lines_explain_it):
            items = [item.model_copy(update={"paid": None}) for item in items]
        elif len(items) == 1 and (items[0].paid is None or not totals.lines_explain_it):
            items = [items[0].model_copy(update={"paid": max(0, totals.paid - (totals.postage or 0))})]
        lines, postage = settle_lines(items, totals.paid, totals.postage)
        self.caveats += totals.caveats
        if totals.paid and lines and lines[0].paid is None:
            self.caveats.append("no_line_amounts")

        status = self._overall_status()
        if status in ("pending", "cancelled") and 0 < totals.paid == totals.refunded:
            status = "refunded"
        tracked = [parcel for parcel in self._parcels if parcel.tracking_number]
        found = {
            "items": lines,
            "parcels": tuple(tracked or self._parcels),
            "already_refunded": totals.refunded,
            **self._times(status),
        }
        stated = self._facts | {name: value for name, value in found.items() if value}
        stated |= {"status": status} | ({} if postage is None else {"postage": postage})
        has = self._columns.fields.keys()
        spoken = {name for name, columns in _SPOKEN_FOR.items() if not has.isdisjoint(columns)} - self._masked
        spoken |= {"paid"} if has_paid_column or not totals.paid else set()
        fields: dict[str, Any] = _DEFAULTS | {"currency": self._currency, "paid": totals.paid} | stated
        return Order.model_construct(spoken | set(stated), **fields)

    def _is_repeat(self, entry: Entry) -> bool:
        """A row that is there twice counts once, where that is certain."""
        cells = entry.cells
        content = tuple(cells.items())
        if content not in self._places:
            self._places[content] = entry.place
            self._is_repeating = False
        elif "order_total" in cells or "sub_order" in cells:
            self._is_repeating = True
        elif not self._is_repeating and ("amount" in cells or "row_total" in cells):
            raise ValueError(f"it repeats {self._places[content]}: delete it, or join the two into one row")
        return self._is_repeating

    def _add_customer(self, cells: Cells) -> None:
        platform = self._columns.platform
        email = cells.get("email", "").lower()
        email = email if values.is_usable("email", email) else ""
        customer_id = values.identifier("customer_id", cells.get("customer_id", ""))
        if "*" in customer_id or customer_id == platform.guest_id:
            customer_id = ""
        usable = {
            "customer_id": customer_id or (email if platform.email_is_customer else ""),
            "email": email,
            "phone": self._phone(cells) if "phone" in cells else "",
        }
        for name, value in usable.items():
            self._agree(name, value)
            if name in cells and not value:
                self._masked.add(name)
        whole_name = " ".join(cells[part] for part in ("first_name", "last_name") if part in cells)
        if customer_name := cells.get("customer_name", whole_name):
            self._facts.setdefault("customer_name", customer_name)

    def _phone(self, cells: Cells) -> str:
        conventions = self._conventions
        named = [code for name in cells.get("country", "").split(" / ") if (code := country_code(name))]
        usual = (
            [conventions.country]
            if conventions.country
            else likely_countries(conventions.zone, self._currency)
        )
        written = values.phones(cells["phone"])
        phone = next(filter(None, (real_phone(each, tuple(named), tuple(usual)) for each in written)), "")
        if not phone and not values.is_withheld(cells["phone"]):
            conventions.unreadable.add("phone")
        return phone

    def _add_line(self, cells: Cells, state: RowState) -> None:
        quantity = values.quantity(cells.get("quantity") or cells.get("units", "1"))
        name = cells.get("product") or cells.get("products") or cells.get("sku", "")
        is_postage = bool(_POSTAGE_LINE.fullmatch(name))
        price = self._payment.add(cells, self._currency, state, quantity, is_postage)
        if not name or not quantity or (is_postage and price is not None):
            return
        listed = listed_items(cells)
        if listed and len(listed) > 1:
            self._items += [Item(name=each, quantity=count) for each, count in listed if count]
            self._is_summary = True
            return
        if listed:
            name, quantity = listed[0]
        elif "kinds" in cells:
            self._is_summary |= values.identifier("kinds", cells["kinds"]) != "1"
        elif "product" not in cells or "units" in cells:
            self._is_summary |= bool(re.search("[,，;；、\n]", name))
        variant = cells.get("variant") or cells.get("option", "")
        if not variant and (mark := self._columns.platform.variant_mark) and mark in name:
            variant = name.rpartition(mark)[2]
        sku = values.whole_number(cells.get("sku", ""))
        self._items.append(Item(name=name, quantity=max(quantity, 1), variant=variant, sku=sku, paid=price))

    def _add_moments(self, cells: Cells, zone: tzinfo) -> None:
        for name in DATES:
            if name not in cells or (name == "paid_at" and "ordered_at" in cells):
                continue
            if name != "ordered_at" and not re.search("[1-9]", cells[name]):
                continue
            try:
                moment = parse_moment(cells[name], day_first=self._conventions.day_first)
            except ValueError as error:
                if name not in ("ordered_at", "delivered_at"):
                    self._conventions.unreadable.add(name)
                    continue
                cure = ", or set day_first under [import] in huoji.toml" * isinstance(error, AmbiguousDate)
                raise ValueError(f"{name} {error}{cure}") from error
            moment = moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
            pick = max if name in ("delivered_at", "completed_at") else min
            self._moments[name] = pick(moment, self._moments.get(name, moment))

    def _times(self, status: OrderStatus) -> dict[str, datetime | None]:
        at = self._moments.get
        return {
            "ordered_at": at("ordered_at") or at("date") or at("paid_at"),
            "shipped_at": at("shipped_at") if status != "pending" else None,
            "delivered_at": at("delivered_at") or (at("completed_at") if status == "delivered" else None),
        }

    def _agree(self, name: str, value: str) -> None:
        if value and self._facts.setdefault(name, value) != value:
            raise ValueError(f"{name} differs from an earlier row of order {self._facts['order_id']}")

    def _overall_status(self) -> OrderStatus:
        going_on = self._statuses - {"cancelled", "refunded"}
        if not going_on:
            return "cancelled" if "cancelled" in self._statuses else "refunded"
        if going_on <= {"unpaid", "pending"}:
            return "pending"
        return "delivered" if going_on == {"delivered"} else "shipped"
