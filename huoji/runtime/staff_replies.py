"""Staff's words to a customer, from the console or the staff group."""

from dataclasses import dataclass

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.agents.responses.wording import WORDING
from huoji.config.shop import ShopConfig
from huoji.live import Live
from huoji.messages import Language, Reply
from huoji.shop.refusal import Refusal
from huoji.shop.tickets.model import Ticket
from huoji.shop.tickets.service import Tickets
from huoji.shop.tickets.staff import StaffTickets
from huoji.store.conversations import Conversation, find_conversation
from huoji.store.database import Database
from huoji.store.transcript import say

MAX_STAFF_REPLY = 8000


@dataclass(frozen=True)
class StaffReplies:
    config: Live[ShopConfig]
    database: Database
    tickets: Tickets
    staff_tickets: StaffTickets

    def language_of(self, conversation: Conversation) -> Language:
        language: Language = conversation.state.get("language") or self.config.current.language
        return language

    async def say_joined(
        self, connection: AsyncConnection, conversation: Conversation, ticket: Ticket
    ) -> None:
        """Tells the customer that a person has joined: once a claim, at its event or the first reply."""
        language = self.language_of(conversation)
        notice = Reply(text=WORDING.text(language, "notice.joined"), language=language)
        await say(
            connection, conversation.key, notice, once_key=f"joined:{ticket.reference}:{ticket.claimed_at}"
        )

    async def send(self, reference: str, staff: str, text: str, *, once_key: str) -> Ticket:
        """Claims the ticket if it is waiting. Raises `Refusal`. The caller then signals `outbox`."""
        if not (text := text.strip()):
            raise Refusal("empty", "The reply is empty.")
        if len(text) > MAX_STAFF_REPLY:
            raise Refusal("too_long", f"A reply may have {MAX_STAFF_REPLY} characters.")
        known = await self.tickets.get(reference)
        if known and known.conversation is None:
            raise Refusal("no_such_conversation", f"Ticket {known.reference} has no chat to reply in.")
        ticket = await self.staff_tickets.claim(reference, staff)
        async with self.database.write() as connection:
            conversation = await find_conversation(connection, ticket.conversation or "", lock=True)
            if conversation is None or conversation.taken_by != staff:
                raise Refusal("not_yours", f"Ticket {ticket.reference} has just passed to someone else.")
            await self.say_joined(connection, conversation, ticket)
            reply = Reply(text=text, language=self.language_of(conversation))
            await say(connection, conversation.key, reply, staff=staff, once_key=once_key)
        return ticket
