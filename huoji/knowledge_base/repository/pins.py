"""The passages that the owner chose as answers to standard questions."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Self

from sqlalchemy import delete, select

from huoji.knowledge_base.entries import Entry
from huoji.knowledge_base.repository.documents import revise
from huoji.store.database import Database, upsert
from huoji.store.tables.knowledge import standard_answers


@dataclass(frozen=True)
class Pin:
    document: str | None
    """None when the owner wants no answer given."""
    label: str
    passage_key: str

    @classmethod
    def to(cls, entry: Entry) -> Self:
        return cls(entry.source.name, entry.content.labels[0], entry.content.key)

    def among(self, entries: Iterable[Entry]) -> list[Entry]:
        """The pinned passage or, once its text has been edited, those under the same heading."""
        public = [each for each in entries if each.source.name == self.document and not each.source.internal]
        same = [each for each in public if each.content.key == self.passage_key]
        return same or [each for each in public if each.content.labels[0] == self.label]


class PinRepository:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def all(self) -> dict[str, Pin]:
        async with self._database.read() as connection:
            rows = await connection.execute(select(standard_answers))
        return {row.question: Pin(row.document, row.label, row.passage_key) for row in rows}

    async def set(self, question: str, pin: Pin) -> None:
        async with self._database.write() as connection:
            await revise(connection)
            statement = upsert(connection, standard_answers).values(question=question, **asdict(pin))
            await connection.execute(
                statement.on_conflict_do_update(index_elements=["question"], set_=asdict(pin))
            )

    async def remove(self, question: str) -> None:
        async with self._database.write() as connection:
            await revise(connection)
            await connection.execute(delete(standard_answers).filter_by(question=question))
