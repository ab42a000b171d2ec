"""The bot as Telegram knows it, and what its errors ask the caller to do."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import Any, TypeVar

import structlog
from telegram import Bot, Update, User
from telegram.error import BadRequest, Conflict, InvalidToken, RetryAfter, TelegramError

from huoji.adapters.intake_failures import IntakeFailures
from huoji.adapters.telegram.transport import CALL_SECONDS, Transport

log = structlog.get_logger()
# At debug level the library logs the token and every customer's text.
logging.getLogger("telegram.Bot").setLevel(logging.INFO)

UPDATE_KINDS = (Update.MESSAGE, Update.EDITED_MESSAGE, Update.CALLBACK_QUERY, Update.MY_CHAT_MEMBER)
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 15.0

Payload = dict[str, Any]
T = TypeVar("T")


class ShopBot(Bot):
    __slots__ = ("_identity",)

    def __init__(self, token: str, api_url: str, transport: Transport) -> None:
        root = api_url.rstrip("/")
        super().__init__(token, f"{root}/bot", f"{root}/file/bot", transport, transport)
        self._identity: User | None = None

    def __repr__(self) -> str:
        return "ShopBot()"

    async def identity(self) -> User:
        """Asks Telegram the first time only."""
        if self._identity is None:
            self._identity = await self.get_me()
        return self._identity

    async def get_payloads(self, offset: int | None, wait_seconds: int) -> list[Payload]:
        """Like `get_updates`, which would fail a whole batch over one update that it cannot parse."""
        query = {"offset": offset, "timeout": wait_seconds, "allowed_updates": UPDATE_KINDS}
        return list(await self._post("getUpdates", query, read_timeout=wait_seconds + CALL_SECONDS))


def requested_pause(error: RetryAfter) -> float:
    pause = error.retry_after
    return pause.total_seconds() if isinstance(pause, timedelta) else pause


def advice(error: TelegramError) -> str:
    """What went wrong, and the setting to look at."""
    if isinstance(error, InvalidToken):
        return (
            "Telegram rejected the token. Copy TELEGRAM_BOT_TOKEN from @BotFather again; "
            "TELEGRAM_API_URL, if set, is a scheme and host without /bot."
        )
    if "webhook" in error.message.lower():
        return (
            f"{error}. Check TELEGRAM_WEBHOOK_URL in every program that uses this bot's token, and restart."
        )
    if isinstance(error, Conflict):
        return "Another program is polling with this bot's token. Stop it, or give it a bot of its own."
    return f"Telegram did not answer properly ({error}). Check the network and TELEGRAM_PROXY."


class Backoff:
    """Pauses that grow with each failure in a row."""

    def __init__(self) -> None:
        self._seconds = FIRST_PAUSE_SECONDS

    async def pause(self) -> None:
        await asyncio.sleep(self._seconds)
        self._seconds = min(self._seconds * 2, LONGEST_PAUSE_SECONDS)


async def persistently(call: Callable[[], Awaitable[T]], failures: IntakeFailures | None = None) -> T:
    """Repeat a call until Telegram accepts it. Refusals are noted in `failures`."""
    backoff = Backoff()
    while True:
        try:
            return await call()
        except RetryAfter as error:
            await asyncio.sleep(requested_pause(error))
        except TelegramError as error:
            log.warning("telegram call failed", advice=advice(error))
            if failures and isinstance(error, Conflict | BadRequest):
                await failures.note(advice(error))
            await backoff.pause()
