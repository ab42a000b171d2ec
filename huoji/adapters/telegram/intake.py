"""Stores updates, however they arrived, and says how many of them Telegram may forget."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence

import structlog
from telegram import Update, User

from huoji.adapters.ports import Gateway
from huoji.adapters.telegram.api import Payload, ShopBot
from huoji.adapters.telegram.presses import Press
from huoji.adapters.telegram.reading import Reader

log = structlog.get_logger()

Intercept = Callable[[Update], Awaitable[bool]]
INTERCEPT_ATTEMPTS = 5


class Intake:
    def __init__(self, bot: ShopBot, gateway: Gateway, intercept: Intercept | None) -> None:
        self._bot = bot
        self._gateway = gateway
        self._intercept = intercept
        self._reader = Reader()
        self._intercept_failures: Counter[int] = Counter()
        self._acknowledging: set[asyncio.Task[None]] = set()

    async def take(self, payloads: Sequence[Payload]) -> int:
        """How many, from the first on, are dealt with. The others must be delivered again."""
        me = await self._bot.identity()
        updates: list[Update | None] = []
        for payload in payloads:
            update = self._parse(payload)
            try:
                updates.append(None if update is None or await self._is_intercepted(update) else update)
            except Exception:
                log.exception("telegram update not intercepted", update_id=payload["update_id"])
                break
        # Submitted together, so that one commit serves the batch.
        stored = await asyncio.gather(*(self._store(update, me) for update in updates))
        return stored.index(False) if False in stored else len(stored)

    async def close(self) -> None:
        if self._acknowledging:
            await asyncio.wait(self._acknowledging, timeout=1)
        for task in self._acknowledging:
            task.cancel()

    def _parse(self, payload: Payload) -> Update | None:
        try:
            return Update.de_json(payload, self._bot)
        except Exception as error:
            _log_unreadable(payload["update_id"], error)
            return None

    async def _is_intercepted(self, update: Update) -> bool:
        if self._intercept is None:
            return False
        try:
            handled = await self._intercept(update)
        except Exception:
            self._intercept_failures[update.update_id] += 1
            if self._intercept_failures[update.update_id] < INTERCEPT_ATTEMPTS:
                raise
            # Every later update waits behind this one, so it goes the ordinary way.
            log.exception("telegram intercept given up", update_id=update.update_id)
            handled = False
        self._intercept_failures.pop(update.update_id, None)
        return handled

    async def _store(self, update: Update | None, me: User) -> bool:
        if update is None:
            return True
        try:
            press = Press.read(update, update.callback_query, me) if update.callback_query else None
            incoming = press.incoming if press else self._reader.read(update, me)
        except Exception as error:
            _log_unreadable(update.update_id, error)
            return True
        try:
            if incoming:
                await self._gateway.submit(incoming)
        except Exception:
            log.exception("telegram update not stored", update_id=update.update_id)
            return False
        if press:
            task = asyncio.create_task(press.acknowledge())
            self._acknowledging.add(task)
            task.add_done_callback(self._acknowledging.discard)
        return True


def _log_unreadable(update_id: int, error: Exception) -> None:
    # Only the error's type: its text may quote the customer.
    log.error("telegram update unreadable, skipped", update_id=update_id, error=type(error).__name__)
