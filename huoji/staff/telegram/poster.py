"""Sends posts to staff's Telegram chats, within Telegram's rates."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from telegram import (
    Bot,
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    LinkPreviewOptions,
    Message,
    MessageEntity,
    ReplyParameters,
)
from telegram.constants import MessageLimit
from telegram.error import BadRequest, ChatMigrated, Forbidden, RetryAfter, TelegramError

from huoji.adapters.ports import Misconfigured, SharedState
from huoji.adapters.telegram.api import requested_pause
from huoji.adapters.telegram.rates import take_slot
from huoji.config.shop import ShopConfig
from huoji.live import Live
from huoji.messages import RetryLater, Undeliverable
from huoji.staff.cards import Cards
from huoji.staff.notifier import News, StaffNotifier
from huoji.staff.posts import Post, clip
from huoji.staff.telegram.group import StaffGroup
from huoji.staff.wording import WORDING
from huoji.store.shared_values import SharedValues

_NO_PREVIEW = LinkPreviewOptions(is_disabled=True)


class Poster:
    """The outbox handler for news that goes to Telegram."""

    def __init__(
        self,
        config: Live[ShopConfig],
        bot: Bot,
        cards: Cards,
        notifier: StaffNotifier,
        group: StaffGroup,
        notes: SharedValues,
        pacing: SharedState | None,
    ) -> None:
        self._config = config
        self._bot = bot
        self._notifier = notifier
        self._group = group
        self._notes = notes
        self._cards = cards
        self._pacing = pacing

    async def __call__(self, payload: Mapping[str, Any]) -> None:
        news = News.model_validate(payload)
        chat = await self._group.address(news.chat)
        if wait := await self.pace(chat):
            raise RetryLater(wait)
        post = await self._cards.compose(news, takes_replies=True)
        if post is None:
            return
        # A supergroup numbers its messages afresh.
        sent = await self.send(chat, post, news.reference, news.reply_to if chat == news.chat else None)
        if post.verbs is not None and news.chat in self._notifier.chats:
            await self._retire_buttons(chat, news.reference, sent.message_id if post.verbs else None)

    async def pace(self, chat: int) -> float:
        """How long to wait before sending."""
        return await take_slot(self._pacing, chat) if self._pacing else 0

    async def send(self, chat: int, post: Post, reference: str = "", reply_to: int | None = None) -> Message:
        try:
            return await self._send(chat, post, reference, reply_to)
        except RetryAfter as error:
            raise RetryLater(requested_pause(error)) from None
        except ChatMigrated as error:
            await self._group.moved(chat, error.new_chat_id)
            if chat == self._group.configured:
                raise RetryLater(0) from None
            raise Undeliverable(f"Telegram: {error}") from None
        except (Forbidden, BadRequest) as error:
            is_shut_out = isinstance(error, Forbidden) or any(
                sign in error.message.lower() for sign in ("chat not found", "rights")
            )
            if is_shut_out and post.file is None:
                # Where all the news goes it is kept and tried again: the owner can put this right.
                if await self._group.includes(chat):
                    raise Misconfigured(
                        f"{error}. The bot must be free to write in telegram_group."
                    ) from None
                if chat in self._notifier.chats:
                    raise Misconfigured(f"{error}. The admin {chat} must send the bot /start.") from None
            raise Undeliverable(f"Telegram: {error}") from None

    async def _send(self, chat: int, post: Post, reference: str, reply_to: int | None) -> Message:
        if file := post.file:
            if file.is_photo:
                with suppress(BadRequest):  # an odd shape or format can still go as a file
                    return await self._bot.send_photo(chat, file.content, post.title)
            return await self._bot.send_document(chat, file.content, post.title, filename=file.name)
        text, entities = as_message(post)
        language = self._config.current.language
        buttons = [
            InlineKeyboardButton(
                WORDING.text(language, f"button.{verb}"),
                callback_data=f"{verb} {reference} {post.version}".strip(),
            )
            for verb in post.verbs or ()
        ]
        return await self._bot.send_message(
            chat,
            text,
            entities=entities or None,
            reply_markup=InlineKeyboardMarkup([buttons]) if buttons else None,
            reply_parameters=ReplyParameters(reply_to, allow_sending_without_reply=True)
            if reply_to
            else None,
            link_preview_options=_NO_PREVIEW,
        )

    async def _retire_buttons(self, chat: int, reference: str, latest: int | None) -> None:
        """Only for tidiness: an old button is judged by the state that it meets."""
        name = f"buttons:{chat}:{reference}"
        earlier = await self._notes.get(name)
        await self._notes.update(name, lambda _: latest)
        if earlier:
            with suppress(TelegramError):
                await self._bot.edit_message_reply_markup(chat, earlier)


def as_message(post: Post) -> tuple[str, list[MessageEntity]]:
    """Quotations are preformatted, the one style in which Telegram makes nothing tappable."""
    text, entities = clip(post.title, MessageLimit.MAX_TEXT_LENGTH), []
    for block in post.blocks:
        if (room := MessageLimit.MAX_TEXT_LENGTH - len(text) - 1) < 1:
            break
        shown = clip(block.text, room)
        if block.quoted:
            entities.append(MessageEntity(MessageEntity.PRE, len(text) + 1, len(shown)))
        text += f"\n{shown}"
    return text, list(MessageEntity.adjust_message_entities_to_utf_16(text, entities))
