"""What a document becomes once it is read."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple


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


class SkippedRow(NamedTuple):
    """A row of an FAQ table that lacks its question or its answer."""

    sheet: str
    line: int
    text: str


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
