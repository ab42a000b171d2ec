"""A table of orders as plain rows of text, whichever layout it has."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from zoneinfo import ZoneInfo

from huoji.files import UnreadableFile
from huoji.files.rows import Row
from huoji.files.tables import Table, read_tables
from huoji.integrations.order_files.layouts import PLAIN, Cells, Layout, layout_of, refuse_doubled
from huoji.integrations.order_files.options import ImportOptions

_EMPTY = {"", "-", "--", "—", "/", "null", "NULL", "None", "nan", "NaN", "N/A", "n/a", "NA", "\\N", "无"}
_FOOTER = re.compile(
    r"(grand |sub)?totals?\b|sum\b|exported|generated|合计|总计|小计|共\s*\d|导出", re.IGNORECASE
)
_MAP_THEM = "name your own headers under [import.columns] in huoji.toml"


class Entry(NamedTuple):
    place: str
    cells: Cells
    zone: ZoneInfo | None = None
    """Set where the export always has its times in one zone."""
    fault: str = ""


def table_entries(data: bytes, options: ImportOptions) -> Iterator[Entry]:
    tables = read_tables(data, lambda header: layout_of(header, options) is not None)
    if not tables:
        near = read_tables(data, lambda header: len(PLAIN.columns(header, options)) > 1)
        missing = PLAIN.missing(near[0].header if near else (), options)
        raise UnreadableFile(f"it has no column for {', '.join(missing)}: {_MAP_THEM}")
    for table in tables:
        yield from _table_entries(table, options)


def _table_entries(table: Table, options: ImportOptions) -> Iterator[Entry]:
    layout = layout_of(table.header, options) or PLAIN
    columns = layout.columns(table.header, options)
    refuse_doubled(table.header, columns)
    order_ids: set[str] = set()
    for row in table.rows:
        cells = cells_of(row, layout, columns)
        # A further item of an order has no status either, and may begin with a word such as Total.
        is_of_an_order = row.cell(columns["status"][0]) or cells.get("order_id") in order_ids
        if not is_of_an_order and _FOOTER.match(next(filter(None, row.cells))):
            continue
        order_ids.add(cells.get("order_id", ""))
        is_shifted = not table.sheet and any(row.cells[len(table.header) :])
        fault = "more cells than headers: put quotes around a value that holds the separator"
        yield Entry(table.place(row), cells, layout.zone, fault if is_shifted else "")


def cells_of(row: Row, layout: Layout, columns: Mapping[str, Sequence[int]]) -> Cells:
    cells: Cells = {}
    for field, candidates in columns.items():
        for column in candidates:
            # An amount merged over several rows was paid once.
            if (text := row.cell(column)) not in _EMPTY and not (field == "amount" and column in row.merged):
                cells.setdefault(field, text)
    if layout.adjust:
        layout.adjust(cells)
    return cells
