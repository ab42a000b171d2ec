"""The rows of an Excel workbook."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from huoji.files.content import MEGABYTE, ZIP_SIGNATURE, UnreadableFile, open_archive
from huoji.files.rows import Row, clean_cell

MAX_UNPACKED_BYTES = 400 * MEGABYTE
MAX_CELLS = 20_000_000
_FILLED_CELL = re.compile(rb'\br="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')


def read_sheets(data: bytes) -> Iterator[tuple[str, Iterator[Row]]]:
    """The name and rows of each sheet that is not hidden."""
    try:
        if data.startswith(ZIP_SIGNATURE):
            _check_extent(open_archive(data, MAX_UNPACKED_BYTES))
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in workbook.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                yield sheet.name, _rows(workbook.get_sheet_by_name(sheet.name))
    except PasswordError as error:
        raise UnreadableFile("it has a password: save a copy without one") from error
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        OSError,
        ValueError,
    ) as error:
        raise UnreadableFile(f"it is damaged, or not an Excel workbook ({error})") from error


def _check_extent(archive: zipfile.ZipFile) -> None:
    """Calamine allocates the whole rectangle, so one stray cell far out would end the process."""
    if "xl/workbook.xml" not in archive.namelist():
        raise UnreadableFile("it is not an Excel workbook: save it as XLSX or CSV")
    cells = 0
    for name in archive.namelist():
        columns, last_row = set(), 0
        with archive.open(name) as part:
            tail = b""
            while name.endswith(".xml") and (chunk := part.read(MEGABYTE)):
                for column, row in _FILLED_CELL.findall(tail + chunk):
                    columns.add(column)
                    last_row = max(last_row, int(row))
                tail = chunk[-200:]
        cells += max(map(_column_number, columns), default=0) * last_row
        if cells > MAX_CELLS:
            raise UnreadableFile(
                f"it spans over {MAX_CELLS:,} cells: split it, or delete stray cells far from the table"
            )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    values = sheet.to_python(skip_empty_area=False)
    merged: defaultdict[int, set[int]] = defaultdict(set)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for index in range(top + 1, min(bottom + 1, len(values))):
            if column < len(values[index]):
                values[index][column] = values[top][column]
                merged[index].add(column)
    for index, row in enumerate(values):
        yield Row(index + 1, [_text(value) for value in row], frozenset(merged.get(index, ())))


def _text(value: object) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        # Excel keeps 15 digits. A longer number comes out as 2.89E+18, and so shows that it is ruined.
        return format(value, ".15G")
    return clean_cell(str(value))
