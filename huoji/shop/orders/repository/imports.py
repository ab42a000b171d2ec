"""Writing imported orders: staged in short batches, then published at once."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Select, delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.shop.orders.model import Order
from huoji.shop.orders.numbers import loose_keys, order_key
from huoji.store.database import Database, upsert
from huoji.store.tables.orders import (
    current_orders,
    import_mappings,
    is_published,
    is_superseded,
    order_aliases,
    order_imports,
    order_versions,
)

ABANDONED_AFTER = timedelta(hours=1)
DISCARDED_AT_ONCE = 500


class ImportRepository:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def current(self, order_keys: Sequence[str]) -> dict[str, Order]:
        query = select(current_orders).where(current_orders.c.order_key.in_(order_keys))
        async with self._database.read() as connection:
            rows = await connection.execute(query)
        return {row["order_key"]: Order.model_validate(row) for row in rows.mappings()}

    async def begin(self) -> int:
        """The new import's id."""
        await self._clear_abandoned()
        async with self._database.write() as connection:
            begin = insert(order_imports).values(state="staging", started_at=clock.now())
            import_id: int = (await connection.execute(begin.returning(order_imports.c.id))).scalar_one()
        return import_id

    async def stage(self, import_id: int, orders: Sequence[Order]) -> None:
        rows = [_row(order, import_id) for order in orders]
        aliases = [
            {"alias": alias, "order_key": row["order_key"]}
            for order, row in zip(orders, rows, strict=True)
            for alias in loose_keys(order) - {row["order_key"]}
        ]
        # In one order everywhere, so that two imports cannot deadlock.
        aliases.sort(key=lambda row: (row["alias"], row["order_key"]))
        async with self._database.write() as connection:
            began = time.monotonic()
            await connection.execute(insert(order_versions), rows)
            if aliases:
                await connection.execute(upsert(connection, order_aliases).on_conflict_do_nothing(), aliases)
        await self._give_way(began)

    async def publish(self, import_id: int, overruling: datetime | None = None) -> None:
        """It replaces even the versions that earlier imports dated after `overruling`."""
        async with self._database.write() as connection:
            result = await connection.execute(
                update(order_imports)
                .where(order_imports.c.id == import_id, order_imports.c.state == "staging")
                .values(state="published")
            )
            if not result.rowcount:
                raise TimeoutError(
                    "The import stood still for too long, and nothing of it was kept. Run it again."
                )
            if overruling:
                mine = order_versions.alias("mine")
                keys = select(mine.c.order_key).where(mine.c.import_id == import_id)
                later = order_versions.c.order_key.in_(keys), order_versions.c.known_at > overruling
                is_earlier = order_versions.c.import_id < import_id
                await connection.execute(delete(order_versions).where(*later, is_earlier, is_published))

    async def mappings(self) -> tuple[dict[str, str], dict[str, str]]:
        """The meanings that the owner has chosen for headers, and for status words."""
        async with self._database.read() as connection:
            return await mappings_in(connection)

    async def remember(self, columns: Mapping[str, str], statuses: Mapping[str, str]) -> None:
        rows = [
            {"kind": kind, "word": word, "meaning": meaning}
            for kind, chosen in (("column", columns), ("status", statuses))
            for word, meaning in sorted(chosen.items())
        ]
        if rows:
            async with self._database.write() as connection:
                statement = upsert(connection, import_mappings)
                changes = {"meaning": statement.excluded.meaning}
                await connection.execute(
                    statement.on_conflict_do_update(index_elements=["kind", "word"], set_=changes), rows
                )

    async def discard_superseded(self, order_keys: Sequence[str]) -> None:
        these = order_versions.c.order_key.in_(order_keys)
        await self._discard(select(order_versions.c.id).where(these, is_published, is_superseded))

    async def _clear_abandoned(self) -> None:
        """Removes what a crashed import had staged."""
        too_old = order_imports.c.started_at < clock.now() - ABANDONED_AFTER
        async with self._database.write() as connection:
            stuck = update(order_imports).where(order_imports.c.state == "staging", too_old)
            await connection.execute(stuck.values(state="abandoned"))
        abandoned = select(order_imports.c.id).where(order_imports.c.state == "abandoned")
        staged = select(order_versions.c.id).where(order_versions.c.import_id.in_(abandoned))
        while await self._discard(staged.limit(DISCARDED_AT_ONCE)):
            pass

    async def _discard(self, version_ids: Select[Any]) -> bool:
        async with self._database.read() as connection:
            ids = (await connection.scalars(version_ids)).all()
        if not ids:
            return False
        # Skipping what another import is deleting too keeps the two from deadlocking.
        free = (
            select(order_versions.c.id).where(order_versions.c.id.in_(ids)).with_for_update(skip_locked=True)
        )
        async with self._database.write() as connection:
            began = time.monotonic()
            await connection.execute(delete(order_versions).where(order_versions.c.id.in_(free)))
        await self._give_way(began)
        return True

    async def _give_way(self, began: float) -> None:
        """Another process only polls for SQLite's lock, so it must find it free most of the time."""
        if self._database.is_sqlite:
            await asyncio.sleep(min(time.monotonic() - began, 0.1))


async def mappings_in(connection: AsyncConnection) -> tuple[dict[str, str], dict[str, str]]:
    found: dict[str, dict[str, str]] = {"column": {}, "status": {}}
    for kind, word, meaning in await connection.execute(select(import_mappings)):
        found[kind][word] = meaning
    return found["column"], found["status"]


def _row(order: Order, import_id: int) -> dict[str, Any]:
    return order.model_dump() | {
        "import_id": import_id,
        "order_key": order_key(order.order_id),
        "product": "; ".join(item.title for item in order.items),
        "courier": "; ".join(dict.fromkeys(parcel.courier for parcel in order.parcels if parcel.courier)),
        "tracking_number": "; ".join(filter(None, (parcel.tracking_number for parcel in order.parcels))),
    }
