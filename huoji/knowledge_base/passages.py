"""What a document becomes once it is read."""

from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple


@dataclass(frozen=True)
class Passage:
    text: str
    """A piece of a section, without its headings; for an FAQ entry, the answer."""
    headings: tuple[str, ...] = ()
    page: int | None = None
    phrasings: tuple[str, ...] = ()
    """An FAQ entry's questions. Empty for prose."""
    expires: date | None = None
    """An FAQ entry's last day."""


@dataclass(frozen=True)
class DocumentTable:
    headings: tuple[str, ...]
    """Those of its section, and then its own title."""
    header: tuple[str, ...]
    """One name for each column, or none at all."""
    rows: tuple[tuple[str, ...], ...]
    """A merged cell is repeated in every place that it covers."""


SkipReason = Literal["no_answer", "no_question", "extra_cells", "bad_date", "retired", "internal"]
_SKIP_REASONS: dict[SkipReason, str] = {
    "no_answer": "the answer is empty",
    "no_question": "the question is empty",
    "extra_cells": "more cells than headers: put quotes around the answer",
    "bad_date": "its end date is unclear: write it like 2026-12-31",
    "retired": "it is marked as ended or switched off",
    "internal": "it looks meant for staff alone",
}


class SkippedRow(NamedTuple):
    """A part of a spreadsheet that was left out, while the rest was read."""

    sheet: str
    line: int
    text: str
    reason: SkipReason

    def __str__(self) -> str:
        place = f"sheet {self.sheet}, row {self.line}" if self.sheet else f"line {self.line}"
        return f"{place}: {_SKIP_REASONS[self.reason]} ({self.text})"


@dataclass(frozen=True)
class Document:
    title: str
    passages: tuple[Passage, ...]
    internal: bool = False
    starts: date | None = None
    expires: date | None = None
    """Set for a dated notice: its last day, in the shop's time zone."""
    questions: tuple[str, ...] = ()
    """The ids of the standard questions that a notice affects."""
    tables: tuple[DocumentTable, ...] = ()
    skipped: tuple[SkippedRow, ...] = ()
