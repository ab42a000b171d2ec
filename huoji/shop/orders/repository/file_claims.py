"""Which files of a watched folder have been imported, so that each is taken once, by one process."""

from collections.abc import Iterable
from datetime import timedelta

from sqlalchemy import select, update

from huoji import clock
from huoji.store.database import Database, upsert
from huoji.store.tables.orders import order_files

CLAIM_LASTS = timedelta(minutes=10)


class FileClaims:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def finished(self, fingerprints: Iterable[str]) -> set[str]:
        query = select(order_files.c.fingerprint).where(
            order_files.c.fingerprint.in_(list(fingerprints)), order_files.c.finished_at.is_not(None)
        )
        async with self._database.read() as connection:
            return set(await connection.scalars(query))

    async def claim(self, fingerprint: str) -> bool:
        """A claim that its process never finished passes to the next one."""
        now = clock.now()
        lapsed = order_files.c.finished_at.is_(None) & (order_files.c.claimed_at < now - CLAIM_LASTS)
        async with self._database.write() as connection:
            claim = (
                upsert(connection, order_files)
                .values(fingerprint=fingerprint, claimed_at=now)
                .on_conflict_do_update(
                    index_elements=[order_files.c.fingerprint], set_={"claimed_at": now}, where=lapsed
                )
            )
            return await connection.scalar(claim.returning(order_files.c.fingerprint)) is not None

    async def finish(self, fingerprint: str) -> None:
        async with self._database.write() as connection:
            this_file = order_files.c.fingerprint == fingerprint
            await connection.execute(update(order_files).where(this_file).values(finished_at=clock.now()))
