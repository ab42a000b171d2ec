"""What a running bot does by the clock. Each is safe in any number of processes."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import partial

import structlog

from huoji import clock
from huoji.bot.app import App
from huoji.runtime.factories.models import phrasing_writer
from huoji.knowledge_base.questions import expire_questions

Chore = tuple[float, Callable[[], Awaitable[object]]]

log = structlog.get_logger()


def keeping_current(app: App) -> list[Chore]:
    """For every process that answers: what other processes changed."""
    return [(1, app.knowledge.refresh), *([(5, app.models.flush)] if app.models else [])]


def housekeeping(app: App) -> list[Chore]:
    periodic_tasks: list[Chore] = [
        (3, app.sync_knowledge),
        (3, app.import_watched_orders),
        (5, app.shop.tickets.sweep),
    ]
    if not app.database.is_sqlite:
        periodic_tasks.append((0.5, app.database.end_frozen_transactions))
    if app.models:
        periodic_tasks.append((60, partial(_write_phrasings, app)))
    if days := app.directory.config.retention_days:
        periodic_tasks.append((3600, partial(_purge, app, timedelta(days=days))))
    return periodic_tasks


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


async def _write_phrasings(app: App) -> None:
    if app.models and app.models.available:
        await app.knowledge.sync(ask=phrasing_writer(app.models))


async def _purge(app: App, age: timedelta) -> None:
    await app.assistant.kit.memory.purge(age)
    async with app.database.write() as connection:
        await expire_questions(connection, clock.now() - age)
