"""The money of one order, added up from its rows: what was paid, for which line, and what was given back."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from huoji.integrations.order_files.columns import Cells
from huoji.integrations.order_files.export import CaveatKind
from huoji.integrations.order_files.statuses import RowState
from huoji.shop.money import MAX_MINOR_UNITS, parse_amount

_OF_THE_ORDER = ("order_total", "postage", "refunded", "outstanding")
_OF_THE_ROW = (
    "amount",
    "row_total",
    "row_postage",
    "line_refunded",
    "line_price",
    "unit_price",
    "line_discount",
)
# An order can do without these, so a note such as 包邮 in one does not refuse the file.
_OPTIONAL = {"postage", "row_postage", "line_price", "unit_price", "line_discount", "tax"}
_GIVEN_BACK = {"refunded", "line_refunded"}
_LISTED_REFUND = re.compile(r"(?:amount|total)\W{1,4}?-?(\d+(?:\.\d+)?)")


@dataclass(frozen=True)
class _Row:
    state: RowState
    amounts: dict[str, int]
    price: int | None
    """What the row's goods cost, before any discount on the whole order."""

    @property
    def worth(self) -> int:
        return self.amounts.get("row_total", self.price or 0)


class Totals(NamedTuple):
    paid: int
    postage: int | None
    refunded: int
    lines_explain_it: bool
    """False when more was paid than the lines, the postage and the tax account for."""
    caveats: list[CaveatKind]


class Payment:
    def __init__(self, order_id: str, unreadable: set[str]) -> None:
        self._order_id = order_id
        self._unreadable = unreadable
        self._order: dict[str, int] = {}
        self._rows: list[_Row] = []
        self._tax = 0
        self._postage_rows = 0

    def add(
        self, cells: Cells, currency: str, state: RowState, quantity: int, is_postage: bool
    ) -> int | None:
        """The price of the row's goods, if it has one. Raises `ValueError`."""
        amounts = self._amounts(cells, currency)
        for field in _OF_THE_ORDER:
            if field in amounts and self._order.setdefault(field, amounts[field]) != amounts[field]:
                raise ValueError(
                    f"{field} differs from an earlier row of order {self._order_id}: "
                    "correct it, or map the column as each row's own"
                )
        self._tax += amounts.get("tax", 0)
        if amounts.get("row_total") == 0 and "line_refunded" in amounts:
            # Some exports show nothing as paid once it has all been refunded.
            amounts["row_total"] = amounts["line_refunded"]
        price = _price(amounts, quantity)
        self._rows.append(_Row(state, amounts, price))
        if is_postage:
            self._postage_rows += price or 0
        return price if state.is_paid or price is None else 0

    def _amounts(self, cells: Cells, currency: str) -> dict[str, int]:
        amounts = {}
        for field in (*_OF_THE_ORDER, *_OF_THE_ROW, "tax"):
            if (text := cells.get(field)) is None:
                continue
            if field == "outstanding" and text.startswith("-"):
                continue
            if field in _GIVEN_BACK and re.fullmatch(r"[无未没否]\D*|no\D*", text, re.IGNORECASE):
                continue
            try:
                is_free = field.endswith("postage") and re.fullmatch(
                    "包邮|免邮|免运费|free.*", text, re.IGNORECASE
                )
                unsigned = text.lstrip("-") if field in _GIVEN_BACK or field == "line_discount" else text
                amounts[field] = 0 if is_free else parse_amount(unsigned, currency)
            except ValueError:
                if field not in _OPTIONAL:
                    raise
                self._unreadable.add(field)
        if "refund_list" in cells and "refunded" not in amounts:
            listed = _LISTED_REFUND.findall(cells["refund_list"])
            amounts["refunded"] = sum(parse_amount(each, currency) for each in listed)
            if not listed:
                self._unreadable.add("refund_list")
        return amounts

    def totals(self, has_paid_column: bool) -> Totals:
        """Raises `ValueError`."""
        rows = [row for row in self._rows if row.state.is_paid]
        sums: Counter[str] = Counter()
        for row in rows:
            sums.update(row.amounts)
        caveats: list[CaveatKind] = []
        postage = self._order.get("postage", sums.get("row_postage"))
        prices = sum(row.price or 0 for row in rows)
        if not rows:
            paid = 0
        elif "order_total" in self._order:
            paid = self._order["order_total"]
        elif "row_total" in sums:
            paid = sum(row.worth for row in rows)
        elif "amount" in sums or (not has_paid_column and any(row.price is not None for row in rows)):
            paid = prices + (0 if self._postage_rows else postage or 0)
            caveats += ["postage_added"] if paid > prices else []
        elif all(row.state.status == "cancelled" for row in rows):
            paid = 0
        else:
            raise ValueError("the amount is empty: write 0 if nothing was paid")
        if paid > MAX_MINOR_UNITS or prices > MAX_MINOR_UNITS:
            raise ValueError("the amounts add up to too much")

        beyond_prices = paid - prices - self._tax
        if self._postage_rows:
            postage, beyond_prices = self._postage_rows, beyond_prices + self._postage_rows
        elif postage is None and self._tax:
            postage = max(0, beyond_prices)
        paid = max(0, paid - self._order.get("outstanding", 0))
        refunded = min(paid, self._refunded(rows, paid))
        hints_at_refund = (
            row.state.refund in ("unclear", "done") or row.state.status == "refunded" for row in rows
        )
        if paid and not refunded and any(hints_at_refund):
            caveats.append("refund_unclear")
        return Totals(paid, postage, refunded, postage is None or beyond_prices <= postage, caveats)

    def _refunded(self, rows: list[_Row], paid: int) -> int:
        is_mixed = len({row.state.status for row in rows}) > 1
        stated = self._order.get("refunded", 0)

        def is_given_back(row: _Row) -> bool:
            # The cancelled part of an order that goes on cannot be refunded again.
            closed = row.state.status == "refunded" or (is_mixed and row.state.status == "cancelled")
            return closed or (
                row.state.refund == "done" and not stated and not row.amounts.get("line_refunded")
            )

        if all(map(is_given_back, rows)):
            return paid
        by_row = (
            row.amounts.get("line_refunded") or (row.worth if is_given_back(row) else 0) for row in rows
        )
        return max(stated, sum(by_row))


def _price(amounts: dict[str, int], quantity: int) -> int | None:
    if "row_total" in amounts:
        return max(0, amounts["row_total"] - amounts.get("row_postage", 0))
    if "amount" in amounts:
        return amounts["amount"]
    if "line_price" in amounts:
        return amounts["line_price"]
    if "unit_price" in amounts:
        return max(0, amounts["unit_price"] * quantity - amounts.get("line_discount", 0))
    return None
