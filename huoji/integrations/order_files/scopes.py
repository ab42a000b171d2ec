"""Whether an amount under a header such as 实付金额 is each row's own, or the order's and repeated."""

from collections import Counter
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
_REPEATS_THAT_OUTVOTE = 9


def settle_scopes(orders: Sequence[Sequence[Entry]], currency: str) -> tuple[dict[str, str], list[str]]:
    """Renames those fields in the entries, by what the whole table shows.

    Returns what each became, and the orders whose total was counted once with nothing to show that it should.
    """
    if not orders:
        return {}, []
    fields = orders[0][0].columns.fields.keys()
    several = [[entry.cells for entry in rows] for rows in orders if len(rows) > 1]
    by_row: dict[str, bool] = {
        field: "sub_order" in fields or any(len(set(_amounts(rows, field, currency))) > 1 for rows in several)
        for field in ("shipping", "refund")
        if field in fields
    }
    doubtful: list[str] = []
    if "total" in fields:
        by_row["total"], doubtful = _total_is_the_rows(several, currency, "sub_order" in fields)
    if "refund" in by_row and by_row.get("total", "order_total" not in fields):
        by_row["refund"] = True

    became = {field: _SCOPES[field][0 if is_rows else 1] for field, is_rows in by_row.items()}
    if "goods_price" in fields:
        became["goods_price"] = "" if by_row.get("total") else _goods_price_is(several, currency)
    for rows in orders:
        for entry in rows:
            cells = entry.cells
            # Beside a request that was closed, it is what the buyer had asked for.
            if values.refund_state(cells.get("refund_status", "")) == "closed":
                cells.pop("refund", None)
            if (
                entry is not rows[0]
                and not by_row.get("total")
                and _amounts([cells], "total", currency) == [0]
            ):
                del cells["total"]
            for field, name in became.items():
                if field in cells:
                    cells.setdefault(name, cells.pop(field))
    return became, doubtful


def _total_is_the_rows(
    orders: Sequence[Sequence[Cells]], currency: str, has_sub_orders: bool
) -> tuple[bool, list[str]]:
    """Each order of several rows has a vote, so that one slip of the pen does not double all the others."""
    votes: Counter[bool] = Counter()
    silent = []
    for rows in orders:
        totals = _amounts(rows, "total", currency)
        if len(totals) < 2 or not any(totals):
            continue
        if len(set(totals) - {0}) > 1 or not totals[0]:
            votes[True] += 1
        elif (verdict := _prices_say_row(rows, totals, currency)) is not None:
            votes[verdict] += 1
        elif 0 in totals:
            votes[True] += 1
        else:
            silent.append(rows[0]["order_id"])
    if has_sub_orders:
        return votes[True] >= votes[False], []
    if len(silent) >= max(_ENOUGH_REPEATS, _REPEATS_THAT_OUTVOTE * votes[True]):
        return False, []
    return votes[True] > votes[False], [] if votes else silent


def _goods_price_is(orders: Sequence[Sequence[Cells]], currency: str) -> str:
    """商品金额 may be the price of one, of the row or of all the order's goods, which is of no use."""
    if not any(len(set(_amounts(rows, "goods_price", currency))) > 1 for rows in orders):
        return ""
    off: Counter[str] = Counter(line_price=0, unit_price=0)
    for rows in orders:
        prices = _amounts(rows, "goods_price", currency)
        totals = _amounts(rows, "order_total", currency) + _amounts(rows, "total", currency)
        with suppress(ValueError, IndexError):
            counts = [values.quantity(cells.get("quantity", "1")) for cells in rows]
            off["unit_price"] += abs(totals[0] - sum(p * n for p, n in zip(prices, counts, strict=True)))
            off["line_price"] += abs(totals[0] - sum(prices))
    return min(off, key=off.__getitem__)


def _amounts(rows: Sequence[Cells], field: str, currency: str) -> list[int]:
    """Those that can be read. The others are reported with their rows."""
    found = []
    for cells in rows:
        with suppress(KeyError, ValueError):
            found.append(parse_amount(cells[field], values.currency(rows[0].get("currency", currency))))
    return found


def _prices_say_row(rows: Sequence[Cells], totals: Sequence[int], currency: str) -> bool | None:
    """Whether the total is nearer to the first row's price than to all rows'. None if they cannot say."""
    if len(set(_amounts(rows, "goods_price", currency))) > 1 and 0 not in totals:
        return False
    with suppress(KeyError, ValueError):
        prices = [_price(cells, values.currency(rows[0].get("currency", currency))) for cells in rows]
        if len(set(prices)) > 1 and 0 not in totals:
            return False
        return abs(totals[0] - prices[0]) <= abs(totals[0] - sum(prices))
    return None


def _price(cells: Cells, currency: str) -> int:
    if listed := cells.get("amount") or cells.get("line_price"):
        return parse_amount(listed, currency)
    return parse_amount(cells["unit_price"], currency) * values.quantity(cells.get("quantity", "1"))
