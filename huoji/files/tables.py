"""Tables in CSV or Excel files, found by their header."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from huoji.files.content import (
    MEGABYTE,
    OLD_OFFICE_SIGNATURE,
    ZIP_SIGNATURE,
    UnreadableFile,
    decode_text,
    too_many_rows,
)
from huoji.files.rows import Row, clean_cell
from huoji.files.workbooks import read_sheets

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".xlsx", ".xls"})
MAX_ROWS_ABOVE_HEADER = 30
MAX_SHOWN_ROWS = 50_000
_FIRST_ROWS, _WORTH_A_LOOK = 100, MEGABYTE
_SEPARATORS = ",\t;|，"

HeaderTest = Callable[[Sequence[str]], bool]


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    """Each name as `label` gives it."""
    rows: Iterator[Row]
    """Without empty rows and repeats of the header. May raise `UnreadableFile`."""
    sheet: str
    header_row: Row
    """The header as it is written."""

    def place(self, row: Row) -> str:
        return f"sheet {self.sheet}, row {row.line}" if self.sheet else f"line {row.line}"


def label(text: str) -> str:
    """A name without its letter case, width, spaces and punctuation: `Order ID` is `order_id`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP_SIGNATURE, OLD_OFFICE_SIGNATURE))


def read_tables(
    data: bytes, is_header: HeaderTest, *, shown: bool = False, max_rows: int | None = None
) -> list[Table]:
    """Each sheet's table that begins with a row of labels which `is_header` accepts.

    Cells hold their stored values, or with `shown` what a person sees: see `read_sheets`.
    """
    if is_workbook(data):
        if not shown and len(data) > _WORTH_A_LOOK and not peek_at_tables(data, is_header, max_rows):
            return []
        return _tables_in(read_sheets(data, shown=shown, max_rows=max_rows), is_header)
    text = _text(data)
    # The right separator is the one that reveals the header, which needs no guessing.
    for separator in _SEPARATORS:
        try:
            if table := find_table(csv_rows(text, separator), is_header):
                return [table]
        except UnreadableFile:
            continue
    return []


def peek_at_tables(data: bytes, is_header: HeaderTest, max_rows: int | None = None) -> list[Table]:
    """As `read_tables`, but a table may end after its first rows."""
    if is_workbook(data):
        return _tables_in(read_sheets(data, max_rows=max_rows, at_least=_FIRST_ROWS), is_header)
    return read_tables(data, is_header)


def _tables_in(sheets: Iterable[tuple[str, Iterator[Row]]], is_header: HeaderTest) -> list[Table]:
    return [table for name, rows in sheets if (table := find_table(rows, is_header, name))]


def read_shown_sheets(
    data: bytes, is_header: HeaderTest, max_rows: int = MAX_SHOWN_ROWS
) -> dict[str, list[Row]]:
    """Every row of every sheet as it is shown, whatever its header. A CSV file is one sheet with no name."""
    sheets: Iterable[tuple[str, Iterator[Row]]]
    if is_workbook(data):
        sheets = read_sheets(data, shown=True, max_rows=max_rows)
    else:
        text = _text(data)
        sheets = [("", csv_rows(text, separator_of(text, is_header)))]
    found: dict[str, list[Row]] = {}
    filled = 0
    for name, rows in sheets:
        found[name] = []
        for row in rows:
            found[name].append(row)
            if (filled := filled + any(row.cells)) > max_rows:
                raise too_many_rows(max_rows)
    return found


def separator_of(text: str, is_header: HeaderTest) -> str:
    """The one that reveals a known header, or else the one that gives the most rows of one width."""

    def merit(separator: str) -> tuple[bool, int]:
        rows: list[Row] = []
        with suppress(UnreadableFile):
            rows.extend(islice(csv_rows(text, separator), 200))
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        return find_table(rows, is_header) is not None, max(widths.values(), default=0)

    return max(_SEPARATORS, key=merit)


def _text(data: bytes) -> str:
    text = decode_text(data)
    if not text.strip():
        raise UnreadableFile("it is empty")
    return re.sub(r"\Asep=.(?=\n)", "", text)  # A hint for Excel, and no row.


def find_table(rows: Iterable[Row], is_header: HeaderTest, sheet: str = "") -> Table | None:
    filled = (row for row in rows if any(row.cells))
    for top in islice(filled, MAX_ROWS_ABOVE_HEADER + 1):
        if is_header(header := tuple(map(label, top.cells))):
            return Table(header, (row for row in filled if row.cells != top.cells), sheet, top)
    return None


def csv_rows(text: str, separator: str) -> Iterator[Row]:
    # Being strict keeps a stray quotation mark from swallowing rows, but it would refuse padding too.
    padding = " " if separator == "\t" else " \t"
    text = re.sub(f'"[{padding}]+(?=[{separator}\n]|$)', '"', text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield Row(line, [clean_cell(cell) if cell else "" for cell in cells])
            line = reader.line_num + 1
    except csv.Error as error:
        raise UnreadableFile(f"line {line}: a quotation mark is not closed, or a cell is too long") from error
