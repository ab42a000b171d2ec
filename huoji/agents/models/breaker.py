"""Keeps customers from waiting for a provider that is down."""

from datetime import timedelta

from huoji import clock

PAUSE = timedelta(seconds=30)
FAILURES_IN_A_ROW = 3


class Breaker:
    def __init__(self) -> None:
        self.answers = 0
        self.probing = False
        self._failures = 0
        self._pause: clock.Timer | None = None

    @property
    def is_open(self) -> bool:
        return self._pause is not None

    @property
    def admits(self) -> bool:
        """Open, it admits one call after each pause: the probe."""
        return self._pause is None or not (self.probing or self._pause.is_running)

    def answered(self) -> None:
        self.answers += 1
        self._failures = 0
        self._pause = None

    def failed(self, *, silent: bool) -> None:
        """A quick error may be chance. A whole wait in which nobody got an answer is not."""
        self._failures += 1
        if silent or self.is_open or self._failures >= FAILURES_IN_A_ROW:
            self._pause = clock.Timer()
            self._pause.start(PAUSE)
