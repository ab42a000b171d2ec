"""Staff's words, pictures and files to a customer, from the console or the staff group."""

from collections.abc import Sequence
from dataclasses import dataclass
from mimetypes import guess_type
from pathlib import PureWindowsPath

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.adapters.ports import Capabilities
from huoji.adapters.registry import capabilities_of
from huoji.agents.responses.wording import WORDING
from huoji.config.shop import ShopConfig
from huoji.live import Live
from huoji.messages import ConversationKey, Language, OutgoingFile, Reply
from huoji.shop.refusal import Refusal
from huoji.shop.tickets.model import Ticket
from huoji.shop.tickets.service import Tickets
from huoji.shop.tickets.staff import StaffTickets
from huoji.store.attachments import keep_staff_file
from huoji.store.conversations import Conversation, find_conversation
from huoji.store.database import Database
from huoji.store.outbox import is_queued
from huoji.store.transcript import say

MAX_STAFF_REPLY = 8000
MAX_STAFF_FILE = 20_000_000
LONGEST_NAME = 120
_PICTURES = {b"\xff\xd8\xff": "image/jpeg", b"\x89PNG\r\n\x1a\n": "image/png"}

Upload = tuple[str, bytes]
"""A file's name and content."""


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

    async def send(
        self, reference: str, staff: str, text: str, *, files: Sequence[Upload] = (), once_key: str
    ) -> Ticket:
        """Claims the ticket if it is waiting. Raises `Refusal`. The caller then signals `outbox`.

        Each file is a reply of its own, after the words. The last of them all is stored under `once_key`.
        """
        if not (text := text.strip()) and not files:
            raise Refusal("empty", "The reply is empty.")
        if len(text) > MAX_STAFF_REPLY:
            raise Refusal("too_long", f"A reply may have {MAX_STAFF_REPLY} characters.")
        known = await self.tickets.get(reference)
        if known is None:
            raise Refusal("no_such_ticket", f"There is no ticket {reference}.")
        if known.conversation is None:
            raise Refusal("no_such_conversation", f"Ticket {known.reference} has no chat to reply in.")
        takes = capabilities_of(ConversationKey.parse(known.conversation).channel)
        described = [(_describe(name, content, takes), content) for name, content in files]
        ticket = await self.staff_tickets.claim(reference, staff)
        async with self.database.write() as connection:
            conversation = await find_conversation(connection, ticket.conversation or "", lock=True)
            if conversation is None or conversation.taken_by != staff:
                raise Refusal("not_yours", f"Ticket {ticket.reference} has just passed to someone else.")
            if await is_queued(connection, once_key):
                return ticket
            await self.say_joined(connection, conversation, ticket)
            language = self.language_of(conversation)
            replies = [Reply(text=text, language=language)] if text else []
            for file, content in described:
                label = f"{WORDING.text(language, f'transcript.{file.kind}')} {file.name}"
                kept = await keep_staff_file(connection, conversation.key, file, content)
                replies.append(Reply(text=label, language=language, file=kept))
            for reply in replies:
                key = once_key if reply is replies[-1] else None
                await say(connection, conversation.key, reply, staff=staff, once_key=key)
        return ticket


def _describe(name: str, content: bytes, channel: Capabilities) -> OutgoingFile:
    """A picture is known by its first bytes. One that is too large for a picture may still go as a file."""
    if not content:
        raise Refusal("empty", "The file is empty.")
    name = "".join(filter(str.isprintable, PureWindowsPath(name).name))[-LONGEST_NAME:] or "file"
    picture = next((mime for start, mime in _PICTURES.items() if content.startswith(start)), None)
    if picture and len(content) <= min(channel.max_photo_bytes, MAX_STAFF_FILE):
        return OutgoingFile(id=0, kind="photo", name=name, mime=picture)
    if len(content) <= min(channel.max_file_bytes, MAX_STAFF_FILE):
        return OutgoingFile(
            id=0, kind="file", name=name, mime=guess_type(name)[0] or "application/octet-stream"
        )
    if channel.max_file_bytes or (picture and channel.max_photo_bytes):
        raise Refusal("file_too_large", "The file is too large for this channel.")
    raise Refusal("file_not_taken", "This channel does not take that kind of file.")
