"""The only writer of tickets. Each write queues its event; the caller holds the lock."""

from typing import Any

from sqlalchemy import ColumnElement, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.shop.actor import Actor
from huoji.shop.events import TicketEvent, announce
from huoji.shop.locking import lock_shop
from huoji.shop.references import new_reference
from huoji.shop.tickets.model import Ending, Ticket, TicketChange, TicketRequest
from huoji.store.tables.messaging import conversations
from huoji.store.tables.shop import tickets

IS_OPEN = tickets.c.status.in_(("waiting", "claimed"))


async def lock(connection: AsyncConnection, conversation: str | None) -> None:
    """The conversation first, as the transaction that ends a turn does."""
    if conversation is not None:
        row = select(conversations.c.key).where(conversations.c.key == conversation)
        await connection.execute(row.with_for_update())
    await lock_shop(connection)


async def find(connection: AsyncConnection, *conditions: ColumnElement[bool]) -> Ticket | None:
    row = (await connection.execute(select(tickets).where(*conditions).limit(1))).first()
    return Ticket.model_validate(row) if row else None


async def find_same(connection: AsyncConnection, request: TicketRequest) -> Ticket | None:
    if request.open_key:
        # A ticket that was opened before its order was known takes the order on.
        without_order = request.model_copy(update={"order_id": None})
        exact = await find(connection, tickets.c.open_key == request.open_key)
        return exact or await find(connection, tickets.c.open_key == without_order.open_key)
    return await find(
        connection, tickets.c.platform == request.platform, tickets.c.external_id == request.external_id
    )


def draft(request: TicketRequest) -> Ticket:
    now = clock.now()
    return Ticket(
        **dict(request), reference=new_reference("T"), created_at=now, updated_at=now, waiting_since=now
    )


async def add(connection: AsyncConnection, ticket: Ticket, what: TicketChange, actor: Actor) -> None:
    await connection.execute(insert(tickets), dict(ticket) | {"open_key": ticket.open_key})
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
        await settle_who_talks(connection, ticket.conversation)
    if ticket.status == "claimed" and changed.status != "claimed":
        await _restart_wait_for_a_person(connection, ticket.conversation)
    await _announce(connection, changed, what, actor, added)
    return changed


async def close(connection: AsyncConnection, ticket: Ticket, ending: Ending, actor: Actor) -> Ticket:
    return await change(
        connection, ticket, ending, actor, status="closed", closed_as=ending, closed_at=clock.now()
    )


async def settle_who_talks(connection: AsyncConnection, conversation: str | None) -> None:
    """The bot is silent exactly while one of the conversation's tickets is claimed."""
    if conversation is not None:
        claimed = (tickets.c.conversation == conversation, tickets.c.status == "claimed")
        talking = select(tickets.c.claimed_by).where(*claimed).limit(1).scalar_subquery()
        await connection.execute(
            update(conversations).where(conversations.c.key == conversation).values(taken_by=talking)
        )


async def _restart_wait_for_a_person(connection: AsyncConnection, conversation: str | None) -> None:
    """Time spent talking to staff on another ticket was no waiting."""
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
