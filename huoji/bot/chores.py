"""What a running bot does by the clock. Each is safe in any number of processes."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import partial

import structlog

from huoji import clock
from huoji.bot.core import Core
from huoji.bot.model_setup import phrasing_writer
from huoji.knowledge_base.questions import expire_questions

Chore = tuple[float, Callable[[], Awaitable[object]]]

log = structlog.get_logger()


def keeping_current(core: Core) -> list[Chore]:
    """For every process that answers: what other processes changed."""
    return [(1, core.knowledge.refresh), *([(5, core.models.flush)] if core.models else [])]


def housekeeping(core: Core) -> list[Chore]:
    chores: list[Chore] = [
        (3, core.sync_knowledge),
        (3, core.import_watched_orders),
        (5, core.shop.tickets.sweep),
    ]
    if not core.database.is_sqlite:
        chores.append((0.5, core.database.end_frozen_transactions))
    if core.models:
        chores.append((60, partial(_write_phrasings, core)))
    if days := core.home.config.retention_days:
        chores.append((3600, partial(_purge, core, timedelta(days=days))))
    return chores


async def repeat(seconds: float, chore: Callable[[], Awaitable[object]]) -> None:
    await asyncio.sleep(min(seconds, 60))
    while True:
        try:
            await chore()
        except Exception as error:
            log.warning(
                "A chore failed and will run again", chore=getattr(chore, "__name__", ""), error=repr(error)
            )
        await asyncio.sleep(seconds)


async def _write_phrasings(core: Core) -> None:
    if core.models and core.models.available:
        await core.knowledge.sync(ask=phrasing_writer(core.models))


async def _purge(core: Core, age: timedelta) -> None:
    await core.assistant.kit.memory.purge(age)
    async with core.database.write() as connection:
        await expire_questions(connection, clock.now() - age)
