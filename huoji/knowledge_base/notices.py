"""Dated notices as the console writes them: a Markdown file with its dates and subjects in front matter."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, Self

from huoji.knowledge_base.documents import StoredDocument
from huoji.knowledge_base.entries import digest

FOLDER = "notices/"
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = rf"\b(?P<month>{'|'.join(_MONTHS)})[a-z]*\b\.?"
_DAY = r"(?<!\d)(?P<day>\d{1,2})(?:st|nd|rd|th)?(?!\d)"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?:(?P<year>\d{4}) *年 *)?(?P<month>\d{1,2}) *月 *"
        r"(?:\d{1,2} *[日号]? *[-~～—至到] *(?=\d+ *[日号]))?" + _DAY,
        rf"(?P<year>\d{{4}})[-/.](?P<month>\d{{1,2}})[-/.]{_DAY}",
        rf"{_DAY} (?:of )?{_MONTH}(?:,? (?P<year>\d{{4}}))?",
        rf"{_MONTH} (?:\d{{1,2}} *(?:-|–|to) *)?{_DAY}(?:,? (?P<year>\d{{4}}))?",
    )
]
_RECENT = timedelta(days=90)

Period = Literal["upcoming", "current", "expired"]


@dataclass(frozen=True)
class Notice:
    title: str
    text: str
    starts: date | None = None
    expires: date | None = None
    subjects: tuple[str, ...] = ()
    """The ids of the standard questions whose answers it goes before."""

    @classmethod
    def of_file(cls, text: str) -> Self:
        """Raises `UnreadableFile`."""
        from huoji.knowledge_base.readers.markers import split_front_matter  # A warm start reads nothing.

        markers, body = split_front_matter(text)
        return cls(markers.title, body.strip(), markers.starts, markers.expires, markers.questions)

    @property
    def file_name(self) -> str:
        return f"{FOLDER}{self.expires}-{digest(self.text)[:6]}.md"

    def as_file(self) -> bytes:
        fields = {
            "title": json.dumps(self.title, ensure_ascii=False),
            "starts": self.starts,
            "expires": self.expires,
            "subjects": f"[{', '.join(self.subjects)}]" if self.subjects else None,
        }
        front_matter = "".join(f"{name}: {value}\n" for name, value in fields.items() if value)
        return f"---\n{front_matter}---\n{self.text}\n".encode()


def is_form_notice(document: StoredDocument) -> bool:
    """Whether the console's form can edit it."""
    return document.name.startswith(FOLDER) and document.name.endswith(".md") and bool(document.expires)


def period_of(starts: date | None, expires: date | None, today: date) -> Period:
    if expires and expires < today:
        return "expired"
    return "upcoming" if starts and starts > today else "current"


def last_day_named(text: str, today: date) -> date | None:
    """A suggestion for a notice's end. A date with no year is the next one, unless it has just passed."""
    days = []
    for match in (match for pattern in _DATES for match in pattern.finditer(text)):
        month = int(match["month"]) if match["month"].isdigit() else _MONTHS.index(match["month"].lower()) + 1
        for year in [int(match["year"])] if match["year"] else range(today.year - 1, today.year + 2):
            with suppress(ValueError):
                if (day := date(year, month, int(match["day"]))) >= today - _RECENT:
                    days.append(day)
                    break
    return max((day for day in days if day >= today), default=None)
