"""Changing a few cells of a CSV or XLSX file, and keeping the rest."""

import csv
import io
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from huoji.files.content import OLD_OFFICE_SIGNATURE, ZIP_SIGNATURE, UnreadableFile, decode_text
from huoji.files.rows import csv_cell
from huoji.files.tables import HeaderTest, csv_rows, separator_of

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet


class CellAddress(NamedTuple):
    sheet: str
    line: int
    """As `Row.line` gives it. A line past the end adds a row."""
    column: int


def with_cells(data: bytes, changes: Mapping[CellAddress, str], is_header: HeaderTest) -> bytes:
    """Raises `UnreadableFile`. `is_header` helps to find a CSV file's separator."""
    if data.startswith(OLD_OFFICE_SIGNATURE):
        raise UnreadableFile("an .xls file cannot be edited here: save it as XLSX")
    if data.startswith(ZIP_SIGNATURE):
        return _edited_workbook(data, changes)
    text = decode_text(data)
    separator = separator_of(text, is_header)
    rows = {row.line: row.cells for row in csv_rows(text, separator)}
    for (_, line, column), value in changes.items():
        cells = rows.setdefault(line, [])
        cells += [""] * (column + 1 - len(cells))
        cells[column] = value
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(map(csv_cell, rows[line]) for line in sorted(rows))
    return file.getvalue().encode("utf-8-sig")


def _edited_workbook(data: bytes, changes: Mapping[CellAddress, str]) -> bytes:
    import openpyxl  # Slow to import, and seldom needed.
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    try:
        # Formulas become their values, since openpyxl would save them without any.
        book = openpyxl.load_workbook(io.BytesIO(data), data_only=True, rich_text=True)
    except Exception as error:  # openpyxl passes on whatever an unusual part causes
        raise UnreadableFile("it cannot be edited here: download it, change it and upload it") from error
    for name, line, column in changes:
        _unmerge(book[name], line, column + 1)
    for (name, line, column), value in changes.items():
        cell = book[name].cell(line, column + 1)
        cell.hyperlink, cell.style, cell.value = None, "Normal", ILLEGAL_CHARACTERS_RE.sub("", value) or None
        cell.data_type = "s" if value else "n"  # Text that begins with = is no formula.
    book.save(file := io.BytesIO())
    return file.getvalue()


def _unmerge(sheet: "Worksheet", row: int, column: int) -> None:
    """Each row that shared the merged cell keeps its text."""
    for merged in list(sheet.merged_cells.ranges):
        if merged.min_row <= row <= merged.max_row and merged.min_col <= column <= merged.max_col:
            value = sheet.cell(merged.min_row, merged.min_col).value
            sheet.unmerge_cells(merged.coord)
            for line in range(merged.min_row, merged.max_row + 1):
                sheet.cell(line, merged.min_col, value)
