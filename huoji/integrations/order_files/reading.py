"""An order file into checked orders. It gives all of them or none, and stores nothing."""

from collections.abc import Iterable, Sequence
from datetime import tzinfo
from itertools import islice
from pathlib import PurePath

from huoji.files import UnreadableFile, check_size
from huoji.files.content import MEGABYTE
from huoji.files.dates import shows_day_first
from huoji.files.tables import TABLE_SUFFIXES, label
from huoji.integrations.order_files import values
from huoji.integrations.order_files.drafts import Conventions, Draft
from huoji.integrations.order_files.entries import Entry, table_entries
from huoji.integrations.order_files.json_files import json_entries
from huoji.integrations.order_files.options import ImportOptions
from huoji.shop.orders.model import Order
from huoji.shop.orders.numbers import order_key

SUFFIXES = TABLE_SUFFIXES | {".json"}
MAX_BYTES = 100 * MEGABYTE
MAX_ROWS = 500_000
MAX_NAMED = 20
_EXCEL_DIGITS = 15


class BadRows(UnreadableFile):
    def __init__(self, problems: Sequence[str], total: int) -> None:
        self.problems = tuple(problems)
        """The first ones, each with its line and cause."""
        self.total = total
        more = [f"and {total - len(problems):,} more"] if total > len(problems) else []
        heading = f"it has {total:,} bad row{'s' if total > 1 else ''}, so nothing was imported"
        super().__init__("\n  ".join([heading, *problems, *more]))


def read_orders(
    name: str, data: bytes, options: ImportOptions, *, currency: str, zone: tzinfo
) -> list[Order]:
    """`currency` and `zone` are the shop's, for what the file leaves out. Blocks; raises `UnreadableFile`."""
    check_size(len(data), MAX_BYTES)
    read = json_entries if PurePath(name).suffix.lower() == ".json" else table_entries
    entries = list(islice(read(data, options), MAX_ROWS + 1))
    if len(entries) > MAX_ROWS:
        raise UnreadableFile(f"it has more than {MAX_ROWS:,} rows: split it")
    _refuse_rounded(entries)

    day_first = options.day_first
    if day_first is None:
        dates = (entry.cells.get(field, "") for entry in entries for field in ("ordered_at", "delivered_at"))
        day_first = shows_day_first(dates)
    statuses = {label(word): meaning for word, meaning in options.statuses.items()}
    return _orders(entries, Conventions(currency, zone, day_first, statuses))


def _orders(entries: Sequence[Entry], conventions: Conventions) -> list[Order]:
    problems: dict[int, str] = {}
    rows_by_order: dict[str, list[int]] = {}
    for index, entry in enumerate(entries):
        try:
            rows_by_order.setdefault(order_key(_order_id(entry)), []).append(index)
        except ValueError as error:
            problems[index] = str(error)

    orders = []
    for rows in rows_by_order.values():
        draft = Draft(_order_id(entries[rows[0]]), conventions)
        index = rows[0]
        try:
            for index in rows:
                draft.add(entries[index])
            index = rows[0]
            orders.append(draft.finish())
        except ValueError as error:
            problems[index] = str(error)

    if problems:
        named = [f"{entries[index].place}: {problems[index]}" for index in sorted(problems)[:MAX_NAMED]]
        raise BadRows(named, len(problems))
    return orders


def _order_id(entry: Entry) -> str:
    if entry.fault:
        raise ValueError(entry.fault)
    order_id = values.identifier("order_id", entry.cells.get("order_id", ""))
    if not order_key(order_id):
        raise ValueError("order_id is empty")
    return order_id


def _refuse_rounded(entries: Iterable[Entry]) -> None:
    """Excel turns every digit after the 15th into 0. One number may end so by chance, but not all."""
    numbers = ((entry.place, entry.cells.get("order_id", "")) for entry in entries)
    long = [
        (place, number) for place, number in numbers if number.isdigit() and len(number) > _EXCEL_DIGITS + 2
    ]
    if long and not any(number[_EXCEL_DIGITS:].strip("0") for _, number in long):
        named = [f"{place}: order_id is {number[:40]}: {values.RUINED}" for place, number in long[:MAX_NAMED]]
        raise BadRows(named, len(long))
