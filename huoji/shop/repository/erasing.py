"""Erases what was said from tickets and refunds. What was done, and what is owed, stays."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Table, delete, exists, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.shop import events
from huoji.shop.locking import lock_shop
from huoji.shop.tickets.repository import lock
from huoji.store.database import Database
from huoji.store.outbox import payloads_in, replace_payload
from huoji.store.tables.shop import refunds, ticket_notes, tickets

BATCH = 100
_HOLD_EVENTS = (events.DESTINATION, "webhook")
"""The outbox destinations whose rows each hold a copy of a ticket or a refund."""
_BLANKS = {"ticket": {"details": "", "summary": ""}, "refund": {"customer_reason": "", "message": ""}}
"""The fields that hold a part of the conversation, as erasing leaves them."""
_HAS_MESSAGE = tickets.c.exchange["message"].as_string() != ""
_HAS_WORDS = {
    tickets: or_(
        *(tickets.c[name] != "" for name in _BLANKS["ticket"]),
        _HAS_MESSAGE,
        exists().where(ticket_notes.c.reference == tickets.c.reference),
    ),
    refunds: or_(*(refunds.c[name] != "" for name in _BLANKS["refund"])),
}


async def erase_words(connection: AsyncConnection, conversation: str, customer_id: str | None = None) -> None:
    """With `customer_id`, also from what staff or another platform filed for that customer."""
    await lock(connection, conversation)
    for table in (tickets, refunds):
        theirs = table.c.conversation == conversation
        await _erase(
            connection, table, theirs | (table.c.customer_id == customer_id) if customer_id else theirs
        )


async def expire_words(database: Database, before: datetime) -> int:
    """From those that have not changed since then, a few in each transaction. Returns how many."""
    erased = 0
    for table in (tickets, refunds):
        is_old = table.c.updated_at < before
        while True:
            async with database.read() as connection:
                batch = select(table.c.id).where(is_old, _HAS_WORDS[table]).limit(BATCH)
                ids = (await connection.scalars(batch)).all()
            if not ids:
                break
            async with database.write() as connection:
                await lock_shop(connection)
                await _erase(connection, table, is_old & table.c.id.in_(ids))
            erased += len(ids)
    return erased


async def _erase(connection: AsyncConnection, table: Table, chosen: ColumnElement[bool]) -> None:
    subject = "ticket" if table is tickets else "refund"
    blanked = update(table).where(chosen).values(_BLANKS[subject]).returning(table.c.reference)
    references = (await connection.scalars(blanked)).all()
    if table is tickets:
        await connection.execute(delete(ticket_notes).where(ticket_notes.c.reference.in_(references)))
        exchanges = await connection.execute(
            select(tickets.c.id, tickets.c.exchange).where(chosen, _HAS_MESSAGE)
        )
        for ticket, exchange in exchanges.all():
            await connection.execute(
                update(tickets).where(tickets.c.id == ticket).values(exchange=exchange | {"message": ""})
            )
    await _erase_from_events(connection, subject, references)


async def _erase_from_events(connection: AsyncConnection, subject: str, references: Sequence[str]) -> None:
    lanes = [f"{destination}:{each}" for destination in _HOLD_EVENTS for each in references]
    for row, payload in (await payloads_in(connection, lanes)).items():
        if subject in payload:
            copy: dict[str, Any] = payload[subject] | _BLANKS[subject]
            if copy.get("exchange"):
                copy["exchange"] |= {"message": ""}
            payload.pop("added", None)
            await replace_payload(connection, row, payload | {subject: copy})
