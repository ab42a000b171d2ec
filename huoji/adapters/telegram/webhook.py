"""Updates that Telegram posts to us."""

import asyncio
import hmac
from datetime import timedelta

import structlog
from aiohttp import web
from telegram import WebhookInfo
from telegram.error import TelegramError
from yarl import URL

from huoji import clock
from huoji.adapters.intake_failures import IntakeFailures
from huoji.adapters.telegram.api import UPDATE_KINDS, ShopBot, advice, persistently
from huoji.adapters.telegram.intake import Intake

log = structlog.get_logger()

PATH = "/telegram"
SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"
LOOK_SECONDS = 30.0
ERROR_IS_OVER = timedelta(minutes=3)
"""Telegram never clears its last error, but tries a failing delivery again at least every two minutes."""
_TAKEN = (
    "Another program has set its own webhook with this bot's token. "
    "Stop it or give it a bot of its own, and restart."
)


def is_failing(hook: WebhookInfo) -> bool:
    is_recent = hook.last_error_date is None or clock.now() - hook.last_error_date < ERROR_IS_OVER
    return bool(hook.pending_update_count and hook.last_error_message and is_recent)


class Webhook:
    def __init__(self, url: str, bot: ShopBot, intake: Intake) -> None:
        self.url = url.rstrip("/") + PATH if URL(url).path == "/" else url
        self._bot = bot
        self._intake = intake
        # Derived from the token, so that every process agrees on it without storing it.
        self._secret = hmac.new(bot.token.encode(), b"huoji webhook", "sha256").hexdigest()

    async def keep_registered(self, failures: IntakeFailures) -> None:
        """A program that starts polling removes it. Another address is a newer deployment's, and stays."""
        current = ""
        while True:
            if not current:
                await persistently(self._register, failures)
            elif current != self.url:
                log.warning("telegram webhook replaced", advice=_TAKEN)
                await failures.note(_TAKEN)
            await asyncio.sleep(LOOK_SECONDS)
            current = (await persistently(self._bot.get_webhook_info)).url

    async def _register(self) -> None:
        await self._bot.set_webhook(self.url, allowed_updates=UPDATE_KINDS, secret_token=self._secret)

    async def handle(self, request: web.Request) -> web.Response:
        given = request.headers.get(SECRET_HEADER, "")
        if not (given.isascii() and hmac.compare_digest(given, self._secret)):
            log.warning("telegram webhook refused", advice=f"A reverse proxy must pass {SECRET_HEADER} on.")
            raise web.HTTPForbidden(text="Wrong secret token.")
        try:
            payload = await request.json()
        except (ValueError, RecursionError):
            payload = None
        if not isinstance(payload, dict) or "update_id" not in payload:
            raise web.HTTPBadRequest(text="The body is not a Telegram update.")
        try:
            if await self._intake.take([payload]):
                return web.Response()
        except TelegramError as error:
            log.warning("telegram call failed", advice=advice(error))
        raise web.HTTPServiceUnavailable(text="Not stored; deliver it again.")
