"""What a document becomes once it is read."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Passage:
    text: str
    """A piece of a section, without its headings; for an FAQ entry, the answer."""
    headings: tuple[str, ...] = ()
    page: int | None = None
    phrasings: tuple[str, ...] = ()
    """An FAQ entry's questions. Empty for prose."""


@dataclass(frozen=True)
class Document:
    title: str
    passages: tuple[Passage, ...]
    internal: bool = False
    starts: date | None = None
    expires: date | None = None
    """Set for a dated notice: its last day, in the shop's time zone."""
