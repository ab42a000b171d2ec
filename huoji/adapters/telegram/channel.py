"""Telegram as a `Channel`."""

import asyncio
from collections.abc import Sequence

import structlog
from aiohttp import web
from telegram.error import BadRequest, TelegramError

from huoji.adapters.intake_failures import IntakeFailures
from huoji.adapters.ports import Channel, Gateway, Misconfigured, SharedState, TooLarge
from huoji.adapters.telegram.api import ShopBot, advice, persistently
from huoji.adapters.telegram.intake import Intake, Intercept
from huoji.adapters.telegram.polling import poll_in_turn
from huoji.adapters.telegram.reading import CHANNEL
from huoji.adapters.telegram.registration import privacy_warning, register_commands
from huoji.adapters.telegram.sending import Sender
from huoji.adapters.telegram.transport import Transport
from huoji.adapters.telegram.webhook import PATH, Webhook, is_failing
from huoji.messages import Attachment, ConversationKey, Outgoing

log = structlog.get_logger()


class TelegramChannel(Channel):
    """Talks to customers on Telegram. It polls, unless `webhook_url` is given.

    `intercept` sees each update first, at least once and in order, and returns True to keep it from the
    bot. Later updates wait for it, so it should store slow work rather than do it.
    """

    name = CHANNEL

    def __init__(
        self,
        gateway: Gateway,
        state: SharedState,
        *,
        token: str,
        api_url: str = "https://api.telegram.org",
        webhook_url: str | None = None,
        proxy: str | None = None,
        paced: bool = True,
        intercept: Intercept | None = None,
    ) -> None:
        token = token.strip()
        self._state = state
        # A rival takes turns with us, so a poll that works proves nothing. A hand-over conflicts briefly.
        self._failures = IntakeFailures(state, times=5, quiet_seconds=180)
        self._transport = Transport(token, proxy)
        self.bot = ShopBot(token, api_url, self._transport)
        self._intake = Intake(self.bot, gateway, intercept)
        self._sender = Sender(self.bot, state, paced=paced)
        self._webhook = Webhook(webhook_url, self.bot, self._intake) if webhook_url else None

    async def username(self) -> str:
        """Without the @. Raises `Misconfigured` if Telegram cannot be asked."""
        try:
            return str((await self.bot.identity()).username)
        except TelegramError as error:
            raise Misconfigured(advice(error)) from None

    async def start_url(self, code: str) -> str:
        return f"https://t.me/{await self.username()}?start={code}"

    def routes(self) -> Sequence[web.RouteDef]:
        return [web.post(PATH, self._webhook.handle)] if self._webhook else []

    async def receive(self) -> None:
        me = await persistently(self.bot.identity)
        log.info("telegram connected", bot=me.name)
        if warning := privacy_warning(me):
            log.warning("telegram hides mentions", advice=warning)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(register_commands(self.bot))
            if self._webhook:
                await self._webhook.keep_registered(self._failures)
            else:
                # At start only. A webhook that appears later is a newer deployment's, and is left alone.
                await persistently(self.bot.delete_webhook)
                await poll_in_turn(self.bot, self._intake, self._state, self._failures)

    async def send(self, outgoing: Outgoing) -> int | None:
        return await self._sender.send(outgoing)

    async def show_typing(self, key: ConversationKey) -> None:
        await self._sender.show_typing(key)

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        if (attachment.size or 0) > max_bytes:
            raise TooLarge
        try:
            file = await self.bot.get_file(attachment.ref)
        except BadRequest as error:
            if "too big" in error.message:
                raise TooLarge from None
            raise
        return await self._transport.fetch(str(file.file_path), max_bytes)

    async def check(self) -> str:
        try:
            me = await self.bot.get_me()
            hook = await self.bot.get_webhook_info() if self._webhook else None
        except TelegramError as error:
            raise Misconfigured(advice(error)) from None
        await self._failures.check()
        if hook and is_failing(hook):
            raise Misconfigured(
                f"Telegram cannot deliver to TELEGRAM_WEBHOOK_URL: {hook.last_error_message}. "
                f"It must be a public HTTPS address that leads to {PATH} of `huoji serve`."
            )
        way = "polling"
        if hook and self._webhook:
            way = "webhook" if hook.url == self._webhook.url else "a webhook that is not registered yet"
        return f"{me.name}, by {way}. {privacy_warning(me) or ''}".rstrip()

    async def close(self) -> None:
        await self._intake.close()
        await self._transport.shutdown()
