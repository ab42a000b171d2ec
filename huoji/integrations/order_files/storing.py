"""Compares a file's orders with the stored ones, and brings them into the database."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from huoji import clock
from huoji.integrations.order_files.export import Caveat
from huoji.integrations.order_files.merging import has_left_since, has_other_customer, merged, moves_back
from huoji.shop.orders.model import Order
from huoji.shop.orders.numbers import order_key
from huoji.shop.orders.repository.imports import ImportRepository
from huoji.store.database import Database

BATCH_SIZE = 500

Progress = Callable[[int, int], None]
"""Told how many orders are done, and how many there are."""


@dataclass
class ImportCounts:
    new: int = 0
    updated: int = 0
    """Stored already, and now known as of this file."""
    changed: int = 0
    """Those of the updated that differ from what was stored."""
    outdated: int = 0
    """Left as they were, because a later export or a later status is already in."""
    overruled: int = field(default=0, compare=False)
    """Those of the updated that were stored with a later time, which is overruled."""
    other_customer: list[str] = field(default_factory=list)
    other_currency: list[str] = field(default_factory=list)

    @property
    def caveats(self) -> list[Caveat]:
        found = Caveat("other_customer", self.other_customer), Caveat("other_currency", self.other_currency)
        return [caveat for caveat in found if caveat.names]


async def preview_orders(
    database: Database, orders: Sequence[Order], known_at: datetime, *, force: bool = False
) -> ImportCounts:
    """What `import_orders` would do."""
    counts = ImportCounts()
    async for _ in _batches(ImportRepository(database), orders, min(known_at, clock.now()), force, counts):
        pass
    return counts


async def import_orders(
    database: Database,
    orders: Sequence[Order],
    known_at: datetime,
    progress: Progress | None = None,
    *,
    force: bool = False,
) -> ImportCounts:
    """`known_at` is when the export was made. Until the last step, nobody sees any of it.

    Without `force` no status moves back, and an older file counts only for goods that have left since.
    """
    known_at = min(known_at, clock.now())
    repository, counts = ImportRepository(database), ImportCounts()
    import_id = await repository.begin()
    staged_keys: list[list[str]] = []
    async for batch in _batches(repository, orders, known_at, force, counts):
        if batch:
            await repository.stage(import_id, batch)
            staged_keys.append([order_key(order.order_id) for order in batch])
        if progress:
            progress(counts.new + counts.updated + counts.outdated, len(orders))

    await repository.publish(import_id, overruling=known_at if counts.overruled else None)
    for keys in staged_keys:
        await repository.discard_superseded(keys)
    return counts


async def _batches(
    repository: ImportRepository,
    orders: Sequence[Order],
    known_at: datetime,
    force: bool,
    counts: ImportCounts,
) -> AsyncIterator[list[Order]]:
    """The orders as they are to be stored, counted on the way."""

    def compare(batch: dict[str, Order], stored: dict[str, Order]) -> list[Order]:
        outcomes = (_outcome(order, stored.get(key), known_at, force, counts) for key, order in batch.items())
        return [order for order in outcomes if order]

    for start in range(0, len(orders), BATCH_SIZE):
        batch = {order_key(order.order_id): order for order in orders[start : start + BATCH_SIZE]}
        yield await asyncio.to_thread(compare, batch, await repository.current(list(batch)))


def _outcome(
    new: Order, stored: Order | None, known_at: datetime, force: bool, counts: ImportCounts
) -> Order | None:
    if stored is None:
        counts.new += 1
        return new.model_copy(update={"known_at": known_at})
    is_older = not force and clock.precedes(known_at, stored.known_at)
    if (is_older and not has_left_since(new, stored)) or (not force and moves_back(new, stored)):
        counts.outdated += 1
        return None
    counts.updated += 1
    counts.overruled += not is_older and known_at < (stored.known_at or known_at)
    order = merged(new, stored).model_copy(update={"known_at": stored.known_at if is_older else known_at})
    differing = (name for name, value in order if value != getattr(stored, name) and name != "known_at")
    counts.changed += any(name != "items" or set(order.items) != set(stored.items) for name in differing)
    if has_other_customer(new, stored):
        counts.other_customer.append(order.order_id)
    if order.currency != stored.currency:
        counts.other_currency.append(order.order_id)
    return order
