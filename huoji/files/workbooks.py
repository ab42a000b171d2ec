"""The rows of an Excel workbook."""

import io
import zipfile
import zlib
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

from huoji.files.appearance import Position, SheetAppearance, WorkbookAppearance
from huoji.files.content import MEGABYTE, ZIP_SIGNATURE, UnreadableFile, open_archive
from huoji.files.links import with_address
from huoji.files.number_formats import shown_value
from huoji.files.rows import Row, clean_cell
from huoji.files.workbook_parts import check_extent, check_parts, opening

MAX_UNPACKED_BYTES = 400 * MEGABYTE


def read_sheets(
    data: bytes, *, shown: bool = False, max_rows: int | None = None, at_least: int | None = None
) -> Iterator[tuple[str, Iterator[Row]]]:
    """The name and rows of each sheet that is not hidden.

    With `shown`, an XLSX file reads as it looks: number formats are applied, links keep their address, and
    struck-out text and hidden rows and columns are left out. One with over `max_rows` is refused before it
    is loaded. With `at_least`, the rows after so many may be missing, which is far cheaper.
    """
    try:
        looks = None
        if data.startswith(ZIP_SIGNATURE):
            check_parts(archive := open_archive(data, MAX_UNPACKED_BYTES), max_rows)
            if at_least:
                archive = open_archive(data := opening(archive, at_least), MAX_UNPACKED_BYTES)
            check_extent(archive)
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


def _rows(sheet: CalamineSheet, appearance: SheetAppearance | None) -> Iterator[Row]:
    """One at a time, so that a reader which refuses the file has not paid for all of it."""
    if sheet.start is None:
        return
    margin, merges = [""] * sheet.start[1], sorted(sheet.merged_cell_ranges or (), reverse=True)
    open_merges: list[tuple[int, int, int, int, str]] = []
    for row, values in enumerate(sheet.iter_rows()):
        if appearance:
            cells = margin + [_shown(v, (row, n), appearance) for n, v in enumerate(values, len(margin))]
        else:
            cells = margin + [_stored(value) for value in values]
        open_merges = [each for each in open_merges if each[1] >= row]
        while merges and merges[-1][0][0] <= row:
            (top, left), (bottom, right) = merges.pop()
            if left < len(cells):
                open_merges.append((top, bottom, left, min(right, len(cells) - 1), cells[left]))
        merged, spanned = set(), set[int]()
        for top, _, left, right, text in open_merges:
            spanned.update(range(left + 1, right + 1))
            if row > top:
                cells[left] = text
                merged.add(left)
        if appearance:
            if row in appearance.hidden_rows:
                continue
            cells = ["" if n in appearance.hidden_columns else cell for n, cell in enumerate(cells)]
        yield Row(row + 1, cells, frozenset(merged), frozenset(spanned))


def _stored(value: object) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        # Excel keeps 15 digits. A longer number comes out as 2.89E+18, and so shows that it is ruined.
        return format(value, ".15G")
    text = clean_cell(str(value))
    return "" if text.startswith("=DISPIMG(") else text  # How WPS stores a picture in a cell.


def _shown(value: object, at: Position, appearance: SheetAppearance) -> str:
    if at in appearance.unstruck:
        text = clean_cell(appearance.unstruck[at])
    elif at not in appearance.number_formats and at not in appearance.links:
        return _stored(value)
    else:
        formatted = shown_value(value, appearance.number_formats.get(at, ""))
        text = _stored(value) if formatted is None else formatted
    return with_address(text, appearance.links.get(at, ""))
