"""Erasing what a customer said from tickets and refunds. What was done, and what is owed, stays."""

from sqlalchemy import delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.shop import events
from huoji.shop.tickets import repository
from huoji.store.tables.messaging import outbox
from huoji.store.tables.shop import refunds, ticket_notes, tickets

_WORDS = {"ticket": {"details": "", "summary": ""}, "refund": {"customer_reason": ""}}
_HOLD_EVENTS = (events.DESTINATION, "webhook")
"""The outbox destinations whose rows each hold a copy of a ticket or a refund."""


async def erase_words(connection: AsyncConnection, conversation: str) -> None:
    await repository.lock(connection, conversation)
    for subject, table in (("ticket", tickets), ("refund", refunds)):
        erased = update(table).where(table.c.conversation == conversation).values(_WORDS[subject])
        references = (await connection.scalars(erased.returning(table.c.reference))).all()
        await connection.execute(delete(ticket_notes).where(ticket_notes.c.reference.in_(references)))
        lanes = [f"{destination}:{each}" for destination in _HOLD_EVENTS for each in references]
        queued = select(outbox.c.id, outbox.c.payload).where(outbox.c.lane.in_(lanes))
        for row in (await connection.execute(queued)).all():
            if subject in row.payload:
                payload = row.payload | {subject: row.payload[subject] | _WORDS[subject]}
                payload.pop("added", None)
                await connection.execute(update(outbox).where(outbox.c.id == row.id).values(payload=payload))
