"""What an XLSX file says about how its cells look. Calamine reads only their values."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from huoji.files.number_formats import BUILT_IN

Position = tuple[int, int]
"""A row and a column, counted from 0."""
_Run = tuple[str, bool | None]
"""A piece of a cell's text, and whether it is struck out. None where the cell's font decides."""
_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?(\d+)")
_LINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"', re.IGNORECASE)
_LAST_COLUMN = 16_384


@dataclass
class SheetAppearance:
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    number_formats: dict[Position, str] = field(default_factory=dict)
    unstruck: dict[Position, str] = field(default_factory=dict)
    """What is left of each cell that has struck-out text."""
    links: dict[Position, str] = field(default_factory=dict)


class WorkbookAppearance:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._parts = sheet_parts(archive)
        styles = _part(archive, "xl/styles.xml")
        struck = [_is_struck(font) for font in styles.iterfind("{*}fonts/{*}font")]
        formats = BUILT_IN | {
            int(each.get("numFmtId", 0)): each.get("formatCode", "")
            for each in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        self._styles = {
            str(n): (formats.get(int(style.get("numFmtId", 0)), ""), font < len(struck) and struck[font])
            for n, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
            for font in [int(style.get("fontId", 0))]
        }
        self._rich_texts = {
            str(n): runs
            for n, text in enumerate(self._elements("xl/sharedStrings.xml", {"si"}))
            if (runs := _runs(text))
        }

    def of_sheet(self, name: str) -> SheetAppearance:
        sheet, part, row = SheetAppearance(), self._parts.get(name, ""), -1
        addresses = _targets(self._archive, part)
        for element in self._elements(part, {"col", "row", "hyperlink"}):
            if element.tag.endswith("col") and _is_hidden(element, "width"):
                last = min(int(element.get("max", 0)), _LAST_COLUMN)
                sheet.hidden_columns.update(range(max(int(element.get("min", 1)) - 1, 0), last))
            elif element.tag.endswith("row"):
                row = int(element.get("r", row + 2)) - 1
                self._read_row(element, row, sheet)
            elif (address := addresses.get(_relationship(element))) and (at := _position(element.get("ref"))):
                fragment = element.get("location")
                sheet.links[at] = f"{address}#{fragment}" if fragment else address
        return sheet

    def _read_row(self, element: Element, row: int, sheet: SheetAppearance) -> None:
        if _is_hidden(element, "ht"):
            sheet.hidden_rows.add(row)
        at = (row, -1)
        for cell in element.iterfind("{*}c"):
            at = _position(cell.get("r")) or (row, at[1] + 1)
            if not len(cell):
                continue
            number_format, is_struck = self._styles.get(cell.get("s", "0"), ("", False))
            if number_format:
                sheet.number_formats[at] = number_format
            shared = self._rich_texts.get(cell.findtext("{*}v", "")) if cell.get("t") == "s" else None
            runs = shared or _runs(cell.find("{*}is"))
            if is_struck or any(struck for _, struck in runs):
                kept = (text for text, struck in runs if not (is_struck if struck is None else struck))
                sheet.unstruck[at] = "".join(kept)
            if link := _LINK_FORMULA.match(cell.findtext("{*}f", "")):
                sheet.links[at] = link[1]

    def _elements(self, part: str, names: set[str]) -> Iterator[Element]:
        """One at a time, since a whole sheet's tree would take many times the file's size."""
        if part in self._archive.NameToInfo:
            with self._archive.open(part) as file:
                for _, element in iterparse(file):
                    if element.tag.rpartition("}")[2] in names:
                        yield element
                        element.clear()


def sheet_parts(archive: ZipFile) -> dict[str | None, str]:
    """Where in the archive each sheet that is not hidden lies, by its name."""
    targets = _targets(archive, "xl/workbook.xml")
    return {
        sheet.get("name"): posixpath.join("xl", targets.get(_relationship(sheet), "")).lstrip("/")
        for sheet in _part(archive, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet")
        if sheet.get("state", "visible") == "visible"
    }


def _part(archive: ZipFile, name: str) -> Element:
    return fromstring(archive.read(name)) if name in archive.NameToInfo else Element("")


def _targets(archive: ZipFile, part: str) -> dict[str | None, str]:
    folder, name = posixpath.split(part)
    return {each.get("Id"): each.get("Target", "") for each in _part(archive, f"{folder}/_rels/{name}.rels")}


def column_number(letters: str) -> int:
    """A is 1."""
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _position(reference: str | None) -> Position | None:
    match = _REFERENCE.match(reference or "")
    return (int(match[2]) - 1, column_number(match[1]) - 1) if match else None


def _relationship(element: Element) -> str:
    return next((value for name, value in element.attrib.items() if name.endswith("}id")), "")


def _is_hidden(element: Element, extent: str) -> bool:
    return element.get("hidden") in ("1", "true") or element.get(extent) == "0"


def _is_struck(font: Element) -> bool:
    return any(mark.get("val") not in ("0", "false") for mark in font.iterfind("{*}strike"))


def _runs(text: Element | None) -> list[_Run]:
    return [
        (run.findtext("{*}t", ""), None if (font := run.find("{*}rPr")) is None else _is_struck(font))
        for run in ([] if text is None else text.iterfind("{*}r"))
    ]
