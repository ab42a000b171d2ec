"""Events, signed and posted to an address of the shop's."""

import hmac
import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import aiohttp

from huoji import clock
from huoji.messages import RetryLater, Undeliverable

MAX_PAUSE_SECONDS = 3600


class WebhookFailed(Exception):
    pass


def signature(secret: str, timestamp: str, body: bytes) -> str:
    return "sha256=" + hmac.new(secret.encode(), f"{timestamp}.".encode() + body, "sha256").hexdigest()


class Webhook:
    """An outbox handler whose payload is an event."""

    def __init__(self, url: str, secret: str, *, timeout_seconds: float = 10) -> None:
        if not secret:
            raise ValueError("A webhook needs a secret to sign its events with")
        self._url = url
        self._secret = secret
        self._timeout = aiohttp.ClientTimeout(total=timeout_seconds)

    async def __call__(self, payload: Mapping[str, Any]) -> None:
        body = json.dumps(dict(payload), ensure_ascii=False).encode()
        timestamp = str(int(clock.now().timestamp()))
        headers = {
            "Content-Type": "application/json",
            "Huoji-Timestamp": timestamp,
            "Huoji-Signature": signature(self._secret, timestamp, body),
        }
        try:
            async with aiohttp.request(
                "POST", self._url, data=body, headers=headers, timeout=self._timeout, allow_redirects=False
            ) as response:
                status, pause = response.status, response.headers.get("Retry-After", "")
        except (aiohttp.ClientError, TimeoutError) as error:
            # The error's own text may hold the address, and the address a key.
            raise WebhookFailed(f"The webhook did not answer ({type(error).__name__})") from None
        if status == HTTPStatus.TOO_MANY_REQUESTS:
            raise RetryLater(min(max(int(pause), 1), MAX_PAUSE_SECONDS) if pause.isdecimal() else 60)
        if status == HTTPStatus.GONE:
            raise Undeliverable("The webhook answered 410 Gone")
        if not 200 <= status < 300:
            raise WebhookFailed(f"The webhook answered {status}")
