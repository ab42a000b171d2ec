"""Small JSON values that every process agrees on, such as an offset or who holds a role."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from sqlalchemy import bindparam, delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.store.batching import Batched
from huoji.store.database import Database, upsert
from huoji.store.tables.messaging import shared_state

Change = Callable[[Any], Any]
EXCLUSIVE_SECONDS, RENEW_SECONDS, ASK_AGAIN_SECONDS = 15, 3, 0.5

_ONE = (shared_state.c.scope == bindparam("in_scope")) & (shared_state.c.name == bindparam("named"))
_GET = select(shared_state.c.value).where(_ONE)


class SharedValues:
    def __init__(self, database: Database, scope: str) -> None:
        self._database = database
        self._scope = scope
        self._holder = secrets.token_hex(8)
        self._change = Batched(database, partial(_change_all, scope))

    async def get(self, name: str) -> Any:
        async with self._database.read() as connection:
            return await connection.scalar(_GET, {"in_scope": self._scope, "named": name})

    async def update(self, name: str, change: Change) -> Any:
        return await self._change((name, change))

    async def lease(self, name: str, seconds: float) -> bool:
        def take(held: dict[str, Any] | None) -> dict[str, Any] | None:
            now = clock.now().timestamp()
            if held and held["holder"] != self._holder and held["until"] > now:
                # One that ends later than a new one would was taken before the clock was set back.
                latest = now + seconds + clock.TOLERANCE.total_seconds()
                return held | {"until": now + seconds} if seconds and held["until"] > latest else held
            return {"holder": self._holder, "until": now + seconds} if seconds else None

        held = await self.update(f"lease:{name}", take)
        return bool(held and held["holder"] == self._holder)


@asynccontextmanager
async def exclusively(database: Database, work: str) -> AsyncIterator[None]:
    """Waits until no other process does `work`. A frozen one may overlap, so doing it twice must be safe."""
    lease = partial(SharedValues(database, "exclusive").lease, work)

    async def renew() -> None:
        seconds = EXCLUSIVE_SECONDS
        while seconds:
            with suppress(TimeoutError):
                await asyncio.wait_for(finished.wait(), RENEW_SECONDS)
            seconds = 0 if finished.is_set() else EXCLUSIVE_SECONDS
            with suppress(Exception):  # The lease then runs out by itself.
                async with asyncio.timeout(RENEW_SECONDS):
                    await lease(seconds)

    while not await lease(EXCLUSIVE_SECONDS):  # noqa: ASYNC110
        await asyncio.sleep(ASK_AGAIN_SECONDS)
    finished = asyncio.Event()
    renewing = asyncio.create_task(renew())
    try:
        yield
    finally:
        finished.set()
        await renewing


async def compare_and_set(
    connection: AsyncConnection, scope: str, name: str, expected: Any, value: Any
) -> bool:
    """In the caller's transaction."""
    changes: list[tuple[str, Change]] = [
        (name, lambda found: found),
        (name, lambda found: value if found == expected else found),
    ]
    found, _ = await _change_all(scope, connection, changes)
    return bool(found == expected)


async def _change_all(
    scope: str, connection: AsyncConnection, changes: Sequence[tuple[str, Change]]
) -> list[Any]:
    # An upsert that changes nothing both creates the row and locks it.
    lock = (
        upsert(connection, shared_state)
        .on_conflict_do_update(index_elements=["scope", "name"], set_={"value": shared_state.c.value})
        .returning(shared_state.c.name, shared_state.c.value)
    )
    rows = [{"scope": scope, "name": name} for name in sorted({name for name, _ in changes})]
    values = {row.name: row.value for row in await connection.execute(lock, rows)}
    results = []
    for name, change in changes:
        values[name] = change(values[name])
        results.append(values[name])
    keys = {name: {"in_scope": scope, "named": name} for name in values}
    if kept := [keys[name] | {"value": value} for name, value in values.items() if value is not None]:
        await connection.execute(update(shared_state).where(_ONE), kept)
    if gone := [keys[name] for name, value in values.items() if value is None]:
        await connection.execute(delete(shared_state).where(_ONE), gone)
    return results
