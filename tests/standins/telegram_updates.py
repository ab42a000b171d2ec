"""How the Telegram stand-in hands updates to the bot: by long polling or by webhook."""

import asyncio
import itertools
import time
from collections import deque
from contextlib import suppress

import aiohttp

SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"
OTHER_POLLER = (
    "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running"
)
WEBHOOK_ACTIVE = (
    "Conflict: can't use getUpdates method while webhook is active; "
    "use deleteWebhook to delete the webhook first"
)


class ApiError(Exception):
    def __init__(self, status, description, **parameters):
        self.status = status
        self.body = {"ok": False, "error_code": status, "description": description}
        if parameters:
            self.body["parameters"] = parameters


def bad_request(description, **parameters):
    return ApiError(400, f"Bad Request: {description}", **parameters)


class Updates:
    def __init__(self):
        self.ids = itertools.count(700_000_001)
        self.unconfirmed = deque()
        self.allowed = []
        self.webhook_url = ""
        self.webhook_secret = ""
        self.last_error = self.last_error_date = None
        """Telegram never clears these."""
        self.conflicts = 0
        self._poll = None
        self._queues = {}
        self._deliveries = set()
        self._session = None

    def add(self, update):
        if self.allowed and not any(kind in update for kind in self.allowed):
            return
        self.unconfirmed.append(update)
        if self.webhook_url:
            self._deliver(update)
        else:
            self._end_poll(None)

    async def poll(self, offset, limit, seconds):
        if self.webhook_url:
            raise ApiError(409, WEBHOOK_ACTIVE)
        self._end_poll(ApiError(409, OTHER_POLLER))
        while self.unconfirmed and self.unconfirmed[0]["update_id"] < offset:
            self.unconfirmed.popleft()
        if not self.unconfirmed and seconds:
            self._poll = waiting = asyncio.get_running_loop().create_future()
            with suppress(TimeoutError):
                async with asyncio.timeout(min(seconds, 50)):
                    if error := await waiting:
                        self.conflicts += 1
                        raise error
        return list(itertools.islice(self.unconfirmed, limit))

    def set_webhook(self, url, secret=""):
        was_polled = not self.webhook_url
        self.webhook_url, self.webhook_secret = url, secret
        if url and was_polled:
            self._end_poll(ApiError(409, "Conflict: terminated by setWebhook request"))
            for update in self.unconfirmed:
                self._deliver(update)

    async def close(self):
        self._end_poll(None)
        for task in self._deliveries:
            task.cancel()
        await asyncio.gather(*self._deliveries, return_exceptions=True)
        if self._session:
            await self._session.close()

    def _end_poll(self, error):
        if self._poll and not self._poll.done():
            self._poll.set_result(error)

    def _deliver(self, update):
        chat = _chat_of(update)
        if chat not in self._queues:
            self._queues[chat] = deque()
            task = asyncio.create_task(self._drain(chat))
            self._deliveries.add(task)
            task.add_done_callback(self._deliveries.discard)
        self._queues[chat].append(update)

    async def _drain(self, chat):
        """A failing update holds up its own chat only. The pauses are shorter than Telegram's."""
        queue, pause = self._queues[chat], 0
        while queue and self.webhook_url:
            if await self._post(queue[0]):
                self.unconfirmed.remove(queue.popleft())
                pause = 0
            else:
                await asyncio.sleep(pause)
                pause = min(pause * 2 or 0.05, 2)
        del self._queues[chat]

    async def _post(self, update):
        self._session = self._session or aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=40))
        headers = {SECRET_HEADER: self.webhook_secret} if self.webhook_secret else {}
        try:
            async with self._session.post(self.webhook_url, json=update, headers=headers) as response:
                if 200 <= response.status < 300:
                    return True
                self.last_error = f"Wrong response from the webhook: {response.status} {response.reason}"
        except (aiohttp.ClientError, TimeoutError):
            self.last_error = "Connection refused"
        self.last_error_date = int(time.time())
        return False


def _chat_of(update):
    event = next((value for value in update.values() if isinstance(value, dict)), {})
    return event.get("message", event).get("chat", {}).get("id")
