"""Stored questions that went unanswered or got a thumbs-down."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from datetime import datetime

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.messages import ConversationKey
from huoji.store.database import Database
from huoji.store.tables.knowledge import open_questions


@dataclass(frozen=True)
class OpenQuestion:
    id: int
    text: str
    reason: str
    asked_at: datetime


async def add_question(connection: AsyncConnection, conversation: str, text: str, reason: str) -> None:
    row = {"conversation": conversation, "text": text, "reason": reason, "asked_at": clock.now()}
    await connection.execute(open_questions.insert(), row)


async def forget_questions(
    connection: AsyncConnection, conversations: Collection[ConversationKey | str]
) -> None:
    keys = [str(key) for key in conversations]
    await connection.execute(delete(open_questions).where(open_questions.c.conversation.in_(keys)))


async def expire_questions(connection: AsyncConnection, before: datetime) -> None:
    await connection.execute(delete(open_questions).where(open_questions.c.asked_at < before))


class QuestionRepository:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def latest(self, limit: int) -> list[OpenQuestion]:
        columns = (open_questions.c[field.name] for field in fields(OpenQuestion))
        query = select(*columns).order_by(open_questions.c.id.desc()).limit(limit)
        async with self._database.read() as connection:
            return [OpenQuestion(*row) for row in await connection.execute(query)]

    async def delete(self, ids: Collection[int], texts: Collection[str] | None = None) -> None:
        worded = [] if texts is None else [open_questions.c.text.in_(texts)]
        async with self._database.write() as connection:
            await connection.execute(delete(open_questions).where(open_questions.c.id.in_(ids), *worded))
