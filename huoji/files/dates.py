"""Dates as people and spreadsheets write them. An ambiguous one is refused, never guessed."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dateutil import parser

_YEAR_LAST = re.compile(r"(\d{1,2})[-/. ]+(\d{1,2})[-/. ]+(\d{4}|\d{2})(?![\d:])")
_CHINESE_DATE = re.compile(r"(\d{4})\s*年\s*(\d{1,2})\s*月\s*(\d{1,2})\s*[日号]?")
_CHINESE_TIME = re.compile(r"(\d{1,2})[时点](\d{1,2})分(?:(\d{1,2})秒)?")
_CHINESE_HALF_DAY = re.compile(r"([上下])午\s*([\d:]+)")
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)")
_EXCEL_DAY = re.compile(r"[3-6]\d{4}(\.\d+)?")
_UNIX_TIME = re.compile(r"([12]\d{9})(\d{3})?")
_EXCEL_EPOCH = datetime.fromisoformat("1899-12-30")
# What a text leaves out is taken from a default, so two defaults show whether it is a whole date.
_DEFAULTS = (datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-03"))


class AmbiguousDate(ValueError):
    pass


def parse_moment(text: str, *, day_first: bool | None = None) -> datetime:
    """Naive unless the text has a time zone. `day_first` settles 01/02/2026. Raises `ValueError`."""
    plain = unicodedata.normalize("NFKC", text).strip()
    try:
        moment = _parse(plain, day_first)
    except AmbiguousDate:
        raise
    except (ValueError, OverflowError):
        moment = None
    if moment is None or not 1970 <= moment.year < 3000:
        raise ValueError(f"{text[:40]!r} is not a whole date: write it like 2026-12-31")
    return moment


def shows_day_first(texts: Iterable[str]) -> bool | None:
    """What a column's dates prove about their order, as 25/12/2026 does. None if nothing, or both."""
    matches = filter(None, map(_YEAR_LAST.match, texts))
    pairs = [(int(match[1]), int(match[2])) for match in matches if not _may_be_year_first(match)]
    proofs = {first > 12 for first, second in pairs if (first > 12) != (second > 12)}
    return proofs.pop() if len(proofs) == 1 else None


def _may_be_year_first(match: re.Match[str]) -> bool:
    """In China 26/12/01 is in 2026, and in Britain in 2001."""
    return int(match[1]) > 12 and len(match[3]) == 2


def _parse(text: str, day_first: bool | None) -> datetime | None:
    if _EXCEL_DAY.fullmatch(text):
        return _EXCEL_EPOCH + timedelta(seconds=round(float(text) * 86_400))
    if match := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(match[1]), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if len(text) > 60:
        return None
    text = _CHINESE_DATE.sub(r"\1-\2-\3 ", text)
    text = _CHINESE_TIME.sub(lambda time: ":".join(time.groups("00")), text)
    text = _CHINESE_HALF_DAY.sub(lambda time: f"{time[2]} {'AM' if time[1] == '上' else 'PM'}", text)
    text = _NAMED_OFFSET.sub(" ", text)  # dateutil reads GMT+8 as POSIX does: eight hours behind
    year_last = _YEAR_LAST.match(text)
    if year_last and not day_first and _may_be_year_first(year_last):
        raise AmbiguousDate(f"{text!r} could be day or year first: write it like 2026-12-31")
    one, other = (
        parser.parse(text, default=default, dayfirst=bool(year_last and day_first)) for default in _DEFAULTS
    )
    if year_last and day_first is None and one.day <= 12 and one.day != one.month:
        raise AmbiguousDate(f"{text!r} could be day or month first: write it like 2026-12-31")
    return one if one == other else None
