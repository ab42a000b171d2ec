"""Counts and failures in the inbox and the outbox, for metrics, alerts and `huoji doctor`."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, exists, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.store.outbox import UNSENT
from huoji.store.tables.messaging import inbox, outbox


async def ping(connection: AsyncConnection) -> None:
    await connection.execute(select(1))


async def waiting_messages(connection: AsyncConnection) -> tuple[int, datetime | None]:
    """How many wait for their turn, and when the oldest arrived."""
    query = select(func.count(), func.min(inbox.c.received_at)).where(inbox.c.status == "waiting")
    count, oldest = (await connection.execute(query)).one()
    return count, oldest


async def unsent_rows(connection: AsyncConnection) -> Sequence[Row[Any, Any, int]]:
    """A destination, a status and a count."""
    kinds = outbox.c.destination, outbox.c.status
    query = select(*kinds, func.count()).where(outbox.c.status.in_((*UNSENT, "failed"))).group_by(*kinds)
    return (await connection.execute(query)).all()


async def count_waiting(connection: AsyncConnection, before: datetime) -> int:
    return await _count(connection, inbox.c.status == "waiting", inbox.c.received_at < before)


async def count_set_aside(connection: AsyncConnection, since: datetime) -> int:
    return await _count(connection, inbox.c.status == "set_aside", inbox.c.received_at > since)


async def count_failed(connection: AsyncConnection, since: datetime) -> int:
    return await _count(connection, outbox.c.status == "failed", outbox.c.created_at > since)


async def failing_destinations(connection: AsyncConnection, attempts: int) -> dict[str, str]:
    """The problem of each destination that has a row which failed so often and is still being tried."""
    query = (
        select(outbox.c.destination, func.max(outbox.c.problem))
        .where(outbox.c.status.in_(("pending", "sending")), outbox.c.attempts >= attempts)
        .group_by(outbox.c.destination)
    )
    return {destination: problem or "" for destination, problem in await connection.execute(query)}


async def last_refusal(connection: AsyncConnection, destination: str) -> str | None:
    """The problem of the last row that was given up, unless a later one got through."""
    later = outbox.alias("later")
    last = select(func.max(outbox.c.id)).where(
        outbox.c.status == "failed", outbox.c.destination == destination
    )
    got_through = (later.c.id > outbox.c.id, later.c.destination == destination, later.c.status == "sent")
    query = select(func.coalesce(outbox.c.problem, "")).where(
        outbox.c.id == last.correlate(None).scalar_subquery(), ~exists().where(*got_through)
    )
    problem: str | None = await connection.scalar(query)
    return problem


async def _count(connection: AsyncConnection, *conditions: ColumnElement[bool]) -> int:
    return await connection.scalar(select(func.count()).where(*conditions)) or 0
