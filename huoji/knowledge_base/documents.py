"""A document as it is stored."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from huoji.knowledge_base.entries import Content, Source
from huoji.knowledge_base.passages import Document, SkipReason


@dataclass(frozen=True)
class StoredDocument:
    name: str
    title: str
    internal: bool
    starts: date | None
    expires: date | None
    problem: str | None
    """Why it could not be read."""
    passage_count: int
    updated_at: datetime
    digest: str | None
    folder_digest: str | None
    edition: str
    wants_phrasings: bool
    staff_only: bool | None = None
    """The console's audience switch, if it overrules the file's own markers."""
    readers_version: str | None = None
    skipped: Sequence[tuple[str, int, str, SkipReason]] | None = None
    """Each as a `SkippedRow`."""

    @property
    def from_console(self) -> bool:
        """Whether it was last written or deleted in the console, and not in the folder."""
        return self.digest != self.folder_digest

    @property
    def source(self) -> Source:
        return Source(self.name, self.internal, self.starts, self.expires)


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def contents_of(document: Document) -> list[Content]:
    return [
        Content(
            document.title,
            each.text,
            each.headings,
            each.page,
            each.phrasings,
            questions=document.questions,
            expires=each.expires.isoformat() if each.expires else None,
        )
        for each in document.passages
    ]
