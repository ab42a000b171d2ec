"""The lists beside a conversation: tickets by state, and every chat."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import and_, case, func, select, type_coerce
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.console.repository.entries import Listed
from huoji.shop.options import PRIORITIES
from huoji.shop.tickets.model import OPEN
from huoji.store.tables.base import Moment
from huoji.store.tables.messaging import conversations, transcript
from huoji.store.tables.shop import refunds, tickets

View = Literal["open", "mine", "closed", "chats"]
VIEWS: tuple[View, ...] = ("open", "mine", "closed", "chats")

_ticket, _line = tickets.c, transcript.c
_RANK = case({priority: rank for rank, priority in enumerate(PRIORITIES)}, value=_ticket.priority)
# The bot's notices, such as "a person has joined", answer nothing.
_LAST_IF_A_REPLY = (
    select(case((and_(_line.role == "customer", _line.created_at > _ticket.claimed_at), _line.created_at)))
    .where(_line.conversation == _ticket.conversation, _line.role != "bot")
    .order_by(_line.id.desc())
    .limit(1)
    .scalar_subquery()
)
_REPLIED_AT = type_coerce(case((_ticket.status == "claimed", _LAST_IF_A_REPLY)), Moment).label("replied_at")
TICKETS = select(tickets, _REPLIED_AT)

_OPEN = select(_ticket.status, _ticket.conversation, _ticket.claimed_by, _ticket.waiting_since, _REPLIED_AT)
_TO_APPROVE = select(func.count()).where(refunds.c.status == "awaiting_approval")


@dataclass(frozen=True)
class Waiting:
    inbox: int
    """Tickets that nobody has claimed, and claimed customers who have written again."""
    refunds: int
    latest: datetime | None
    """When the latest began to wait, of those that this member of staff can answer."""


async def read_waiting(connection: AsyncConnection, staff: str) -> Waiting:
    rows = (await connection.execute(_OPEN.where(_ticket.status.in_(OPEN)))).all()
    unclaimed = [row.waiting_since for row in rows if row.status == "waiting"]
    replied = {row.conversation: row for row in rows if row.replied_at}
    mine = [row.replied_at for row in replied.values() if row.claimed_by == staff]
    to_approve = (await connection.execute(_TO_APPROVE)).scalar_one()
    return Waiting(len(unclaimed) + len(replied), to_approve, max([*unclaimed, *mine], default=None))


async def read_queue(
    connection: AsyncConnection, view: View, staff: str, limit: int, offset: int
) -> list[Listed]:
    if view == "chats":
        chats = select(conversations.c.key).order_by(conversations.c.updated_at.desc())
        return [Listed(key) for key in await connection.scalars(chats.limit(limit).offset(offset))]
    if view == "closed":
        query = TICKETS.where(_ticket.status == "closed").order_by(_ticket.closed_at.desc())
    else:
        is_claimed, is_mine = _ticket.status == "claimed", _ticket.claimed_by == staff
        place = case((_REPLIED_AT.is_not(None), case((is_mine, 0), else_=1)), (is_claimed, 3), else_=2)
        query = TICKETS.where(and_(is_claimed, is_mine) if view == "mine" else _ticket.status.in_(OPEN))
        query = query.order_by(place, _RANK.desc(), _ticket.created_at)
    rows = await connection.execute(query.limit(limit).offset(offset))
    return [Listed(row.conversation, row) for row in rows]
