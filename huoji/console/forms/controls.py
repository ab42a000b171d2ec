"""Kinds of control. Each turns what was typed into data, which the settings' own models then validate."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, ClassVar

from huoji.files.dates import parse_moment
from huoji.messages import Language

Posted = Callable[[str], list[str]]
"""The values that a form sent under a name."""
Options = Callable[[Language], Sequence[tuple[str, str | None]]]
"""Values with their labels. One without a label is named in the wording, under `option`."""

LONGEST_TEXT = 4000
LONGEST_RANGE = timedelta(days=366)


class BadInput(ValueError):
    def __init__(self, name: str, key: str, /, **values: object) -> None:
        super().__init__(key)
        self.name, self.key, self.values = name, key, values


class Control:
    """One line of text."""

    template: ClassVar[str] = "text"

    def read(self, posted: Posted, name: str) -> Any:
        """None stands for the default."""
        text = "".join(posted(name)[:1]).strip()
        if len(text) > LONGEST_TEXT:
            raise BadInput(name, "string_too_long", max_length=LONGEST_TEXT)
        try:
            return self.parse(text) if text else None
        except ValueError as error:
            raise BadInput(name, "other", cause=error) from None

    def parse(self, text: str) -> Any:
        return text

    def show(self, value: Any) -> str:
        return "" if value is None else str(value)


class Paragraph(Control):
    template = "paragraph"


class Number(Control):
    template = "number"

    def parse(self, text: str) -> str:
        number = unicodedata.normalize("NFKC", text)
        if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", number):
            number = number.replace(",", "")
        if not re.fullmatch(r"-?\d{1,15}(\.\d{1,6})?", number):
            raise ValueError(f"{text[:40]!r} is not a number")
        return number

    def show(self, value: Any) -> str:
        return super().show(value).removesuffix(".0") if isinstance(value, float) else super().show(value)


class Day(Control):
    template = "day"


class Switch(Control):
    template = "switch"

    def read(self, posted: Posted, name: str) -> bool:
        return bool(posted(name))


@dataclass(frozen=True)
class Choice(Control):
    options: Options
    template = "choice"


@dataclass(frozen=True)
class Ticks(Control):
    """Any number of the options."""

    options: Options
    template = "ticks"

    def read(self, posted: Posted, name: str) -> list[str]:
        return posted(name)


class Lines(Control):
    """A list, with one item a line."""

    template = "lines"

    def parse(self, text: str) -> list[Any]:
        return [line.strip() for line in text.splitlines() if line.strip()]

    def show(self, value: Any) -> str:
        return "\n".join(map(str, value or ()))


class Words(Lines):
    """A list of items that hold no comma, so that commas separate them too."""

    def parse(self, text: str) -> list[Any]:
        return super().parse(re.sub("[,，、;；]", "\n", text))


class Shifts(Words):
    def parse(self, text: str) -> list[Any]:
        plain = unicodedata.normalize("NFKC", text)
        return super().parse(re.sub(" *[-–—~至到]+ *", "-", plain))


class Days(Words):
    """Dates, and ranges such as 2027-10-01 ~ 2027-10-07."""

    def parse(self, text: str) -> list[Any]:
        days: set[date] = set()
        for item in super().parse(text):
            first, *rest = (
                parse_moment(each).date() for each in re.split(" to | - |[~～至到—–]", item, maxsplit=1)
            )
            last = rest[0] if rest else first
            if not timedelta() <= last - first <= LONGEST_RANGE:
                raise ValueError(f"{item[:40]!r} must end after it begins, and within a year")
            days |= {first + timedelta(days=step) for step in range((last - first).days + 1)}
        return [day.isoformat() for day in sorted(days)]


class Span(Control):
    """The fewest and the most, as in 3-5."""

    def parse(self, text: str) -> list[str]:
        found = re.fullmatch(r"(\d{1,3})(?: *[-–—~至到] *(\d{1,3}))?", unicodedata.normalize("NFKC", text))
        if not found:
            raise ValueError("write the days as 3-5")
        return [found[1], found[2] or found[1]]

    def show(self, value: Any) -> str:
        return "-".join(map(str, value))


@dataclass(frozen=True)
class Rows(Control):
    """A list of records. The page always has an empty one to fill in, up to `most`."""

    label: str
    """The cells are named in the wording under this."""
    cells: dict[str, Control]
    most: int = 200
    template = "rows"

    def read(self, posted: Posted, name: str) -> Any:
        rows = []
        for number in posted(name)[: self.most]:
            if not posted(f"{name}.{number}.remove"):
                row = {key: cell.read(posted, f"{name}.{number}.{key}") for key, cell in self.cells.items()}
                rows.append({key: value for key, value in row.items() if value})
        return [row for row in rows if row]

    def rows(self, value: Any) -> list[dict[str, Any]]:
        return list(value or ())


class Pairs(Rows):
    """A table whose first cell is the key of the second."""

    def read(self, posted: Posted, name: str) -> dict[str, Any]:
        key, value = self.cells
        pairs: dict[str, Any] = {}
        for row in super().read(posted, name):
            if len(row) < len(self.cells):
                raise BadInput(name, "half_a_row")
            if pairs.setdefault(row[key], row[value]) != row[value]:
                raise BadInput(name, "twice", word=row[key])
        return pairs

    def rows(self, value: Any) -> list[dict[str, Any]]:
        return [dict(zip(self.cells, pair, strict=True)) for pair in (value or {}).items()]
