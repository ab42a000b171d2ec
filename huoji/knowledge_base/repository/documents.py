"""Stored documents. A new edition is written in short batches, and then takes effect at once."""

import asyncio
import uuid
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import asdict, fields
from datetime import timedelta
from typing import Any

from sqlalchemy import delete, exists, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.knowledge_base.documents import StoredDocument
from huoji.knowledge_base.entries import Content
from huoji.store.database import Database, upsert
from huoji.store.shared_values import exclusively
from huoji.store.tables.knowledge import documents, knowledge_state, passage_features, passages

BATCH = 200
ABANDONED_AFTER = timedelta(days=1)


class DocumentRepository:
    def __init__(self, database: Database) -> None:
        self._database = database

    def exclusively(self, work: str) -> AbstractAsyncContextManager[None]:
        """For slow work whose result every process shares. Look again, inside, at what is left to do."""
        return exclusively(self._database, f"knowledge {work}")

    async def state(self) -> tuple[str, str]:
        """This database's identity and revision; empty before the first document."""
        async with self._database.read() as connection:
            row = (await connection.execute(select(knowledge_state))).first()
        return (row.identity, row.revision) if row else ("", "")

    async def by_name(self, only: str | None = None) -> dict[str, StoredDocument]:
        """With the rows of those that were deleted in the console, whose digest is None."""
        query = select(*(documents.c[field.name] for field in fields(StoredDocument)))
        if only is not None:
            query = query.where(documents.c.name == only)
        async with self._database.read() as connection:
            return {row.name: StoredDocument(*row) for row in await connection.execute(query)}

    async def data(self, name: str) -> bytes | None:
        query = select(documents.c.data).where(documents.c.name == name, documents.c.digest.is_not(None))
        async with self._database.read() as connection:
            data: bytes | None = await connection.scalar(query)
        return data

    async def contents(self, editions: Sequence[str]) -> dict[str, list[Content]]:
        found: dict[str, list[Content]] = {edition: [] for edition in editions}
        for start in range(0, len(editions), BATCH):
            query = (
                select(passages.c.edition, passages.c.content)
                .where(passages.c.edition.in_(editions[start : start + BATCH]))
                .order_by(passages.c.edition, passages.c.position)
            )
            async with self._database.read() as connection:
                rows = await connection.execute(query)
            for batch in rows.partitions(BATCH):
                for edition, content in batch:
                    found[edition].append(Content(**{name: _frozen(content[name]) for name in content}))
                await asyncio.sleep(0)
        return found

    async def publish(
        self, name: str, contents: Sequence[Content], *, replacing: StoredDocument | None, **columns: Any
    ) -> bool:
        """False, with nothing changed, if the document is no longer as `replacing` found it."""
        edition = await self._stage(contents)
        columns = {"updated_at": clock.now(), **columns, "edition": edition, "passage_count": len(contents)}
        async with self._database.write() as connection:
            await revise(connection)
            if replacing:
                statement = update(documents).filter_by(name=name, edition=replacing.edition).values(columns)
                done = (await connection.execute(statement)).rowcount
            else:
                insertion = upsert(connection, documents).values(name=name, **columns)
                done = (await connection.execute(insertion.on_conflict_do_nothing())).rowcount
            if unused := (replacing and replacing.edition) if done else edition:
                await connection.execute(delete(passages).filter_by(edition=unused))
        return bool(done)

    async def remove(self, document: StoredDocument) -> bool:
        async with self._database.write() as connection:
            await revise(connection)
            statement = delete(documents).filter_by(name=document.name, edition=document.edition)
            done = (await connection.execute(statement)).rowcount
            await connection.execute(delete(passages).filter_by(edition=document.edition))
        return bool(done)

    async def note_folder(self, name: str, folder_digest: str | None) -> None:
        async with self._database.write() as connection:
            await connection.execute(
                update(documents).filter_by(name=name).values(folder_digest=folder_digest)
            )

    async def tidy(self) -> None:
        """Drop what an interrupted sync staged, and the features of passages that are gone."""
        long_ago = clock.now() - ABANDONED_AFTER
        unpublished = passages.c.edition.not_in(select(documents.c.edition))
        unused = ~exists().where(passages.c.key == passage_features.c.key)
        async with self._database.write() as connection:
            await connection.execute(delete(passages).where(unpublished, passages.c.staged_at < long_ago))
            await connection.execute(
                delete(passage_features).where(unused, passage_features.c.made_at < long_ago)
            )

    async def _stage(self, contents: Sequence[Content]) -> str:
        edition, now = uuid.uuid4().hex, clock.now()
        for start in range(0, len(contents), BATCH):
            rows = [
                {
                    "edition": edition,
                    "position": n,
                    "key": each.key,
                    "staged_at": now,
                    "content": asdict(each),
                }
                for n, each in enumerate(contents[start : start + BATCH], start)
            ]
            async with self._database.write() as connection:
                await connection.execute(passages.insert(), rows)
        return edition


async def revise(connection: AsyncConnection) -> None:
    """Tell every process to look again. The row's lock also makes changes to documents take turns."""
    fresh = uuid.uuid4().hex
    statement = upsert(connection, knowledge_state).values(id=1, identity=fresh, revision=fresh)
    await connection.execute(statement.on_conflict_do_update(index_elements=["id"], set_={"revision": fresh}))


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value
