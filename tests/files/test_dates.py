from datetime import datetime

import pytest

from huoji.files.dates import AmbiguousDate, parse_moment, shows_day_first


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("2026/1/2 9:05", "2026-01-02 09:05"),
        ("2026.1.2", "2026-01-02"),
        ("20260102", "2026-01-02"),
        ("２０２６年１月２日", "2026-01-02"),
        ("2026年1月2日 15时04分", "2026-01-02 15:04"),
        ("2026/1/2 下午 3:04:05", "2026-01-02 15:04:05"),
        ("2 Jan 2026", "2026-01-02"),
        ("January 2nd, 2026 3:04 PM", "2026-01-02 15:04"),
        ("25/12/2026", "2026-12-25"),
        ("12/25/26 10:00", "2026-12-25 10:00"),
        ("03.03.2026", "2026-03-03"),
        ("2026-12-03 10:00:00 -0500", "2026-12-03 15:00Z"),
        ("2026/12/03 10:00 GMT+8", "2026-12-03 02:00Z"),
        ("46024.5", "2026-01-02 12:00"),
        ("1767312000000", "2026-01-02 00:00Z"),
    ],
)
def test_spellings(text, meant):
    assert parse_moment(text) == datetime.fromisoformat(meant)


@pytest.mark.parametrize(
    "text", ["", "soon", "Dec 2026", "12月31日", "10:30", "2026-02-30", "0001-01-01", "9" * 99]
)
def test_what_is_not_a_whole_date_is_refused(text):
    with pytest.raises(ValueError, match="not a whole date"):
        parse_moment(text)


def test_day_or_month_first_is_never_guessed():
    with pytest.raises(AmbiguousDate):
        parse_moment("01/02/2026")
    assert parse_moment("01/02/2026", day_first=True).month == 2
    assert parse_moment("01/02/2026", day_first=False).month == 1
    assert parse_moment("2026/01/02", day_first=True).month == 1


def test_day_or_year_first_is_never_guessed():
    assert shows_day_first(["26/12/01"]) is None
    for day_first in (None, False):
        with pytest.raises(AmbiguousDate, match="day or year first"):
            parse_moment("26/12/01 10:00", day_first=day_first)
    assert parse_moment("25/12/26", day_first=True) == datetime.fromisoformat("2026-12-25")


def test_a_column_shows_its_order():
    assert shows_day_first(["01/02/2026", "25/02/2026"]) is True
    assert shows_day_first(["01/02/2026", "02/25/2026"]) is False
    assert shows_day_first(["25/02/2026", "02/25/2026"]) is None
    assert shows_day_first(["2026-02-25", ""]) is None
