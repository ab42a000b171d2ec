"""What was said in each conversation."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import insert, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.messages import AgentMessage, ConversationKey, Reply
from huoji.store.conversations import find_conversation
from huoji.store.outbox import enqueue
from huoji.store.tables.messaging import conversations, transcript

Role = Literal["customer", "bot", "staff"]


@dataclass(frozen=True)
class Line:
    id: int
    role: Role
    text: str


async def say(
    connection: AsyncConnection,
    key: ConversationKey,
    reply: Reply,
    *,
    staff: str | None = None,
    once_key: str | None = None,
) -> int | None:
    """Send and record words that answer no message: a notice, or what `staff` wrote.

    Returns the line's id; None if there is no such conversation, or `once_key` was used before.
    """
    # The lock keeps line ids in order with a turn that ends at the same moment.
    if await find_conversation(connection, key, lock=True) is None:
        return None
    outbox_id = await enqueue(connection, key.channel, str(key), reply.model_dump(), once_key=once_key)
    if outbox_id is None:
        return None
    return await _record(connection, key, reply.text, staff, outbox_id)


async def record_agent(connection: AsyncConnection, said: AgentMessage) -> None:
    """Words that reached the customer without Huoji, in a conversation that it knows."""
    if await find_conversation(connection, said.key, lock=True):
        await _record(connection, said.key, said.text, said.agent, None)


async def _record(
    connection: AsyncConnection, key: ConversationKey, text: str, staff: str | None, outbox_id: int | None
) -> int:
    now = clock.now()
    line = {"conversation": str(key), "role": "staff" if staff else "bot", "author": staff}
    line_id: int = (
        await connection.execute(
            insert(transcript).returning(transcript.c.id),
            line | {"text": text, "outbox_id": outbox_id, "created_at": now},
        )
    ).scalar_one()
    await connection.execute(
        update(conversations).where(conversations.c.key == str(key)).values(last_line=line_id, updated_at=now)
    )
    return line_id


@dataclass(frozen=True)
class RateAnswer:
    """An effect: the customer found the answer to one of their messages helpful, or not."""

    key: ConversationKey
    inbox_id: int
    helpful: bool

    async def apply(self, connection: AsyncConnection) -> None:
        await connection.execute(
            update(transcript)
            .where(transcript.c.conversation == str(self.key), transcript.c.inbox_id == self.inbox_id)
            .where(transcript.c.role == "bot")
            .values(helpful=self.helpful)
        )
