"""Tells staff that the disk is filling up, and that it is full."""

import asyncio
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path

import structlog

from huoji import clock
from huoji.files.disk import room_at
from huoji.runtime.sender import OutboxHandler
from huoji.staff.alerts import DISK, Alerts
from huoji.staff.notifier import StaffNotifier
from huoji.store.database import Database
from huoji.store.space import is_full

SEND_SECONDS = 30
RETRY_AFTER = timedelta(minutes=1)
QUIET_FOR = timedelta(minutes=10)
"""A disk that is on the brink fills again and again."""
RECOVERED = 1.2
"""So much more room than the warning's limit ends it, lest it come and go."""

log = structlog.get_logger()


class DiskAlert:
    """Each process looks at its own data folder, and reports only its own changes."""

    def __init__(
        self,
        folder: Path,
        database: Database,
        alerts: Alerts,
        notifier: StaffNotifier,
        handlers: Mapping[str, OutboxHandler],
    ) -> None:
        self._folder = folder
        self._database = database
        self._alerts = alerts
        self._notifier = notifier
        self._handlers = handlers
        self._was_low: bool | None = None
        self._was_full = False
        self._quiet, self._rest = clock.Timer(), clock.Timer()
        self._untold: list[tuple[str, dict[str, object]]] = []

    async def check(self) -> None:
        full = await is_full(self._database)
        if full != self._was_full and not (full and self._quiet.is_running):
            self._was_full, self._rest = full, clock.Timer()
            self._quiet.start(QUIET_FOR)
            log.warning("The database's disk is full" if full else "The database's disk has room again")
            self._untold = self._notifier.addressed(self._alerts.worded("disk_full", "" if full else None))
        if self._untold and not self._rest.is_running:
            self._rest.start(RETRY_AFTER)
            await self._tell_directly()
        room = await asyncio.to_thread(room_at, self._folder)
        low = room.is_low(RECOVERED if self._was_low else 1)
        if low != self._was_low and not full:
            await self._alerts.report({DISK: f"{self._folder}: {room.megabytes:,} MB" if low else None})
            self._was_low = low

    async def _tell_directly(self) -> None:
        """Past the outbox, which can store nothing now."""
        for notice in list(self._untold):
            destination, payload = notice
            try:
                async with asyncio.timeout(SEND_SECONDS):
                    await self._handlers[destination](payload)
            except Exception as error:
                log.warning("Staff were not told of the disk", to=destination, error=type(error).__name__)
            else:
                self._untold.remove(notice)
