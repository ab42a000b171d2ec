"""What the inbox pages read."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, RowMapping, func, select

from huoji.agents.memory import Note, read_profile
from huoji.console.repository.queues import View, read_queue
from huoji.console.repository.threads import Thread, read_thread
from huoji.messages import ConversationKey
from huoji.store.attachments import find_attachment
from huoji.store.conversations import Conversation, find_conversation
from huoji.store.database import Database
from huoji.store.tables.shop import refunds, tickets

_WAITING = select(
    select(func.count()).where(tickets.c.status == "waiting").scalar_subquery().label("inbox"),
    select(func.count()).where(refunds.c.status == "awaiting_approval").scalar_subquery().label("refunds"),
)


class InboxRepository:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def waiting_counts(self) -> RowMapping:
        """How many tickets (`inbox`) and `refunds` wait for staff."""
        async with self._database.read() as connection:
            return (await connection.execute(_WAITING)).mappings().one()

    async def queue(self, view: View, staff: str, search: str, limit: int, offset: int) -> Sequence[Row[Any]]:
        async with self._database.read() as connection:
            return await read_queue(connection, view, staff, search, limit, offset)

    async def conversation(self, key: str | None) -> Conversation | None:
        async with self._database.read() as connection:
            return await find_conversation(connection, key) if key else None

    async def thread(self, key: ConversationKey, before: int = 0) -> Thread:
        async with self._database.read() as connection:
            return await read_thread(connection, key, before)

    async def profile(self, conversation: Conversation) -> Sequence[Note]:
        async with self._database.read() as connection:
            return await read_profile(connection, conversation.key, conversation.customer_id)

    async def attachment(self, attachment_id: int) -> Row[Any] | None:
        async with self._database.read() as connection:
            return await find_attachment(connection, attachment_id)
