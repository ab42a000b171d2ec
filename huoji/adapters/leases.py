"""Work that only one process may do at a time, such as polling a platform."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import structlog

from huoji.adapters.ports import SharedState

log = structlog.get_logger()


def is_cancelled() -> bool:
    """For an endless loop: on Python 3.11, waiting for a database connection can swallow a cancellation."""
    task = asyncio.current_task()
    return bool(task and task.cancelling())


@dataclass(frozen=True)
class Lease:
    state: SharedState
    name: str
    seconds: float
    renew_seconds: float

    async def run_while_held(self, job: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Until cancelled. A frozen process may overlap with the next holder, so `job` must bear that."""
        try:
            while not is_cancelled():
                if await self._take(self.seconds):
                    log.info("Lease taken", lease=self.name)
                    async with asyncio.TaskGroup() as tasks:
                        running = tasks.create_task(job())
                        await self._keep()
                        running.cancel()
                    log.warning("Paused: the lease is lost", lease=self.name)
                await asyncio.sleep(self.renew_seconds)
        finally:
            with suppress(TimeoutError):
                async with asyncio.timeout(self.renew_seconds):
                    await self._take(0)

    async def _keep(self) -> None:
        while not is_cancelled():
            await asyncio.sleep(self.renew_seconds)
            if not await self._take(self.seconds):
                return

    async def _take(self, seconds: float) -> bool:
        try:
            async with asyncio.timeout(self.seconds - self.renew_seconds):
                return await self.state.lease(self.name, seconds)
        except Exception as error:
            log.warning("Lease unavailable", lease=self.name, error=type(error).__name__)
            return False
