"""One row a thread: who is talking, and what the bot remembers of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from sqlalchemy import Row, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.messages import ConversationKey
from huoji.store.tables.messaging import conversations


@dataclass(frozen=True)
class Conversation:
    key: ConversationKey
    sender: str | None = None
    sender_name: str = ""
    customer_id: str | None = None
    state: Mapping[str, Any] = field(default_factory=dict)
    summary: str = ""
    summary_through: int = 0
    last_line: int = 0
    taken_by: str | None = None

    @classmethod
    def of(cls, row: Row[Any]) -> Self:
        return cls(
            key=ConversationKey.parse(row.key),
            sender=row.sender,
            sender_name=row.sender_name,
            customer_id=row.customer_id,
            state=row.state,
            summary=row.summary,
            summary_through=row.summary_through,
            last_line=row.last_line,
            taken_by=row.taken_by,
        )


async def find_conversation(
    connection: AsyncConnection, key: ConversationKey | str, *, lock: bool = False
) -> Conversation | None:
    statement = select(conversations).where(conversations.c.key == str(key))
    row = (await connection.execute(statement.with_for_update() if lock else statement)).first()
    return Conversation.of(row) if row else None
