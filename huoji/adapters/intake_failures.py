"""Why a platform's messages do not get in or out, noted where the `check` of any process finds it."""

import math
from contextlib import suppress
from typing import Any

from huoji import clock
from huoji.adapters.ports import Misconfigured, SharedState


class IntakeFailures:
    """Fails a channel's check after so many `times`, until cleared or quiet for `quiet_seconds`."""

    def __init__(
        self, state: SharedState, *, times: int, quiet_seconds: float = math.inf, name: str = "trouble"
    ) -> None:
        self._name = name
        self._state = state
        self._times = times
        self._quiet_seconds = quiet_seconds
        self._may_be_noted = True

    async def note(self, advice: str) -> None:
        def add(noted: Any) -> dict[str, Any]:
            return {"count": self._count(noted) + 1, "at": clock.now().timestamp(), "advice": advice}

        self._may_be_noted = True
        with suppress(Exception):  # a database that is down has an alarm of its own
            await self._state.update(self._name, add)

    async def clear(self) -> None:
        if self._may_be_noted:
            self._may_be_noted = False
            try:
                await self._state.update(self._name, lambda _: None)
            except Exception:
                self._may_be_noted = True

    async def check(self) -> None:
        """Raises `Misconfigured` while it counts."""
        if self._count(noted := await self._state.get(self._name)) >= self._times:
            raise Misconfigured(noted["advice"])

    def _count(self, noted: Any) -> int:
        is_recent = noted and abs(clock.now().timestamp() - noted["at"]) < self._quiet_seconds
        return int(noted["count"]) if is_recent else 0
