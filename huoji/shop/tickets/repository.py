"""Tickets in the database. Every write queues its event, and expects the caller to hold `lock`."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, bindparam, case, func, insert, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.shop.actor import Actor
from huoji.shop.events import TicketEvent, announce
from huoji.shop.locking import lock_shop
from huoji.shop.options import PRIORITIES
from huoji.shop.orders.numbers import order_key
from huoji.shop.references import as_stored
from huoji.shop.tickets.model import (
    OPEN,
    Ending,
    Note,
    Ticket,
    TicketChange,
    TicketKind,
    TicketRequest,
    TicketStatus,
)
from huoji.store.tables.messaging import conversations, transcript
from huoji.store.tables.shop import ticket_notes, tickets

IS_OPEN = tickets.c.status.in_(OPEN)

_RANK = case({priority: rank for rank, priority in enumerate(PRIORITIES)}, value=tickets.c.priority)
_IN_CONVERSATION = (
    select(tickets).where(tickets.c.conversation == bindparam("key")).order_by(tickets.c.id.desc())
)


async def lock(connection: AsyncConnection, conversation: str | None) -> None:
    """Locks the conversation and then the shop, in the order of the transaction that ends a turn."""
    if conversation is not None:
        row = select(conversations.c.key).where(conversations.c.key == conversation)
        await connection.execute(row.with_for_update())
    await lock_shop(connection)


async def get(connection: AsyncConnection, reference: str) -> Ticket | None:
    return await _first(connection, tickets.c.reference == as_stored(reference))


async def get_locked(connection: AsyncConnection, reference: str) -> Ticket | None:
    this = tickets.c.reference == as_stored(reference)
    await lock(connection, await connection.scalar(select(tickets.c.conversation).where(this)))
    return await _first(connection, this)


async def with_open_key(connection: AsyncConnection, open_key: str) -> Ticket | None:
    return await _first(connection, tickets.c.open_key == open_key)


async def find_same(connection: AsyncConnection, request: TicketRequest) -> Ticket | None:
    """The ticket that is already about the matter of this request."""
    if request.open_key:
        # A ticket that was opened before its order was known takes the order on.
        without_order = request.model_copy(update={"order_id": None})
        exact = await _first(connection, tickets.c.open_key == request.open_key)
        found = exact or await _first(connection, tickets.c.open_key == without_order.open_key)
        if found or request.kind != "exchange":
            return found
        # An exchange with items has no key, since an order may have several. Remarks go to the newest.
        others = await listing(connection, statuses=OPEN, kind="exchange", conversation=request.conversation)
        return next((each for each in others if each.order_id == request.order_id), None)
    return await _first(
        connection, tickets.c.platform == request.platform, tickets.c.external_id == request.external_id
    )


async def listing(
    connection: AsyncConnection,
    *,
    statuses: Sequence[TicketStatus] = (),
    kind: TicketKind | None = None,
    conversation: str | None = None,
    customer_id: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> list[Ticket]:
    """Newest first."""
    given = {"kind": kind, "conversation": conversation, "customer_id": customer_id}
    query = select(tickets).filter_by(**{name: value for name, value in given.items() if value is not None})
    if statuses:
        query = query.where(tickets.c.status.in_(statuses))
    return await _all(connection, query.order_by(tickets.c.id.desc()).limit(limit).offset(offset))


async def in_conversation(connection: AsyncConnection, key: str) -> list[Ticket]:
    """Newest first. Most turns ask, so the statement is built once."""
    return [Ticket.model_validate(row) for row in await connection.execute(_IN_CONVERSATION, {"key": key})]


async def queue(connection: AsyncConnection) -> list[Ticket]:
    return await _all(connection, select(tickets).where(IS_OPEN).order_by(_RANK.desc(), tickets.c.created_at))


async def claimed_in(connection: AsyncConnection, conversation: str | None) -> list[Ticket]:
    if conversation is None:
        return []
    return await listing(connection, statuses=["claimed"], conversation=conversation)


async def count_ahead(connection: AsyncConnection, ticket: Ticket) -> int:
    more_pressing = tickets.c.priority.in_(PRIORITIES[PRIORITIES.index(ticket.priority) + 1 :])
    earlier = and_(tickets.c.priority == ticket.priority, tickets.c.created_at < ticket.created_at)
    ahead = select(func.count()).where(
        tickets.c.status == "waiting", tickets.c.kind == ticket.kind, or_(more_pressing, earlier)
    )
    return (await connection.execute(ahead)).scalar_one()


async def is_active_since(connection: AsyncConnection, conversation: str, moment: datetime) -> bool:
    active = (
        conversations.c.key == conversation,
        conversations.c.updated_at.between(moment, clock.horizon()),
    )
    return await connection.scalar(select(conversations.c.key).where(*active)) is not None


async def said_since_staff_wrote(connection: AsyncConnection, ticket: Ticket) -> list[str] | None:
    """The customer's lines after staff's last on this ticket. None if staff have written nothing."""
    line = transcript.c
    here = line.conversation == ticket.conversation, line.created_at >= ticket.created_at
    answered = await connection.scalar(select(func.max(line.id)).where(*here, line.role == "staff"))
    if answered is None and ticket.reason != "take_over":  # Nobody asked for a take-over.
        return None
    later = select(line.text).where(*here, line.role == "customer", line.id > (answered or 0))
    return list(await connection.scalars(later))


async def add(connection: AsyncConnection, ticket: Ticket, what: TicketChange, actor: Actor) -> None:
    exchanged = order_key(ticket.order_id or "") if ticket.exchange else None
    await connection.execute(
        insert(tickets), dict(ticket) | {"open_key": ticket.open_key, "order_key": exchanged}
    )
    if ticket.status == "claimed":
        await _update_who_talks(connection, ticket.conversation)
    await _announce(connection, ticket, what, actor)


async def change(
    connection: AsyncConnection,
    ticket: Ticket,
    what: TicketChange,
    actor: Actor,
    added: str = "",
    **fields: Any,
) -> Ticket:
    fields |= {"updated_at": clock.now()}
    changed = ticket.model_copy(update=fields)
    fields |= {"open_key": None if changed.status == "closed" else changed.open_key}
    await connection.execute(update(tickets).where(tickets.c.reference == ticket.reference).values(fields))
    if (changed.status, changed.claimed_by) != (ticket.status, ticket.claimed_by):
        await _update_who_talks(connection, ticket.conversation)
    if ticket.status == "claimed" and changed.status != "claimed":
        await _restart_wait_for_a_person(connection, ticket.conversation)
    await _announce(connection, changed, what, actor, added)
    return changed


async def close(connection: AsyncConnection, ticket: Ticket, ending: Ending, actor: Actor) -> Ticket:
    """Staff who close an exchange that they approved have finished it. Any other is called off."""
    fields: dict[str, Any] = {"status": "closed", "closed_as": ending, "closed_at": clock.now()}
    if ticket.exchange and ticket.exchange.is_under_way:
        is_done = ending == "closed" and ticket.exchange.stage != "awaiting_approval"
        fields["exchange"] = ticket.exchange.model_copy(update={"stage": "done" if is_done else "cancelled"})
    return await change(connection, ticket, ending, actor, **fields)


async def release(connection: AsyncConnection, ticket: Ticket, what: TicketChange, actor: Actor) -> Ticket:
    """A claimed or closed ticket that is still to do waits again."""
    unclaimed: dict[str, Any] = {"claimed_by": None, "claimed_at": None, "escalated_at": None}
    unclaimed |= {"closed_as": None, "closed_at": None}
    return await change(
        connection, ticket, what, actor, status="waiting", waiting_since=clock.now(), **unclaimed
    )


async def notes(connection: AsyncConnection, reference: str) -> list[Note]:
    query = select(ticket_notes).where(ticket_notes.c.reference == as_stored(reference))
    return [Note.model_validate(row) for row in await connection.execute(query.order_by(ticket_notes.c.id))]


async def add_note(connection: AsyncConnection, ticket: Ticket, note: Note) -> None:
    await connection.execute(insert(ticket_notes), dict(note) | {"reference": ticket.reference})
    await change(connection, ticket, "noted", Actor.staff(note.author))


async def _first(connection: AsyncConnection, *conditions: ColumnElement[bool]) -> Ticket | None:
    return next(iter(await _all(connection, select(tickets).where(*conditions).limit(1))), None)


async def _all(connection: AsyncConnection, query: Select[*tuple[Any, ...]]) -> list[Ticket]:
    return [Ticket.model_validate(row) for row in await connection.execute(query)]


async def _update_who_talks(connection: AsyncConnection, conversation: str | None) -> None:
    """The bot is silent exactly while one of the conversation's tickets is claimed."""
    if conversation is not None:
        claimed = (tickets.c.conversation == conversation, tickets.c.status == "claimed")
        talking = select(tickets.c.claimed_by).where(*claimed).limit(1).scalar_subquery()
        await connection.execute(
            update(conversations).where(conversations.c.key == conversation).values(taken_by=talking)
        )


async def _restart_wait_for_a_person(connection: AsyncConnection, conversation: str | None) -> None:
    """Time spent talking to staff on another ticket does not count as waiting."""
    if conversation is not None:
        waiting = update(tickets).filter_by(conversation=conversation, kind="handoff", status="waiting")
        await connection.execute(waiting.values(waiting_since=clock.now()))


async def _announce(
    connection: AsyncConnection, ticket: Ticket, what: TicketChange, actor: Actor, added: str = ""
) -> None:
    event = TicketEvent(
        what=what,
        ticket=ticket,
        added=added,
        actor=actor,
        conversation=ticket.conversation,
        at=ticket.updated_at,
    )
    await announce(connection, event)
