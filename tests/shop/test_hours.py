from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from pydantic import ValidationError

from huoji import clock
from huoji.shop.options import StaffOptions
from huoji.shop.tickets.hours import StaffHours
from tests.shop.world import SHANGHAI

OFFICE = StaffOptions(
    hours=["13:00-18:00", "9:00-12:00"],
    workdays=["mon", "tue", "wed", "thu", "fri"],
    holidays=["2026-10-01", "2026-10-02"],
    make_up_workdays=["2026-10-10"],
)
NIGHTS = StaffOptions(hours=["22:00-02:00"], workdays=["fri"])


def at(text, zone=SHANGHAI):
    return datetime.fromisoformat(f"2026-{text}").replace(tzinfo=zone)


@pytest.mark.parametrize(
    ("options", "now", "opening"),
    [
        (StaffOptions(), "10-01 00:00", None),
        (OFFICE, "09-30 09:00", None),
        (OFFICE, "09-30 12:00", "09-30 13:00"),
        (OFFICE, "09-30 18:00", "10-05 09:00"),
        (OFFICE, "10-09 19:00", "10-10 09:00"),
        (NIGHTS, "10-10 01:59", None),
        (NIGHTS, "10-10 02:00", "10-16 22:00"),
    ],
)
def test_the_next_opening(monkeypatch, options, now, opening):
    monkeypatch.setattr(clock, "now", lambda: at(now))
    hours = StaffHours(options, SHANGHAI)
    assert (hours.next_opening(), hours.is_open()) == (opening and at(opening), opening is None)


def test_working_time_skips_holidays_and_follows_the_clocks_change():
    assert StaffHours(OFFICE, SHANGHAI).after(at("09-30 17:55"), timedelta(minutes=10)) == at("10-05 09:05")
    london = ZoneInfo("Europe/London")
    hours = StaffHours(StaffOptions(hours=["09:00-17:00"]), london)
    assert hours.after(at("10-24 16:00", london), timedelta(hours=2)) == at("10-25 10:00", london)


@pytest.mark.parametrize(
    "wrong",
    [{"hours": ["9-18"]}, {"workdays": []}, {"holidays": ["2026-10-01"], "make_up_workdays": ["2026-10-01"]}],
)
def test_impossible_hours_are_refused(wrong):
    with pytest.raises(ValidationError):
        StaffOptions(**wrong)
