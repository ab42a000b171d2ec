"""Looks into an XLSX file's parts a megabyte at a time, since Calamine can only load a sheet whole."""

import io
import re
from collections.abc import Iterator
from zipfile import ZipFile

from huoji.files.appearance import column_number, sheet_parts
from huoji.files.content import MEGABYTE, UnreadableFile, check_size, too_many_rows

MAX_CELLS = 20_000_000
MAX_SHARED_TEXT, MAX_OTHER_PART = 100 * MEGABYTE, 20 * MEGABYTE
_FILLED_COLUMN = re.compile(rb' r="([A-Z]{1,3})\d{1,9}"[^<>/]*>')
_FILLED_ROW = re.compile(rb' r="[A-Z]{1,3}(\d{1,9})"[^<>/]*>')
_ROW_END = re.compile(rb"</(\w+:|)row>")
_VALUE = re.compile(rb"[<:](?:v|t(?: [^>]*)?)>[^<]")


def check_parts(archive: ZipFile, max_rows: int | None) -> None:
    """Refuses what is too large. The cheaper tests come first."""
    if "xl/workbook.xml" not in archive.NameToInfo:
        raise UnreadableFile("it is not an Excel workbook: save it as XLSX or CSV")
    for part in archive.infolist():
        if part.filename.lower() == "xl/sharedstrings.xml":
            check_size(part.file_size, MAX_SHARED_TEXT)
        elif part.filename.lower().endswith(("/workbook.xml", "/styles.xml", ".rels")):
            check_size(part.file_size, MAX_OTHER_PART)
    rows = 0
    for name in _visible_sheets(archive) if max_rows else ():
        for piece in _pieces(archive, name):
            rows += _filled_rows(piece)
            if max_rows and rows > max_rows:
                raise too_many_rows(max_rows)


def check_extent(archive: ZipFile) -> None:
    """Calamine allocates the whole rectangle, so one stray cell far out would end the process."""
    cells = 0
    for name in (name for name in archive.namelist() if name.endswith(".xml")):
        width = height = 0
        for piece in _pieces(archive, name):
            columns = (column_number(letters.decode()) for letters in set(_FILLED_COLUMN.findall(piece)))
            width = max(width, max(columns, default=0))
            height = max(height, max(map(int, set(_FILLED_ROW.findall(piece))), default=0))
            if cells + width * height > MAX_CELLS:
                raise UnreadableFile(
                    f"it spans over {MAX_CELLS:,} cells: split it, or delete stray cells far from the table"
                )
        cells += width * height


def opening(archive: ZipFile, rows: int) -> bytes:
    """A copy whose sheets end soon after so many filled rows."""
    sheets = set(_visible_sheets(archive))
    with ZipFile(file := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            if name in sheets:
                copy.writestr(name, b"".join(_opening_of(archive, name, rows)))
            elif name.endswith((".xml", ".rels")) and archive.getinfo(name).file_size <= MAX_SHARED_TEXT:
                copy.writestr(name, archive.read(name))
    return file.getvalue()


def _opening_of(archive: ZipFile, name: str, rows: int) -> Iterator[bytes]:
    for piece in _pieces(archive, name):
        rows -= _filled_rows(piece)
        if rows <= 0 and (ends := list(_ROW_END.finditer(piece))):
            yield piece[: ends[-1].end()] + b"</%ssheetData></%sworksheet>" % (ends[-1][1], ends[-1][1])
            return
        yield piece


def _visible_sheets(archive: ZipFile) -> list[str]:
    return [name for name in sheet_parts(archive).values() if name in archive.NameToInfo]


def _filled_rows(piece: bytes) -> int:
    return sum(1 for row in piece.split(b"row>") if _VALUE.search(row))


def _pieces(archive: ZipFile, name: str) -> Iterator[bytes]:
    """Each ends with a row where there is one, and else between two tags."""
    with archive.open(name) as part:
        rest = b""
        while chunk := part.read(MEGABYTE):
            text = rest + chunk
            end = row + 4 if (row := text.rfind(b"row>")) >= 0 else text.rfind(b">") + 1 or len(text)
            yield text[:end]
            rest = text[end:]
        yield rest
