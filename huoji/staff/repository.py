"""The SQL behind staff's notices and alerts."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, delete, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.shop.tickets.model import Ticket
from huoji.store.database import upsert
from huoji.store.tables.messaging import attachments, shared_state, transcript
from huoji.store.tables.shop import refunds, tickets

_ALERTS = "alerts"
"""The scope of their rows in the shared state."""


async def active_alerts(connection: AsyncConnection) -> dict[str, str]:
    """What staff were told, for each subject that has not recovered."""
    query = select(shared_state.c.name, shared_state.c.value).where(shared_state.c.scope == _ALERTS)
    return {row.name: row.value for row in await connection.execute(query)}


async def begin_alert(connection: AsyncConnection, subject: str, text: str) -> bool:
    """False if it was active already."""
    added = upsert(connection, shared_state).values(scope=_ALERTS, name=subject, value=text)
    return await connection.scalar(added.on_conflict_do_nothing().returning(shared_state.c.name)) is not None


async def end_alerts(connection: AsyncConnection, subjects: Collection[str]) -> bool:
    """Whether any was active."""
    ended = delete(shared_state).where(shared_state.c.scope == _ALERTS, shared_state.c.name.in_(subjects))
    return bool((await connection.scalars(ended.returning(shared_state.c.name))).all())


async def find_line(connection: AsyncConnection, line_id: int) -> Row[Any] | None:
    return (await connection.execute(select(transcript).where(transcript.c.id == line_id))).first()


async def latest_lines(
    connection: AsyncConnection, ticket: Ticket, limit: int, *, while_waiting: bool
) -> Sequence[Row[Any]]:
    """Newest first. `while_waiting` keeps those said between the ticket's opening and its claim."""
    query = select(transcript).where(transcript.c.conversation == ticket.conversation)
    if while_waiting:
        # The turn that opened the ticket is recorded just after it, and was on its first post.
        after = query.where(transcript.c.created_at >= ticket.created_at).subquery()
        query = query.where(transcript.c.created_at > select(func.min(after.c.created_at)).scalar_subquery())
        query = query.where(transcript.c.created_at <= (ticket.claimed_at or ticket.updated_at))
    return (await connection.execute(query.order_by(transcript.c.id.desc()).limit(limit))).all()


async def recent_files(connection: AsyncConnection, conversation: str, line_count: int) -> Sequence[int]:
    """The ids of the attachments of the last lines."""
    recent = select(transcript.c.id).where(transcript.c.conversation == conversation)
    recent = recent.order_by(transcript.c.id.desc()).limit(line_count)
    return await _files(connection, conversation, transcript.c.id.in_(recent))


async def files_of_lines(connection: AsyncConnection, conversation: str, ids: Sequence[int]) -> Sequence[int]:
    return await _files(connection, conversation, transcript.c.id.in_(ids))


async def fault_under_review(connection: AsyncConnection, conversation: str) -> str | None:
    """The reference of the newest refund for which the customer was asked for a photo."""
    query = select(refunds.c.reference).where(
        refunds.c.conversation == conversation,
        refunds.c.status == "awaiting_approval",
        refunds.c.reason != "change_of_mind",
    )
    reference: str | None = await connection.scalar(query.order_by(refunds.c.created_at.desc()).limit(1))
    return reference


async def ticket_in_hand(connection: AsyncConnection, conversation: str) -> str | None:
    """The reference of the claimed ticket, or else of the hand-off that waits."""
    is_claimed, is_handoff = tickets.c.status == "claimed", tickets.c.kind == "handoff"
    query = select(tickets.c.reference).where(
        tickets.c.conversation == conversation, tickets.c.status != "closed", is_claimed | is_handoff
    )
    reference: str | None = await connection.scalar(
        query.order_by(is_claimed.desc(), is_handoff.desc()).limit(1)
    )
    return reference


async def _files(connection: AsyncConnection, conversation: str, lines: ColumnElement[bool]) -> Sequence[int]:
    messages = select(transcript.c.inbox_id).where(transcript.c.conversation == conversation, lines)
    kept = select(attachments.c.id).where(
        attachments.c.conversation == conversation,
        attachments.c.inbox_id.in_(messages),
        attachments.c.content.is_not(None),
    )
    return (await connection.scalars(kept.order_by(attachments.c.id))).all()
