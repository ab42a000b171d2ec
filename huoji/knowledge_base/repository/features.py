"""The cache of what was computed from each passage."""

from collections.abc import Mapping, Sequence

from sqlalchemy import select

from huoji import clock
from huoji.store.database import Database, upsert
from huoji.store.tables.knowledge import passage_features

BATCH = 500


class FeatureRepository:
    """Values are kept by passage key and by `maker`, which names the encoder or vocabulary that made them."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, maker: str, keys: Sequence[str]) -> dict[str, bytes]:
        table = passage_features
        found: dict[str, bytes] = {}
        for start in range(0, len(keys), BATCH):
            query = select(table.c.key, table.c.value).where(
                table.c.maker == maker, table.c.key.in_(keys[start : start + BATCH])
            )
            async with self._database.read() as connection:
                found.update((key, value) for key, value in await connection.execute(query))
        return found

    async def add(self, maker: str, values: Mapping[str, bytes]) -> None:
        # In key order, so that two processes writing the same rows cannot deadlock.
        rows = [
            {"key": key, "maker": maker, "made_at": clock.now(), "value": values[key]}
            for key in sorted(values)
        ]
        async with self._database.write() as connection:
            await connection.execute(upsert(connection, passage_features).on_conflict_do_nothing(), rows)
