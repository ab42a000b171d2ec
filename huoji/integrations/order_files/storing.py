"""Brings checked orders into the database."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from huoji import clock
from huoji.shop.orders.model import Order
from huoji.shop.orders.numbers import order_key
from huoji.shop.orders.repository.imports import ImportRepository
from huoji.store.database import Database

BATCH_SIZE = 500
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
    repository = ImportRepository(database)
    import_id = await repository.begin()
    counts: Counter[str] = Counter()
    staged_keys: list[list[str]] = []
    for start in range(0, len(orders), BATCH_SIZE):
        batch = {order_key(order.order_id): order for order in orders[start : start + BATCH_SIZE]}
        stored = await repository.current(list(batch))
        verdicts = {key: _verdict(order, known_at, stored.get(key), force) for key, order in batch.items()}
        counts.update(verdicts.values())
        if fresh := [key for key, verdict in verdicts.items() if verdict != "outdated"]:
            await repository.stage(
                import_id, [batch[key].model_copy(update={"known_at": known_at}) for key in fresh]
            )
            staged_keys.append(fresh)
        if progress:
            progress(start + len(batch), len(orders))

    await repository.publish(import_id)
    for keys in staged_keys:
        await repository.discard_superseded(keys)
    return ImportCounts(**counts)


def _verdict(order: Order, known_at: datetime, stored: Order | None, force: bool) -> str:
    if stored is None:
        return "new"
    moves_back = _STAGES[order.status] < _STAGES[stored.status]
    return "outdated" if known_at < (stored.known_at or known_at) or (moves_back and not force) else "updated"
