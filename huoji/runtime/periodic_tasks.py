"""Runs a task again and again."""

import asyncio
from collections.abc import Awaitable, Callable

import structlog

PeriodicTask = tuple[float, Callable[[], Awaitable[object]]]
"""The seconds between two runs, and what to run."""

log = structlog.get_logger()


async def attempt(task: Callable[[], Awaitable[object]], name: str = "") -> bool:
    """Whether it succeeded. A failure is logged."""
    try:
        await task()
    except Exception as error:
        name = name or getattr(task, "__name__", "")
        log.warning("A periodic task failed and will run again", task=name, error=repr(error))
        return False
    return True


async def repeat(seconds: float, task: Callable[[], Awaitable[object]]) -> None:
    """Until cancelled. A failure is logged, and the task runs again at its next time."""
    await asyncio.sleep(min(seconds, 60))
    while True:
        await attempt(task)
        await asyncio.sleep(seconds)
