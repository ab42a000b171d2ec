"""Follows a reply from Telegram until it reaches the customer, and tells its writer how it fared."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy.ext.asyncio import AsyncConnection
from telegram import Bot
from telegram.constants import ReactionEmoji
from telegram.error import TelegramError

from huoji import clock
from huoji.config.shop import ShopConfig
from huoji.live import Live
from huoji.messages import RetryLater
from huoji.runtime.signals import Signals
from huoji.staff.alerts import FAILED_ATTEMPTS
from huoji.staff.notifier import News, StaffNotifier
from huoji.staff.telegram.commands import StaffCommand
from huoji.staff.wording import WORDING, translate_cause
from huoji.store.database import Database
from huoji.store.outbox import enqueue, find_row, first_unsent

RECEIPTS = "staff-receipt"
FOLLOWED_FOR = timedelta(days=4)
SHORTEST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.2, 300


def reply_key(command_key: str) -> str:
    return f"reply:{command_key}"


async def follow_reply(connection: AsyncConnection, command: StaffCommand) -> None:
    key, payload = f"{RECEIPTS}:{command.key}", command.model_dump(exclude={"text", "attachment"})
    await enqueue(connection, RECEIPTS, key, payload, once_key=key)


@dataclass(frozen=True)
class ReceiptHandler:
    config: Live[ShopConfig]
    database: Database
    signals: Signals
    bot: Bot
    notifier: StaffNotifier

    async def __call__(self, payload: Mapping[str, Any]) -> None:
        command = StaffCommand.model_validate(payload)
        async with self.database.read() as connection:
            reply = await find_row(connection, reply_key(command.key))
            # What keeps the first unsent row of the conversation keeps this one too.
            first = await first_unsent(connection, reply.lane)
        if reply.status == "sent":
            with suppress(TelegramError):  # a group may have reactions turned off
                await self.bot.set_message_reaction(command.chat, command.message, ReactionEmoji.OK_HAND_SIGN)
            return
        if reply.status == "failed":
            await self._tell(command, "undelivered", reply.problem)
            return
        if first and first.status == "held":
            await self._tell(command, "held", first.problem)
        elif first and first.attempts >= FAILED_ATTEMPTS:
            await self._tell(command, "delayed", first.problem)
        if (age := clock.now() - reply.created_at) < FOLLOWED_FOR:
            raise RetryLater(min(max(age.total_seconds() / 2, SHORTEST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS))

    async def _tell(self, command: StaffCommand, fate: str, problem: str | None) -> None:
        language = self.config.current.language
        text = WORDING.text(language, f"answer.{fate}", problem=translate_cause(language, problem or ""))
        news = News(kind="words", reference=command.reference, text=text, reply_to=command.message)
        async with self.database.write() as connection:
            await self.notifier.post(connection, news, f"{command.key}:{fate}", [command.chat])
        self.signals.notify("outbox")
