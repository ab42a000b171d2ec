"""Replies that staff keep for reuse."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, delete, insert, select, update

from huoji.store.database import Database
from huoji.store.tables.staff import saved_replies


class SavedReplies:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def listing(self) -> Sequence[Row[Any]]:
        async with self._database.read() as connection:
            return (await connection.execute(select(saved_replies).order_by(saved_replies.c.title))).all()

    async def add(self, title: str, text: str) -> None:
        async with self._database.write() as connection:
            await connection.execute(insert(saved_replies).values(title=title, text=text))

    async def change(self, reply_id: int, title: str, text: str) -> bool:
        """Whether there is such a reply."""
        change = update(saved_replies).where(saved_replies.c.id == reply_id).values(title=title, text=text)
        async with self._database.write() as connection:
            return bool((await connection.execute(change)).rowcount)

    async def delete(self, reply_id: int) -> None:
        async with self._database.write() as connection:
            await connection.execute(delete(saved_replies).where(saved_replies.c.id == reply_id))
