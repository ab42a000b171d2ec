"""When staff are in."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import count

from huoji import clock
from huoji.shop.options import WEEKDAYS, StaffOptions

_DAY = timedelta(days=1)


class StaffHours:
    def __init__(self, options: StaffOptions, timezone: tzinfo) -> None:
        self.options = options
        self._timezone = timezone
        self._shifts = sorted(map(_since_midnight, options.hours))

    def is_open(self) -> bool:
        return self.next_opening() is None

    def next_opening(self) -> datetime | None:
        """In the shop's time zone; None while staff are in."""
        now = clock.now()
        start, _ = next(self._shifts_from(now))
        return start.astimezone(self._timezone) if start > now else None

    def after(self, moment: datetime, working_time: timedelta) -> datetime:
        """When staff will have been in for so long."""
        shifts = self._shifts_from(moment)
        while True:
            start, end = next(shifts)
            if end - start >= working_time:
                return start + working_time
            working_time -= end - start

    def _shifts_from(self, moment: datetime) -> Iterator[tuple[datetime, datetime]]:
        """Without end and without overlaps, in UTC. Yesterday's shift may still be running."""
        yesterday = moment.astimezone(self._timezone).date() - _DAY
        moment = moment.astimezone(UTC)
        for day in filter(self._is_workday, (yesterday + _DAY * n for n in count())):
            midnight = datetime.combine(day, time(), self._timezone)
            for shift in self._shifts:
                start, end = ((midnight + offset).astimezone(UTC) for offset in shift)
                if end > moment:
                    yield max(start, moment), end
                    moment = end

    def _is_workday(self, day: date) -> bool:
        options = self.options
        usual = WEEKDAYS[day.weekday()] in options.workdays and day not in options.holidays
        return usual or day in options.make_up_workdays


def _since_midnight(shift: str) -> tuple[timedelta, timedelta]:
    times = (each.split(":") for each in shift.split("-"))
    start, end = (timedelta(hours=int(hours), minutes=int(minutes)) for hours, minutes in times)
    return start, end if end > start else end + _DAY
