"""Brings checked orders into the record: staged in short batches, then published at once."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Executable, RowMapping, Select, delete, insert, select, update

from huoji import clock
from huoji.shop.orders.model import Order
from huoji.shop.orders.numbers import order_key
from huoji.store.database import Database
from huoji.store.tables.orders import (
    current_orders,
    is_published,
    is_superseded,
    order_imports,
    order_versions,
)

BATCH_SIZE = 500
ABANDONED_AFTER = timedelta(hours=1)
_STAGES = {"pending": 0, "shipped": 1, "delivered": 2, "cancelled": 3, "refunded": 4}

Progress = Callable[[int, int], None]
"""Told how many orders are done, and how many there are."""


@dataclass(frozen=True)
class ImportCounts:
    new: int = 0
    updated: int = 0
    outdated: int = 0
    """Left as they were, because a later export or a later status is already in."""


async def import_orders(
    database: Database,
    orders: Sequence[Order],
    known_at: datetime,
    progress: Progress | None = None,
    *,
    force: bool = False,
) -> ImportCounts:
    """`known_at` is when the export was made. Until the last step, nobody sees any of it.

    A fresh copy of an old export looks new, so a status moves back only with `force`.
    """
    known_at = min(known_at, clock.now())
    await _clear_abandoned(database)
    async with database.write() as connection:
        begin = insert(order_imports).values(state="staging", started_at=clock.now())
        import_id = (await connection.execute(begin.returning(order_imports.c.id))).scalar_one()

    counts: Counter[str] = Counter()
    staged_keys: list[list[str]] = []
    for start in range(0, len(orders), BATCH_SIZE):
        rows = [_row(order, import_id, known_at) for order in orders[start : start + BATCH_SIZE]]
        stored = await _stored(database, [row["order_key"] for row in rows])
        verdicts = [_verdict(row, stored.get(row["order_key"]), force) for row in rows]
        counts.update(verdicts)
        if fresh := [row for row, verdict in zip(rows, verdicts, strict=True) if verdict != "outdated"]:
            await _write_briefly(database, insert(order_versions), fresh)
            staged_keys.append([row["order_key"] for row in fresh])
        if progress:
            progress(start + len(rows), len(orders))

    await _publish(database, import_id)
    for keys in staged_keys:
        old = select(order_versions.c.id).where(
            order_versions.c.order_key.in_(keys), is_published, is_superseded
        )
        await _discard(database, old)
    return ImportCounts(**counts)


def _row(order: Order, import_id: int, known_at: datetime) -> dict[str, Any]:
    return order.model_dump() | {
        "import_id": import_id,
        "order_key": order_key(order.order_id),
        "known_at": known_at,
        "product": "; ".join(item.name for item in order.items),
        "courier": "; ".join(dict.fromkeys(parcel.courier for parcel in order.parcels if parcel.courier)),
        "tracking_number": "; ".join(filter(None, (parcel.tracking_number for parcel in order.parcels))),
    }


async def _stored(database: Database, keys: list[str]) -> dict[str, RowMapping]:
    query = select(current_orders.c.order_key, current_orders.c.known_at, current_orders.c.status)
    async with database.read() as connection:
        rows = await connection.execute(query.where(current_orders.c.order_key.in_(keys)))
    return {row["order_key"]: row for row in rows.mappings()}


def _verdict(row: dict[str, Any], stored: RowMapping | None, force: bool) -> str:
    if stored is None:
        return "new"
    moves_back = _STAGES[row["status"]] < _STAGES[stored["status"]]
    return "outdated" if row["known_at"] < stored["known_at"] or (moves_back and not force) else "updated"


async def _publish(database: Database, import_id: int) -> None:
    async with database.write() as connection:
        result = await connection.execute(
            update(order_imports)
            .where(order_imports.c.id == import_id, order_imports.c.state == "staging")
            .values(state="published")
        )
    if not result.rowcount:
        raise TimeoutError("The import stood still for too long, and nothing of it was kept. Run it again.")


async def _clear_abandoned(database: Database) -> None:
    """Removes what a crashed import had staged."""
    async with database.write() as connection:
        await connection.execute(
            update(order_imports)
            .where(
                order_imports.c.state == "staging", order_imports.c.started_at < clock.now() - ABANDONED_AFTER
            )
            .values(state="abandoned")
        )
    abandoned = select(order_imports.c.id).where(order_imports.c.state == "abandoned")
    staged = select(order_versions.c.id).where(order_versions.c.import_id.in_(abandoned)).limit(BATCH_SIZE)
    while await _discard(database, staged):
        pass


async def _discard(database: Database, version_ids: Select[Any]) -> bool:
    async with database.read() as connection:
        ids = (await connection.scalars(version_ids)).all()
    if ids:
        # Skipping what another import is deleting too keeps the two from deadlocking.
        free = (
            select(order_versions.c.id).where(order_versions.c.id.in_(ids)).with_for_update(skip_locked=True)
        )
        await _write_briefly(database, delete(order_versions).where(order_versions.c.id.in_(free)))
    return bool(ids)


async def _write_briefly(
    database: Database, statement: Executable, rows: list[dict[str, Any]] | None = None
) -> None:
    async with database.write() as connection:
        began = time.monotonic()
        await connection.execute(statement, rows)
    if database.is_sqlite:
        # Another process only polls for SQLite's lock, so it must find it free most of the time.
        await asyncio.sleep(min(time.monotonic() - began, 0.1))
