"""The current time. Call it as `clock.now()` or `clock.monotonic()`, so that a test can move it.

The machine's clock can be set back. So a process paces itself by `monotonic`, and a stored time that
`is_ahead` is not believed.
"""

import time
from datetime import UTC, datetime, timedelta

TOLERANCE = timedelta(seconds=5)
"""How far apart two machines' clocks may be."""


def now() -> datetime:
    return datetime.now(UTC)


def monotonic() -> float:
    """Seconds that never go back. They mean nothing to another process."""
    return time.monotonic()


def seconds_until(moment: datetime) -> float:
    return max(0.0, (moment - now()).total_seconds())


def horizon() -> datetime:
    """The latest time at which anything can have happened."""
    return now() + TOLERANCE


def is_ahead(moment: datetime) -> bool:
    """Whether something is dated in the future, as it is once the clock has been set back."""
    return moment > horizon()


def precedes(moment: datetime, stored: datetime | None) -> bool:
    """A stored time that is ahead dates from before the clock was set back, so nothing precedes it."""
    return stored is not None and moment < stored and not is_ahead(stored)


class Timer:
    """A wait within one process, which no change of the machine's clock makes longer or shorter."""

    def __init__(self) -> None:
        self._ends = float("-inf")

    def start(self, span: timedelta) -> None:
        self._ends = monotonic() + span.total_seconds()

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._ends - monotonic())

    @property
    def is_running(self) -> bool:
        return self.seconds_left > 0
