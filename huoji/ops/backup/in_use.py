"""Whether a `huoji serve` is at work on a database, on this machine or another."""

import asyncio

from huoji import clock
from huoji.staff.health_monitor import WATCH_LEASE, WATCH_LEASE_SECONDS
from huoji.store.database import Database
from huoji.store.shared_values import SharedValues

RENEWED_WITHIN_SECONDS = 35
"""The pause between two rounds of the watch, and a round's longest."""
LOOK_SECONDS = 0.5


async def is_served(database: Database) -> bool:
    """A server that has just stopped leaves its lease behind, so this waits to see it renewed."""
    notes, name = SharedValues(database, "staff"), f"lease:{WATCH_LEASE}"
    if (lease := await notes.get(name)) is None:
        return False
    age = max(clock.now().timestamp() - (lease["until"] - WATCH_LEASE_SECONDS), 0)
    for _ in range(int((RENEWED_WITHIN_SECONDS - age) / LOOK_SECONDS)):
        await asyncio.sleep(LOOK_SECONDS)
        if await notes.get(name) != lease:
            return True
    return False
