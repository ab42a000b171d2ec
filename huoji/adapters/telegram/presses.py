"""A press of an inline button: what is stored, and what the presser sees."""

import asyncio
from dataclasses import dataclass
from typing import Self

import structlog
from telegram import CallbackQuery, Message, Update, User

from huoji.adapters.telegram.keyboards import ButtonData, without_kind
from huoji.adapters.telegram.language import WORDING, language_of
from huoji.adapters.telegram.reading import envelope, key_of
from huoji.messages import Incoming

log = structlog.get_logger()


@dataclass(frozen=True)
class Press:
    query: CallbackQuery
    incoming: Incoming | None = None
    kind: str = ""
    toast: str | None = None

    @classmethod
    def read(cls, update: Update, query: CallbackQuery, me: User) -> Self:
        user, message = query.from_user, query.message
        language = language_of(user) or "zh"
        if not message or not (data := ButtonData.parse(query.data)):
            return cls(query, toast=WORDING.text(language, "button.unknown"))
        key = key_of(message.chat, message if isinstance(message, Message) else None, str(user.id))
        if data.member != key.member:
            return cls(query, toast=WORDING.text(language, "button.not_yours"))
        incoming = Incoming(
            key=key,
            kind="button",
            text=data.value,
            message_id=str(message.message_id),
            **envelope(update, user, me),
        )
        return cls(query, incoming, data.kind)

    async def acknowledge(self) -> None:
        """Stop the button's spinner and take the used buttons away. Nothing depends on either."""
        outcomes = await asyncio.gather(
            self.query.answer(self.toast), self._remove_used(), return_exceptions=True
        )
        for error in outcomes:
            if isinstance(error, Exception):
                log.info("telegram press not acknowledged", reason=str(error))

    async def _remove_used(self) -> None:
        message = self.query.message
        if self.incoming and isinstance(message, Message) and message.reply_markup:
            await message.edit_reply_markup(without_kind(message.reply_markup, self.kind))
