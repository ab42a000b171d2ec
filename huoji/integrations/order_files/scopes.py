"""Whether an amount under a header such as 实付金额 is each row's own, or the order's and repeated."""

from collections.abc import Sequence
from contextlib import suppress

from huoji.integrations.order_files import values
from huoji.integrations.order_files.columns import Cells
from huoji.integrations.order_files.entries import Entry
from huoji.shop.money import parse_amount

# For each such field, what it becomes as a row's and as the order's.
_SCOPES = {
    "total": ("row_total", "order_total"),
    "shipping": ("row_postage", "postage"),
    "refund": ("line_refunded", "refunded"),
}
# So many orders do not all have lines of equal price by chance.
_ENOUGH_REPEATS = 3


def settle_scopes(orders: Sequence[Sequence[Entry]], currency: str) -> tuple[dict[str, str], list[str]]:
    """Renames those fields in the entries, by what the whole table shows.

    Returns what each became, and the orders whose total was counted once with nothing to show that it should.
    """
    if not orders:
        return {}, []
    fields = orders[0][0].columns.fields.keys()
    several = [[entry.cells for entry in rows] for rows in orders if len(rows) > 1]
    by_row = {
        field: "sub_order" in fields or _differs(several, field) for field in _SCOPES if field in fields
    }
    doubtful = []
    if "total" in by_row and not by_row["total"]:
        repeating = [rows for rows in several if sum("total" in cells for cells in rows) > 1]
        verdicts = {_prices_say_row(rows, currency) for rows in repeating} - {None}
        by_row["total"] = verdicts == {True}
        if len(verdicts) != 1 and len(repeating) < _ENOUGH_REPEATS:
            doubtful = [rows[0]["order_id"] for rows in repeating]
    elif "total" in by_row and "amount" in fields and not _differs(several, "total"):
        by_row["total"] = "sub_order" in fields and not any(
            _prices_say_row(rows, currency) is False for rows in several
        )
    if "refund" in by_row and (by_row.get("total") or fields.isdisjoint(("total", "order_total"))):
        by_row["refund"] = True

    became = {field: _SCOPES[field][0 if is_rows else 1] for field, is_rows in by_row.items()}
    for rows in orders:
        for entry in rows:
            cells = entry.cells
            # Beside a request that was closed, it is what the buyer had asked for.
            if values.refund_state(cells.get("refund_status", "")) == "closed":
                cells.pop("refund", None)
            for field, name in became.items():
                if field in cells:
                    cells.setdefault(name, cells.pop(field))
    return became, doubtful


def _differs(orders: Sequence[Sequence[Cells]], field: str) -> bool:
    return any(len({cells[field] for cells in rows if field in cells}) > 1 for rows in orders)


def _prices_say_row(rows: Sequence[Cells], currency: str) -> bool | None:
    """Whether the total is nearer to each row's price than to the sum of them. None if they cannot say."""
    with suppress(KeyError, ValueError):
        currency = values.currency(rows[0].get("currency", currency))
        total = parse_amount(rows[0]["total"], currency)
        prices = [_price(cells, currency) for cells in rows]
        if len(set(prices)) > 1:
            return False
        return abs(total - prices[0]) < abs(total - sum(prices))
    return None


def _price(cells: Cells, currency: str) -> int:
    if listed := cells.get("amount") or cells.get("line_price"):
        return parse_amount(listed, currency)
    return parse_amount(cells["unit_price"], currency) * values.quantity(cells.get("quantity", "1"))
