"""Everything that must leave Huoji: replies, notices, webhooks and calls to the shop's system."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.store.database import upsert
from huoji.store.tables.messaging import outbox


async def enqueue(
    connection: AsyncConnection,
    destination: str,
    lane: str,
    payload: Mapping[str, Any],
    *,
    once_key: str | None = None,
    answers: int | None = None,
    not_before: datetime | None = None,
) -> int | None:
    """Rows of one lane leave in order. Returns the row's id, or None if `once_key` was used before."""
    now = clock.now()
    statement = upsert(connection, outbox).on_conflict_do_nothing().returning(outbox.c.id)
    row = {"destination": destination, "lane": lane, "payload": payload, "once_key": once_key}
    row |= {"answers": answers, "status": "pending", "not_before": not_before or now, "created_at": now}
    return (await connection.execute(statement, row)).scalar()
