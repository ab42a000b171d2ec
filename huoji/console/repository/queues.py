"""The lists beside a conversation: tickets by state, and every chat."""

from collections.abc import Sequence
from typing import Any, Literal

from sqlalchemy import ColumnElement, Row, Select, case, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.shop.options import PRIORITIES
from huoji.store.tables.messaging import conversations, transcript
from huoji.store.tables.shop import tickets

View = Literal["open", "mine", "closed", "chats"]
VIEWS: tuple[View, ...] = ("open", "mine", "closed", "chats")

_CHAT = (
    conversations.c.channel,
    conversations.c.sender_name,
    conversations.c.sender,
    transcript.c.role.label("last_role"),
    transcript.c.text.label("last_words"),
)
_LAST_LINE = transcript.c.id == conversations.c.last_line
_RANK = case({priority: rank for rank, priority in enumerate(PRIORITIES)}, value=tickets.c.priority)


async def read_queue(
    connection: AsyncConnection, view: View, staff: str, search: str, limit: int, offset: int
) -> Sequence[Row[Any]]:
    query = _chats(search) if view == "chats" else _tickets(view, staff, search)
    return (await connection.execute(query.limit(limit).offset(offset))).all()


def _tickets(view: View, staff: str, search: str) -> Select[*tuple[Any, ...]]:
    ticket = tickets.c
    query = (
        select(tickets, *_CHAT)
        .outerjoin(conversations, conversations.c.key == ticket.conversation)
        .outerjoin(transcript, _LAST_LINE)
        .where(*_mentions(search, ticket.reference, ticket.order_id, ticket.details))
    )
    if view == "closed":
        return query.where(ticket.status == "closed").order_by(ticket.closed_at.desc())
    wanted = ("claimed",) if view == "mine" else ("waiting", "claimed")
    query = query.where(ticket.status.in_(wanted), *([ticket.claimed_by == staff] if view == "mine" else []))
    return query.order_by(ticket.status == "claimed", _RANK.desc(), ticket.created_at)


def _chats(search: str) -> Select[*tuple[Any, ...]]:
    chat = conversations.c
    return (
        select(chat.key, chat.taken_by, chat.updated_at, *_CHAT)
        .outerjoin(transcript, _LAST_LINE)
        .where(*_mentions(search, chat.key))
        .order_by(chat.updated_at.desc())
    )


def _mentions(search: str, *columns: ColumnElement[Any]) -> list[ColumnElement[bool]]:
    columns = (*columns, conversations.c.sender_name, conversations.c.customer_id)
    return [or_(*(column.icontains(search, autoescape=True) for column in columns))] if search else []
