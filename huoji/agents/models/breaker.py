"""Keeps customers from waiting for a provider that is down."""

from datetime import datetime, timedelta

from huoji import clock

PAUSE = timedelta(seconds=30)
FAILURES_IN_A_ROW = 3


class Breaker:
    def __init__(self) -> None:
        self.answers = 0
        self.probing = False
        self._failures = 0
        self._paused_until: datetime | None = None

    @property
    def is_open(self) -> bool:
        return self._paused_until is not None

    @property
    def admits(self) -> bool:
        """Open, it admits one call after each pause: the probe."""
        return self._paused_until is None or (not self.probing and clock.now() >= self._paused_until)

    def answered(self) -> None:
        self.answers += 1
        self._failures = 0
        self._paused_until = None

    def failed(self, *, silent: bool) -> None:
        """A quick error may be chance. A whole wait in which nobody got an answer is not."""
        self._failures += 1
        if silent or self.is_open or self._failures >= FAILURES_IN_A_ROW:
            self._paused_until = clock.now() + PAUSE
