"""The SQL behind a chat page."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Row, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.messages import ConversationKey
from huoji.store.tables.messaging import attachments, conversations, inbox, outbox, transcript


async def unanswered(connection: AsyncConnection, key: ConversationKey) -> Sequence[Row[Any]]:
    query = select(inbox).where(inbox.c.conversation == str(key), inbox.c.status == "waiting")
    return (await connection.execute(query.order_by(inbox.c.id))).all()


async def last_lines(connection: AsyncConnection, keys: Collection[str]) -> dict[str, int]:
    """The id of each conversation's last line."""
    query = select(conversations.c.key, conversations.c.last_line).where(conversations.c.key.in_(keys))
    return {row.key: row.last_line for row in await connection.execute(query)}


async def newest_lines(connection: AsyncConnection, key: ConversationKey, limit: int) -> Sequence[Row[Any]]:
    """Newest first, each with its reply's `payload` and the id of its `photo`."""
    line = transcript.c
    photo = select(attachments.c.id).where(
        attachments.c.conversation == line.conversation,
        attachments.c.inbox_id == line.inbox_id,
        attachments.c.content.is_not(None),
    )
    query = (
        select(line.id, line.role, line.text, line.inbox_id, line.created_at, outbox.c.payload)
        .add_columns(photo.limit(1).scalar_subquery().label("photo"))
        .outerjoin_from(transcript, outbox, outbox.c.id == line.outbox_id)
        .where(line.conversation == str(key))
        .order_by(line.id.desc())
        .limit(limit)
    )
    return (await connection.execute(query)).all()
