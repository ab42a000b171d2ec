"""Brings back the stored times that a clock which was set back has left in the future.

A time is touched only if it lies further ahead than anything would have written it, so this is safe to
repeat, in any number of processes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import structlog
from sqlalchemy import Column, ColumnElement, and_, exists, or_, select, update

from huoji import clock
from huoji.store.database import Database
from huoji.store.outbox import LONGEST_PAUSE
from huoji.store.tables.messaging import conversations, inbox, outbox
from huoji.store.tables.orders import order_files, parcel_scans
from huoji.store.tables.shop import link_codes, proven_orders, tickets, wrong_proofs
from huoji.store.tables.staff import login_attempts, setup_links, staff_sessions

LONGEST_HOLD = timedelta(minutes=1)
"""No lease, pause between turns or wait for a response is longer."""
GRACE = timedelta(seconds=4)
"""For a lease's holder to renew it."""

log = structlog.get_logger()


@dataclass(frozen=True)
class Lifetimes:
    """How long each thing lasts from when it is made."""

    link_code: timedelta
    proof: timedelta
    wrong_proof: timedelta
    session: timedelta
    setup_link: timedelta
    login_attempt: timedelta


class _Repair(NamedTuple):
    rows: ColumnElement[bool]
    values: dict[Column[Any], datetime]


async def pull_back_queues(database: Database) -> None:
    await _repair(database, _of_queues)


async def pull_back_waits(database: Database, lifetimes: Lifetimes) -> None:
    """Expiries, and the times from which a wait is counted."""
    await _repair(database, lambda now: [*_of_expiries(now, lifetimes), *_of_starts(now)])


def _of_queues(now: datetime) -> list[_Repair]:
    horizon, row = now + clock.TOLERANCE, outbox.c
    has_messages = conversations.c.key.in_(select(inbox.c.conversation).where(inbox.c.status == "waiting"))
    is_queued = row.status.in_(("pending", "sending"))
    is_not_pausing = or_(row.status == "sending", row.sent_at.is_(None))
    is_too_late = or_(
        row.not_before > horizon + LONGEST_PAUSE, is_not_pausing & (row.not_before > horizon + LONGEST_HOLD)
    )
    return [
        _Repair(
            has_messages & (conversations.c.lease_until > horizon + LONGEST_HOLD),
            {conversations.c.lease_until: now + GRACE},
        ),
        _Repair(is_queued & (row.sent_at > horizon), {row.sent_at: now, row.not_before: now + GRACE}),
        _Repair(is_queued & is_too_late, {row.not_before: now + GRACE}),
    ]


def _of_expiries(now: datetime, lifetimes: Lifetimes) -> list[_Repair]:
    lasting = {
        link_codes: lifetimes.link_code,
        proven_orders: lifetimes.proof,
        wrong_proofs: lifetimes.wrong_proof,
        staff_sessions: lifetimes.session,
        setup_links: lifetimes.setup_link,
        login_attempts: lifetimes.login_attempt,
    }
    return [_at_latest(table.c.expires_at, now + lifetime) for table, lifetime in lasting.items()]


def _of_starts(now: datetime) -> list[_Repair]:
    is_open = tickets.c.status.in_(("waiting", "claimed"))
    return [
        _at_latest(tickets.c.waiting_since, now, is_open),
        _at_latest(tickets.c.updated_at, now, is_open),
        _at_latest(order_files.c.claimed_at, now, order_files.c.finished_at.is_(None)),
        _at_latest(parcel_scans.c.asked_at, now),
    ]


def _at_latest(column: Column[Any], latest: datetime, *among: ColumnElement[bool]) -> _Repair:
    return _Repair(and_(column > latest + clock.TOLERANCE, *among), {column: latest})


async def _repair(database: Database, repairs: Callable[[datetime], Sequence[_Repair]]) -> None:
    async with database.read() as connection:
        needed = or_(*(exists().where(each.rows) for each in repairs(clock.now())))
        if not await connection.scalar(select(needed)):
            return
    count = 0
    async with database.write() as connection:
        for rows, values in repairs(clock.now()):
            table = next(iter(values)).table
            count += (await connection.execute(update(table).where(rows).values(values))).rowcount
    if count:
        log.warning("Stored times lay too far ahead and were brought back. Is the clock right?", rows=count)
