"""Sends replies within Telegram's rates, and turns its refusals into what the sender should do."""

from contextlib import suppress
from dataclasses import replace

import structlog
from telegram import LinkPreviewOptions, ReplyParameters
from telegram.constants import ChatAction
from telegram.error import BadRequest, ChatMigrated, Forbidden, InvalidToken, NetworkError, RetryAfter

from huoji.adapters.ports import Misconfigured, SharedState
from huoji.adapters.telegram.api import ShopBot, advice, requested_pause
from huoji.adapters.telegram.keyboards import Keyboard, can_press, keyboard_for
from huoji.adapters.telegram.parts import Part, parts_of
from huoji.adapters.telegram.rates import take_slot
from huoji.messages import ConversationKey, Outgoing, OutgoingFile, ProductCard, RetryLater, Undeliverable

log = structlog.get_logger()

_NO_PREVIEW = LinkPreviewOptions(is_disabled=True)


class Sender:
    def __init__(self, bot: ShopBot, state: SharedState, *, paced: bool) -> None:
        self._bot = bot
        self._state = state
        self._paced = paced
        self._supergroups: dict[str, str] = {}

    async def send(self, outgoing: Outgoing) -> int | None:
        """The first part is the reply to the question, the last has the buttons, and a card follows."""
        key, reply, index = outgoing.key, outgoing.reply, outgoing.progress
        parts = parts_of(_text_of(outgoing), is_markdown=reply.markdown)
        is_last = index + 1 == len(parts)
        reply_to = reply.reply_to if key.is_group and index == 0 else ""
        try:
            keyboard = await keyboard_for(reply.buttons, key, self._bot) if is_last else None
            if self._paced and (wait := await take_slot(self._state, self._current(key).chat)):
                raise RetryLater(wait)
            if reply.file and outgoing.content:
                await self._send_file(key, reply.file, outgoing.content)
            elif index < len(parts):
                await self._send_part(key, parts[index], keyboard, reply_to)
            elif reply.card:
                await self._send_card(key, reply.card)
        except RetryAfter as error:
            raise RetryLater(requested_pause(error)) from None
        except (Forbidden, BadRequest) as error:
            raise Undeliverable(f"Telegram: {error}") from None
        except InvalidToken as error:
            raise Misconfigured(advice(error)) from None
        return index + 1 if index + 1 < len(parts) + bool(reply.card) else None

    async def show_typing(self, key: ConversationKey) -> None:
        await self._bot.send_chat_action(self._current(key).chat, ChatAction.TYPING, _topic(key))

    async def _send_part(
        self, key: ConversationKey, part: Part, keyboard: Keyboard | None, reply_to: str
    ) -> None:
        chat = self._current(key).chat
        # A supergroup numbers its messages afresh: the old id would point to somebody else's.
        points_back = reply_to and chat == key.chat
        target = ReplyParameters(int(reply_to), allow_sending_without_reply=True) if points_back else None
        try:
            await self._bot.send_message(
                chat,
                part.text,
                entities=part.entities or None,
                reply_markup=keyboard,
                message_thread_id=_topic(key),
                reply_parameters=target,
                link_preview_options=_NO_PREVIEW,
            )
        except ChatMigrated as moved:
            self._supergroups[key.chat] = str(moved.new_chat_id)
            raise RetryLater(0) from None
        except BadRequest as error:
            if not part.entities:
                raise
            log.info("telegram refused formatted text; sending it plain", error=type(error).__name__)
            await self._send_part(key, part.plain(), keyboard, reply_to)

    async def _send_file(self, key: ConversationKey, file: OutgoingFile, content: bytes) -> None:
        chat, topic = self._current(key).chat, _topic(key)
        try:
            if file.kind == "photo":
                with suppress(BadRequest):  # A long screenshot is refused as a photo, and taken as a file.
                    await self._bot.send_photo(chat, content, filename=file.name, message_thread_id=topic)
                    return
            await self._bot.send_document(chat, content, filename=file.name, message_thread_id=topic)
        except ChatMigrated as moved:
            self._supergroups[key.chat] = str(moved.new_chat_id)
            raise RetryLater(0) from None

    async def _send_card(self, key: ConversationKey, card: ProductCard) -> None:
        """Telegram fetches the picture itself, and may fail to. The link is then sent alone."""
        if card.picture:
            try:
                chat = self._current(key).chat
                await self._bot.send_photo(chat, card.picture, card.caption, message_thread_id=_topic(key))
                return
            except NetworkError as error:
                log.info("telegram did not send a product's picture", error=type(error).__name__)
        if card.url:
            await self._send_part(key, Part(card.caption), None, "")

    def _current(self, key: ConversationKey) -> ConversationKey:
        return replace(key, chat=self._supergroups[key.chat]) if key.chat in self._supergroups else key


def _text_of(outgoing: Outgoing) -> str:
    """With the choices as a numbered list for those who cannot press them."""
    reply = outgoing.reply
    if can_press(outgoing.key):
        return reply.text
    choices = (button.label for button in reply.buttons if button.kind == "choice")
    listed = "\n".join(f"{number}. {label}" for number, label in enumerate(choices, 1))
    return f"{reply.text}\n\n{listed}".rstrip()


def _topic(key: ConversationKey) -> int | None:
    return int(key.topic) if key.topic else None
