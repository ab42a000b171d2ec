"""Spans of whole days, as staff name them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

_DAY = timedelta(days=1)
_EARLIEST = date(1970, 1, 1)
_DIGITS = "一二三四五六七八九"
_COUNT = rf"[1-9]\d{{0,3}}|两|[{_DIGITS}]|[{_DIGITS}]?十[{_DIGITS}]?"
_LAST_DAYS = re.compile(
    rf"(?:最近|近|过去) ?(?P<zh>{_COUNT}) ?(?:[天日]|(?P<weeks>周|个?星期))内?"
    rf"|这 ?(?P<these>{_COUNT}) ?[天日]内?"
    r"|\b(?:last|past) (?P<en>[1-9]\d{0,3}) (?:days?|(?P<en_weeks>weeks?))\b",
    re.ASCII,
)
_DATED = (
    re.compile(r"(?<![\d-])(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?![\d-])", re.ASCII),
    re.compile(r"(?<!\d)(?:(?P<year>\d{4})年)?(?P<month>\d\d?)月(?:(?P<day>\d\d?)[日号]|份)?", re.ASCII),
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
    r"前天|\bday before yesterday\b": lambda today: Period(today - 2 * _DAY, today - 2 * _DAY),
    r"昨[天日]|\byesterday\b": lambda today: Period(today - _DAY, today - _DAY),
    r"(?:本|这一?个?)(?:周|星期|礼拜)|\bthis week\b": _week,
    r"上一?个?(?:周|星期|礼拜)|(?<!the )\blast week\b": lambda today: _week(today - 7 * _DAY),
    r"(?:本|这个?|当)月|\bthis month\b": _month,
    r"上个?月|(?<!the )\blast month\b": lambda today: _month(today.replace(day=1) - _DAY),
    r"今年|\bthis year\b": lambda today: Period(today.replace(month=1, day=1), today),
    r"去年|(?<!the )\blast year\b": lambda today: Period(
        date(today.year - 1, 1, 1), date(today.year - 1, 12, 31)
    ),
}


def take_period(text: str, today: date) -> tuple[Period | None, str]:
    """One period that a lower-case text names, and the text without it."""
    if found := _LAST_DAYS.search(text):
        days = _number(found["zh"] or found["these"] or found["en"])
        days *= 7 if found["weeks"] or found["en_weeks"] else 1
        return Period(today - (days - 1) * _DAY, today), _LAST_DAYS.sub(" ", text, count=1)
    for dated in _DATED:
        if (found := dated.search(text)) and (period := _dated(found, today)):
            return period, dated.sub(" ", text, count=1)
    for pattern, period_on in _NAMED.items():
        rest, named = re.subn(pattern, " ", text, flags=re.ASCII)
        if named:
            period = period_on(today)
            return Period(period.first, min(period.last, today)), rest
    return None, text


def _dated(found: re.Match[str], today: date) -> Period | None:
    """A day or a month that has begun; without a year, the latest such."""
    month, day = int(found["month"]), int(found["day"] or 1)
    year = int(found["year"] or today.year - ((month, day) > (today.month, today.day)))
    try:
        first = date(year, month, day)
    except ValueError:
        return None
    if not _EARLIEST <= first <= today:
        return None
    return Period(first, first if found["day"] else min(_month(first).last, today))


def _number(written: str) -> int:
    if written.isdecimal():
        return int(written)
    tens, ten, ones = written.replace("两", "二").rpartition("十")
    return (10 * (_DIGITS.index(tens or "一") + 1) if ten else 0) + (_DIGITS.index(ones) + 1 if ones else 0)
