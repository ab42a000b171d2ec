"""Tables in CSV or Excel files, found by their header."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from huoji.files.content import OLD_OFFICE_SIGNATURE, ZIP_SIGNATURE, UnreadableFile, decode_text
from huoji.files.rows import Row, clean_cell
from huoji.files.workbooks import read_sheets

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".xlsx", ".xls"})
MAX_ROWS_ABOVE_HEADER = 30
_SEPARATORS = ",\t;|，"

HeaderTest = Callable[[Sequence[str]], bool]


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    """Each name as `label` gives it."""
    rows: Iterator[Row]
    """Without empty rows and repeats of the header. May raise `UnreadableFile`."""
    sheet: str = ""

    def place(self, row: Row) -> str:
        return f"sheet {self.sheet}, row {row.line}" if self.sheet else f"line {row.line}"


def label(text: str) -> str:
    """A name without its letter case, width, spaces and punctuation: `Order ID` is `order_id`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def read_tables(data: bytes, is_header: HeaderTest) -> list[Table]:
    """Each sheet's table that begins with a row of labels which `is_header` accepts."""
    if data.startswith((ZIP_SIGNATURE, OLD_OFFICE_SIGNATURE)):
        return [table for name, rows in read_sheets(data) if (table := _find_table(rows, is_header, name))]
    text = decode_text(data)
    if not text.strip():
        raise UnreadableFile("it is empty")
    # The right separator is the one that reveals the header, which needs no guessing.
    for separator in _SEPARATORS:
        try:
            if table := _find_table(_csv_rows(text, separator), is_header):
                return [table]
        except UnreadableFile:
            continue
    return []


def _find_table(rows: Iterator[Row], is_header: HeaderTest, sheet: str = "") -> Table | None:
    rows = (row for row in rows if any(row.cells))
    for top in islice(rows, MAX_ROWS_ABOVE_HEADER + 1):
        if is_header(header := tuple(map(label, top.cells))):
            return Table(header, (row for row in rows if row.cells != top.cells), sheet)
    return None


def _csv_rows(text: str, separator: str) -> Iterator[Row]:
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
