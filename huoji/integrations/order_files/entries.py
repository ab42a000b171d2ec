"""A table of orders as rows of text by field, whichever platform it came from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from huoji.files.rows import Row
from huoji.files.tables import HeaderTest, Table, peek_at_tables, read_tables
from huoji.integrations.order_files.columns import EMPTY, Cells, Columns
from huoji.integrations.order_files.endings import Ending
from huoji.integrations.order_files.export import Column, Export, MissingColumns, OtherKind
from huoji.integrations.order_files.item_lists import numbered_items

_FOOTER = re.compile(
    r"(grand |sub)?totals?\b|sum\b|exported|generated|合计|总计|小计|共\s*\d|导出", re.IGNORECASE
)
_ZERO = re.compile(r"[^\w]*0[0.,]*")
MAX_ROWS = 500_000
_MAX_COLUMNS = 1000


class Entry(NamedTuple):
    place: str
    cells: Cells
    columns: Columns
    fault: str = ""


class Survey:
    """Notes in an export what each column was read as, and an example of what it holds."""

    def __init__(self, export: Export, titles: Sequence[str], columns: Columns, meanings: Mapping[str, str]):
        fields = {index: field for field, indexes in columns.fields.items() for index in indexes}
        fields |= dict.fromkeys(columns.numbered_items, "products")
        self._without_example = {
            index: export.columns.setdefault(
                name,
                Column(
                    titles[index],
                    fields.get(index) or meanings.get(name, ""),
                    is_needless=columns.is_needless(name),
                ),
            )
            for index, name in enumerate(columns.header)
            if name
        }

    def see(self, row: Row) -> None:
        for index, column in list(self._without_example.items()):
            if (text := row.cell(index)) not in EMPTY and not _ZERO.fullmatch(text):
                column.example = column.example or text[:60]
                del self._without_example[index]


def table_entries(data: bytes, meanings: Mapping[str, str], export: Export) -> Iterator[Entry]:
    tables = read_tables(data, _header_test(meanings), max_rows=MAX_ROWS)
    if not tables:
        raise _why_not_orders(data, meanings, export)
    ends_in_line_break = data.rstrip(b"\0 \t").endswith((b"\n", b"\r"))
    for table in tables:
        columns = Columns(table.header, meanings)
        if kind := columns.other_kind:
            raise OtherKind(kind)
        survey = Survey(export, table.header_row.cells, columns, meanings)
        columns.refuse_doubled()
        ending = Ending(table, columns)
        order_ids: set[str] = set()
        order_id = ""
        for row in table.rows:
            cells = columns.cells(row)
            # A further item of an order has no status either, and may begin with a word such as Total.
            has_status = "status" in cells or "is_shipped" in cells
            if not has_status and cells.get("order_id") not in order_ids and _is_footer(row):
                ending.last = None
                continue
            if order_id and not has_status and "product" in cells:
                cells.setdefault("order_id", order_id)
            order_ids.add(order_id := cells.get("order_id", ""))
            survey.see(row)
            ending.see(row)
            yield from _row_entries(table, row, cells, columns)
        if not table.sheet:
            export.last_cell = ending.check(order_id, ends_in_line_break)


def _is_footer(row: Row) -> bool:
    return bool(_FOOTER.match(next(filter(None, row.cells))))


def _row_entries(table: Table, row: Row, cells: Cells, columns: Columns) -> Iterator[Entry]:
    place = table.place(row)
    is_shifted = not table.sheet and any(row.cells[len(table.header) :])
    fault = "more cells than headers: put quotes around a value that holds the separator"
    yield Entry(place, cells, columns, fault if is_shifted else "")
    for item in numbered_items(row, columns.numbered_items):
        yield Entry(place, item | {"order_id": cells.get("order_id", "")}, columns)


def _header_test(meanings: Mapping[str, str]) -> HeaderTest:
    return lambda header: 1 < len(header) <= _MAX_COLUMNS and not Columns(header, meanings).missing


def _why_not_orders(data: bytes, meanings: Mapping[str, str], export: Export) -> MissingColumns | OtherKind:
    """Also surveys the likeliest header, so that the owner can map it."""

    def is_half_known(header: Sequence[str]) -> bool:
        columns = Columns(header[:_MAX_COLUMNS], meanings)
        return len(columns.fields) > 1 or (len(header) > 1 and bool(columns.other_kind))

    near = peek_at_tables(data, is_half_known) or peek_at_tables(
        data, lambda header: sum(map(bool, header)) > 2
    )
    if not near:
        return MissingColumns(Columns((), meanings).missing)
    columns = Columns(near[0].header[:_MAX_COLUMNS], meanings)
    survey = Survey(export, near[0].header_row.cells, columns, meanings)
    for row, _ in zip(near[0].rows, range(50), strict=False):
        survey.see(row)
    return OtherKind(kind) if (kind := columns.other_kind) else MissingColumns(columns.missing)
