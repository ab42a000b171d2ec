"""What passes between staff and a customer, wherever staff are working from."""

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.agents.responses.wording import WORDING
from huoji.bot.services import Services
from huoji.messages import Language, Reply
from huoji.shop.refusal import Refusal
from huoji.shop.tickets.model import Ticket
from huoji.store.conversations import Conversation, find_conversation
from huoji.store.transcript import say

MAX_STAFF_REPLY = 8000


def language_of(services: Services, conversation: Conversation) -> Language:
    language: Language = conversation.state.get("language") or services.directory.config.language
    return language


async def say_joined(
    services: Services, connection: AsyncConnection, conversation: Conversation, ticket: Ticket
) -> None:
    """Once for each claim, from its event or ahead of the first reply, whichever comes first."""
    language = language_of(services, conversation)
    notice = Reply(text=WORDING.text(language, "notice.joined"), language=language)
    await say(connection, conversation.key, notice, once_key=f"joined:{ticket.reference}:{ticket.claimed_at}")


async def reply_as_staff(
    services: Services, reference: str, staff: str, text: str, *, once_key: str
) -> Ticket:
    """Claims the ticket if it is waiting. Raises `Refusal`. The caller rings the `outbox` signal."""
    if not (text := text.strip()):
        raise Refusal("empty", "The reply is empty.")
    if len(text) > MAX_STAFF_REPLY:
        raise Refusal("too_long", f"A reply may have {MAX_STAFF_REPLY} characters.")
    known = await services.shop.tickets.get(reference)
    if known and known.conversation is None:
        raise Refusal("no_such_conversation", f"Ticket {known.reference} has no chat to reply in.")
    ticket = await services.shop.tickets.claim(reference, staff)
    async with services.database.write() as connection:
        conversation = await find_conversation(connection, ticket.conversation or "", lock=True)
        if conversation is None or conversation.taken_by != staff:
            raise Refusal("not_yours", f"Ticket {ticket.reference} has just passed to someone else.")
        await say_joined(services, connection, conversation, ticket)
        reply = Reply(text=text, language=language_of(services, conversation))
        await say(connection, conversation.key, reply, staff=staff, once_key=once_key)
    return ticket
