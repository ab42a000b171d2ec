"""Erasing what a customer said from tickets and refunds. What was done, and what is owed, stays."""

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.shop import events
from huoji.shop.refunds import repository as refunds
from huoji.shop.tickets import repository as tickets
from huoji.store.outbox import payloads_in, replace_payload

_HOLD_EVENTS = (events.DESTINATION, "webhook")
"""The outbox destinations whose rows each hold a copy of a ticket or a refund."""


async def erase_words(connection: AsyncConnection, conversation: str) -> None:
    await tickets.lock(connection, conversation)
    erased = [
        ("ticket", tickets.ERASED, await tickets.erase_words(connection, conversation)),
        ("refund", refunds.ERASED, await refunds.erase_words(connection, conversation)),
    ]
    for subject, blanks, references in erased:
        lanes = [f"{destination}:{each}" for destination in _HOLD_EVENTS for each in references]
        for row, payload in (await payloads_in(connection, lanes)).items():
            if subject in payload:
                payload.pop("added", None)
                await replace_payload(connection, row, payload | {subject: payload[subject] | blanks})
