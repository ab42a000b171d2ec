"""The rows of an Excel workbook."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from huoji.files.appearance import Position, SheetAppearance, WorkbookAppearance, column_number
from huoji.files.content import MEGABYTE, ZIP_SIGNATURE, UnreadableFile, open_archive
from huoji.files.links import with_address
from huoji.files.number_formats import shown_value
from huoji.files.rows import Row, clean_cell

MAX_UNPACKED_BYTES = 400 * MEGABYTE
MAX_CELLS = 20_000_000
_FILLED_CELL = re.compile(rb'\br="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')


def read_sheets(data: bytes, *, shown: bool = False) -> Iterator[tuple[str, Iterator[Row]]]:
    """The name and rows of each sheet that is not hidden.

    With `shown`, an XLSX file reads as it looks: number formats are applied, links keep their address, and
    struck-out text and hidden rows and columns are left out.
    """
    try:
        looks = None
        if data.startswith(ZIP_SIGNATURE):
            _check_extent(archive := open_archive(data, MAX_UNPACKED_BYTES))
            looks = WorkbookAppearance(archive) if shown else None
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in workbook.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                appearance = looks.of_sheet(sheet.name) if looks else None
                yield sheet.name, _rows(workbook.get_sheet_by_name(sheet.name), appearance)
    except PasswordError as error:
        raise UnreadableFile("it has a password: save a copy without one") from error
    except (
        CalamineError,
        ParseError,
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
        cells += max((column_number(letters.decode()) for letters in columns), default=0) * last_row
        if cells > MAX_CELLS:
            raise UnreadableFile(
                f"it spans over {MAX_CELLS:,} cells: split it, or delete stray cells far from the table"
            )


def _rows(sheet: CalamineSheet, appearance: SheetAppearance | None) -> Iterator[Row]:
    values = sheet.to_python(skip_empty_area=False)
    texts = [[_stored(value) for value in row] for row in values]
    if appearance:
        for row, column in {*appearance.number_formats, *appearance.unstruck, *appearance.links}:
            if row < len(values) and column < len(values[row]):
                texts[row][column] = _shown(values[row][column], (row, column), appearance)
    merged: defaultdict[int, set[int]] = defaultdict(set)
    spanned: defaultdict[int, set[int]] = defaultdict(set)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        for row in range(top, min(bottom + 1, len(texts))):
            spanned[row].update(range(left + 1, min(right + 1, len(texts[row]))))
            if row > top and left < len(texts[row]):
                texts[row][left] = texts[top][left]
                merged[row].add(left)
    for row, cells in enumerate(texts):
        if appearance:
            if row in appearance.hidden_rows:
                continue
            cells = ["" if n in appearance.hidden_columns else cell for n, cell in enumerate(cells)]
        yield Row(row + 1, cells, frozenset(merged.get(row, ())), frozenset(spanned.get(row, ())))


def _stored(value: object) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        # Excel keeps 15 digits. A longer number comes out as 2.89E+18, and so shows that it is ruined.
        return format(value, ".15G")
    text = clean_cell(str(value))
    return "" if text.startswith("=DISPIMG(") else text  # How WPS stores a picture in a cell.


def _shown(value: object, at: Position, appearance: SheetAppearance) -> str:
    if at in appearance.unstruck:
        text = clean_cell(appearance.unstruck[at])
    else:
        formatted = shown_value(value, appearance.number_formats.get(at, ""))
        text = _stored(value) if formatted is None else formatted
    return with_address(text, appearance.links.get(at, ""))
