"""A conversation's transcript lines, and the summary that covers the older ones."""

from sqlalchemy import bindparam, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.store.conversations import Conversation
from huoji.store.tables.messaging import conversations, transcript
from huoji.store.transcript import Line

_UNSUMMARISED = select(transcript.c.id, transcript.c.role, transcript.c.text).where(
    transcript.c.conversation == bindparam("key"), transcript.c.id > bindparam("after")
)
_OLDEST = _UNSUMMARISED.order_by(transcript.c.id).limit(bindparam("most"))
_NEWEST = _UNSUMMARISED.order_by(transcript.c.id.desc()).limit(bindparam("most"))


async def unsummarised_lines(
    connection: AsyncConnection, conversation: Conversation, most: int, *, newest: bool
) -> list[Line]:
    """The oldest or the newest of the lines after the summary, in the order in which they were said."""
    wanted = {"key": str(conversation.key), "after": conversation.summary_through, "most": most}
    lines = [Line(*row) for row in await connection.execute(_NEWEST if newest else _OLDEST, wanted)]
    return lines[::-1] if newest else lines


async def line_exists(connection: AsyncConnection, line_id: int) -> bool:
    return await connection.scalar(select(transcript.c.id).where(transcript.c.id == line_id)) is not None


async def save_summary(connection: AsyncConnection, read: Conversation, summary: str, through: int) -> bool:
    """False if another summary, a reset or an erasure has come since the conversation was `read`."""
    saved = await connection.execute(
        update(conversations)
        .where(conversations.c.key == str(read.key), conversations.c.summary_through == read.summary_through)
        .values(summary=summary, summary_through=through)
    )
    return bool(saved.rowcount)
