"""The entries of an FAQ file, and changes to one of them. Everything here blocks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from huoji.files.editing import CellAddress, with_cells
from huoji.knowledge_base.entries import digest
from huoji.knowledge_base.readers.faq import FaqRow, FaqSheet, faq_passages
from huoji.knowledge_base.readers.sheets import is_faq_header, read_spreadsheet

_Change = tuple[CellAddress, str]


class NoSuchEntry(LookupError):
    """It was changed or deleted since it was shown."""


class NeedsHeader(ValueError):
    """A table with no header has nowhere to name a column of end dates."""


@dataclass(frozen=True)
class FaqEntry:
    questions: tuple[str, ...]
    answer: str
    expires: date | None = None

    @property
    def key(self) -> str:
        """Changes whenever the entry does."""
        return digest(self.questions, self.answer, str(self.expires))[:16]


def entries_in(data: bytes) -> list[FaqEntry]:
    return _entries(read_spreadsheet(data, internal=True).faq_rows)


def with_entry(data: bytes, key: str, entry: FaqEntry | None) -> bytes:
    """The file with the entry of this key changed, or with no `entry` deleted."""
    spreadsheet = read_spreadsheet(data, internal=True)
    old = next((each for each in _entries(spreadsheet.faq_rows) if each.key == key), None)
    if old is None:
        raise NoSuchEntry(key)
    rows = [row for row in spreadsheet.faq_rows if (row.answer, row.expires) == (old.answer, old.expires)]
    changes = {
        CellAddress(row.sheet, row.line, column): ""
        for row in rows
        for column in row.columns.columns("question", "wording", "title", "answer")
    }
    if entry:
        sheet = next(each for each in spreadsheet.faq_sheets if each.name == rows[0].sheet)
        changes.update(_cells(sheet, rows[0], entry))
    return with_cells(data, changes, is_faq_header)


def _entries(rows: Sequence[FaqRow]) -> list[FaqEntry]:
    return [FaqEntry(each.phrasings, each.text, each.expires) for each in faq_passages(rows)]


def _cells(sheet: FaqSheet, row: FaqRow, entry: FaqEntry) -> Iterator[_Change]:
    def at(column: int) -> CellAddress:
        return CellAddress(row.sheet, row.line, column)

    asked = row.columns.columns("question") or row.columns.columns("wording", "title")
    yield at(asked[0]), "\n".join(entry.questions)
    yield at(row.columns.columns("answer")[0]), entry.answer
    if dated := row.columns.columns("expires"):
        yield at(dated[0]), str(entry.expires or "")
    elif entry.expires:
        if sheet.header is None:
            raise NeedsHeader
        column = max(len(each.cells) for each in (sheet.header, *sheet.rows))
        name = "expires" if "".join(sheet.header.cells).isascii() else "截止日期"
        yield CellAddress(row.sheet, sheet.header.line, column), name
        yield at(column), str(entry.expires)
