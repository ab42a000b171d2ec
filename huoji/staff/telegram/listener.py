"""Picks staff's updates out from the customers', and stores what they ask for."""

import asyncio
import re

import structlog
from sqlalchemy.exc import OperationalError
from telegram import Message, Update, User

from huoji.adapters.telegram.addressing import replied_to, words_of
from huoji.adapters.telegram.api import ShopBot
from huoji.adapters.telegram.attachments import attachment_of
from huoji.config.shop import ShopConfig
from huoji.live import Live
from huoji.runtime.rate_limiter import RateLimiter
from huoji.runtime.signals import Signals
from huoji.staff.posts import REFERENCE, reference_opening
from huoji.staff.telegram.commands import COMMANDS, QUESTIONS, StaffCommand
from huoji.staff.telegram.group import StaffGroup
from huoji.store.database import Database, is_outage
from huoji.store.outbox import enqueue

STRANGERS_ANSWERS_A_MINUTE = 3
OUTAGE_PAUSE_SECONDS = 1
_NAMED = re.compile(REFERENCE.pattern, re.ASCII | re.IGNORECASE)
_BUTTON = re.compile(rf"([a-z]+) ({REFERENCE.pattern}) ?(\w{{0,20}})", re.ASCII)

log = structlog.get_logger()


class Listener:
    def __init__(
        self,
        config: Live[ShopConfig],
        database: Database,
        signals: Signals,
        rate_limiter: RateLimiter,
        bot: ShopBot,
        group: StaffGroup,
    ) -> None:
        self._staff = config.view(lambda each: {*each.staff.telegram_ids, *each.staff.telegram_admin_ids})
        self._database = database
        self._signals = signals
        self._rate_limiter = rate_limiter
        self._bot = bot
        self._group = group

    async def intercept(self, update: Update) -> bool:
        """Never raises: an update that fails here would go on to be taken for a customer's."""
        while True:
            try:
                return await self._take(update)
            except Exception as error:
                if not (is_outage(error) or isinstance(error, OperationalError)):
                    log.exception("A staff update was dropped", update_id=update.update_id)
                    return True
            await asyncio.sleep(OUTAGE_PAUSE_SECONDS)

    async def _take(self, update: Update) -> bool:
        chat, message = update.effective_chat, update.message
        if chat is None:
            return False
        if message and (message.migrate_to_chat_id or message.migrate_from_chat_id):
            old, new = message.migrate_from_chat_id or chat.id, message.migrate_to_chat_id or chat.id
            await self._group.moved(old, new)
        is_staff_chat = chat.id in self._staff.current or await self._group.includes(chat.id)
        if not is_staff_chat and not (message and (message.text or "").lower().startswith("/id")):
            return False
        command = read_command(update, await self._bot.identity())
        if not is_staff_chat and not (command and command.verb == "id"):
            return False
        if command and await self._deserves_an_answer(command):
            destination = QUESTIONS if command.verb == "ask" else COMMANDS
            lane = f"{destination}:{command.reference or command.user}"
            async with self._database.write() as connection:
                await enqueue(connection, destination, lane, command.model_dump(), once_key=command.key)
            self._signals.notify("outbox")
        return True

    async def _deserves_an_answer(self, command: StaffCommand) -> bool:
        if command.user in self._staff.current:
            return True
        return not await self._rate_limiter.pace(f"stranger:{command.chat}", STRANGERS_ANSWERS_A_MINUTE, 60)


def read_command(update: Update, me: User) -> StaffCommand | None:
    """None for what staff say among themselves."""
    press, message = update.callback_query, update.message or update.edited_message
    if press and press.message:
        named = _BUTTON.fullmatch(press.data or "")
        verb, reference, version = named.groups() if named else ("", "", "")
        chat, message_id, text = press.message.chat.id, press.message.message_id, ""
    elif message and (meant := _meaning(message, me, is_edit=update.message is None)):
        (verb, reference, text), version = meant, ""
        chat, message_id = message.chat.id, message.message_id
    else:
        return None
    user = None if message and message.sender_chat else update.effective_user
    return StaffCommand(
        key=f"{COMMANDS}:{chat}:{update.update_id}",
        chat=chat,
        message=message_id,
        user=user.id if user else None,
        name=_storable(user.full_name) if user else "",
        verb=verb,
        reference=reference,
        text=_storable(text),
        attachment=attachment_of(message) if message and verb == "attach" else None,
        version=version,
        press=press.id if press else None,
    )


def _meaning(message: Message, me: User, *, is_edit: bool) -> tuple[str, str, str] | None:
    """The verb, the reference and the text."""
    words, target = words_of(message, me), replied_to(message)
    reference = ""
    # A forwarded or copied post is from whoever forwarded it, and so leads nowhere.
    is_to_me = bool(target and target.from_user and target.from_user.id == me.id)
    if target and is_to_me:
        reference = reference_opening(target.text or target.caption or "") or ""
    if words.for_another_bot:
        return None
    if is_edit:
        return ("edit", reference, "") if reference and message.edit_date and not words.command else None
    if words.command == "ask" and words.text and message.chat.type == message.chat.PRIVATE:
        return "ask", "", words.text
    if words.command:
        verb = "help" if words.command in ("say", "ask", "edit", "attach") else words.command
        if named := _NAMED.match(words.text):
            return verb, named[0].upper(), words.text[named.end() :].strip()
        return verb, reference, words.text
    if reference:
        return "say" if message.text else "attach", reference, words.text
    if message.chat.type == message.chat.PRIVATE:
        return ("ask", "", words.text) if words.text else ("help", "", "")
    return ("say", "", "") if is_to_me and message.text else None


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()
