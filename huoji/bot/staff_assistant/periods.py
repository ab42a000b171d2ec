"""Spans of whole days, as staff name them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

_DAY = timedelta(days=1)
_DIGITS = "一二三四五六七八九"
_LAST_DAYS = re.compile(
    rf"(?:最近|近|过去|这) ?([1-9]\d{{0,3}}|两|[{_DIGITS}]|[{_DIGITS}]?十[{_DIGITS}]?) ?[天日]内?"
    r"|\b(?:last|past) ([1-9]\d{0,3}) days?\b",
    re.ASCII,
)


@dataclass(frozen=True)
class Period:
    first: date
    last: date

    def bounds(self, zone: tzinfo) -> tuple[datetime, datetime]:
        """Its first moment, and the first moment after it."""
        return datetime.combine(self.first, time(), zone), datetime.combine(self.last + _DAY, time(), zone)

    def __str__(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first} ~ {self.last}"


def _week(day: date) -> Period:
    monday = day - day.weekday() * _DAY
    return Period(monday, monday + 6 * _DAY)


def _month(day: date) -> Period:
    first = day.replace(day=1)
    return Period(first, (first + 31 * _DAY).replace(day=1) - _DAY)


# "The last week" may mean the last seven days, so it is left as not understood.
_NAMED: dict[str, Callable[[date], Period]] = {
    r"今[天日]|本日|\btoday\b": lambda today: Period(today, today),
    r"昨[天日]|\byesterday\b": lambda today: Period(today - _DAY, today - _DAY),
    r"(?:本|这一?个?)(?:周|星期|礼拜)|\bthis week\b": _week,
    r"上一?个?(?:周|星期|礼拜)|(?<!the )\blast week\b": lambda today: _week(today - 7 * _DAY),
    r"(?:本|这个?|当)月|\bthis month\b": _month,
    r"上个?月|(?<!the )\blast month\b": lambda today: _month(today.replace(day=1) - _DAY),
    r"今年|\bthis year\b": lambda today: Period(today.replace(month=1, day=1), today),
}


def take_period(text: str, today: date) -> tuple[Period | None, str]:
    """One period that a lower-case text names, and the text without it."""
    if found := _LAST_DAYS.search(text):
        days = _number(found[1] or found[2])
        return Period(today - (days - 1) * _DAY, today), _LAST_DAYS.sub(" ", text, count=1)
    for pattern, period_on in _NAMED.items():
        rest, named = re.subn(pattern, " ", text, flags=re.ASCII)
        if named:
            period = period_on(today)
            return Period(period.first, min(period.last, today)), rest
    return None, text


def _number(written: str) -> int:
    if written.isdecimal():
        return int(written)
    tens, ten, ones = written.replace("两", "二").rpartition("十")
    return (10 * (_DIGITS.index(tens or "一") + 1) if ten else 0) + (_DIGITS.index(ones) + 1 if ones else 0)
