"""What the inbox pages read."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row

from huoji.agents.memory import Note, read_profile
from huoji.console.repository.customers import read_names, read_notes
from huoji.console.repository.entries import Entry, read_entries
from huoji.console.repository.queues import View, Waiting, read_queue, read_waiting
from huoji.console.repository.search import find_listed, find_refunds, with_open_tickets
from huoji.console.repository.threads import Thread, read_thread
from huoji.messages import ConversationKey
from huoji.shop.orders.model import Order
from huoji.shop.search_words import SearchWord
from huoji.shop.tickets.model import Note as StaffNote
from huoji.shop.tickets.model import Ticket
from huoji.store.attachments import find_attachment
from huoji.store.conversations import Conversation, find_conversation
from huoji.store.database import Database
from huoji.store.message_search import MessageSearch


class InboxRepository:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def waiting(self, staff: str) -> Waiting:
        async with self._database.read() as connection:
            return await read_waiting(connection, staff)

    async def queue(self, view: View, staff: str, limit: int, offset: int) -> list[Entry]:
        async with self._database.read() as connection:
            return await read_entries(connection, await read_queue(connection, view, staff, limit, offset))

    async def search(
        self, words: Sequence[SearchWord], orders: Sequence[Order], limit: int, offset: int
    ) -> list[Entry]:
        """The tickets and chats that have the words, or that are about one of `orders`."""
        lines = await MessageSearch(self._database).find([word.phone or word.text for word in words])
        async with self._database.read() as connection:
            page = (await find_listed(connection, words, orders, lines))[offset : offset + limit]
            return await read_entries(connection, await with_open_tickets(connection, page))

    async def refunds_named(self, words: Sequence[SearchWord]) -> Sequence[Row[Any]]:
        async with self._database.read() as connection:
            return await find_refunds(connection, words)

    async def name_of(self, key: ConversationKey) -> str:
        async with self._database.read() as connection:
            return (await read_names(connection, [str(key)])).get(str(key), "")

    async def notes(
        self, ticket: Ticket | None, conversation: Conversation | None, phone: str
    ) -> list[StaffNote]:
        async with self._database.read() as connection:
            return await read_notes(connection, ticket, conversation, phone)

    async def conversation(self, key: str | None) -> Conversation | None:
        async with self._database.read() as connection:
            return await find_conversation(connection, key) if key else None

    async def thread(self, key: ConversationKey, before: int = 0, around: int = 0) -> Thread:
        async with self._database.read() as connection:
            return await read_thread(connection, key, before, around)

    async def profile(self, conversation: Conversation) -> Sequence[Note]:
        async with self._database.read() as connection:
            return await read_profile(connection, conversation.key, conversation.customer_id)

    async def attachment(self, attachment_id: int) -> Row[Any] | None:
        async with self._database.read() as connection:
            return await find_attachment(connection, attachment_id)
