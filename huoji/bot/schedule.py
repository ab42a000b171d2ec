"""The periodic tasks of a running bot. Each is safe in any number of processes."""

from datetime import timedelta
from functools import partial

from huoji.agents.understanding.substance import is_courtesy
from huoji.bot.app import App
from huoji.bot.retention import erase_older_than
from huoji.console.accounts import LINK_HOURS
from huoji.console.sessions import LOCKOUT_MINUTES, SESSION_LASTS
from huoji.runtime.factories.models import phrasing_writer
from huoji.runtime.heap import return_free_memory
from huoji.runtime.periodic_tasks import PeriodicTask
from huoji.staff.alerts import SettingsAlert
from huoji.store.future_times import Lifetimes, pull_back_queues, pull_back_waits
from huoji.store.message_search import MessageSearch


def keeping_current(app: App) -> list[PeriodicTask]:
    """For every process that answers: what the owner or another process changed."""
    return [
        (1, app.follower.follow),
        (1, app.knowledge.refresh),
        (1, app.shop.products.refresh),
        *([(5, app.models.flush)] if app.models else []),
    ]


def housekeeping(app: App) -> list[PeriodicTask]:
    tasks: list[PeriodicTask] = [
        (1, SettingsAlert(app.alerts, lambda: app.follower.problem).report),
        (1, app.background_work.log_progress),
        (2, partial(pull_back_queues, app.database)),
        (30, partial(_pull_back_waits, app)),
        (3, app.watched_files.import_orders),
        (3, app.watched_files.import_products),
        (15, app.shop.product_sync.run_if_due),
        (3, app.watched_files.notify_of_restocks),
        (5, partial(app.shop.ticket_sweeper.sweep, is_courtesy)),
        (5, MessageSearch(app.database).index_new_lines),
        (10, app.shop.refund_settler.settle_payable),
        (10, return_free_memory),
        (300, app.shop.refund_settler.settle),
        (600, app.shop.refund_rechecker.recheck_open),
        (3600, app.shop.parcels.expire),
        (3600, app.shop.identity.expire),
    ]
    if not app.database.is_sqlite:
        tasks.append((0.5, app.database.end_frozen_transactions))
    if app.models:
        tasks.append((60, partial(_write_phrasings, app)))
    tasks.append((3600, partial(_purge, app)))
    return tasks


async def _pull_back_waits(app: App) -> None:
    identity = app.config.current.identity
    lifetimes = Lifetimes(
        link_code=timedelta(minutes=identity.link_minutes),
        proof=timedelta(hours=identity.proof_hours),
        wrong_proof=timedelta(hours=identity.lockout_hours),
        session=SESSION_LASTS,
        setup_link=timedelta(hours=LINK_HOURS),
        login_attempt=timedelta(minutes=LOCKOUT_MINUTES),
    )
    await pull_back_waits(app.database, lifetimes)


async def _write_phrasings(app: App) -> None:
    if app.models and app.models.available:
        with app.background_work.step("phrasings") as progress:
            await app.knowledge.write_phrasings(phrasing_writer(app.models), progress)


async def _purge(app: App) -> None:
    if days := app.config.current.retention_days:
        await erase_older_than(app.database, timedelta(days=days))
