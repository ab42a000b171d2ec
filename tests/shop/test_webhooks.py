import asyncio
import hashlib
import hmac
import json
from contextlib import asynccontextmanager

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from huoji import clock
from huoji.messages import RetryLater, Undeliverable
from huoji.shop.webhooks import Webhook, WebhookFailed

EVENT = {"id": "1", "what": "退款"}


@asynccontextmanager
async def hook(handler, **options):
    async with RawTestServer(handler, host="127.0.0.1") as server:
        yield Webhook(str(server.make_url("/hook?key=hidden")), "secret", **options)


async def test_the_signature_covers_the_time_and_the_body():
    received = []

    async def receive(request):
        received.append((request.headers, await request.read()))
        return web.Response(status=204)

    async with hook(receive) as send:
        await send(EVENT)
    ((headers, body),) = received
    signed = headers["Huoji-Timestamp"].encode() + b"." + body
    assert headers["Huoji-Signature"] == "sha256=" + hmac.new(b"secret", signed, hashlib.sha256).hexdigest()
    assert int(headers["Huoji-Timestamp"]) == pytest.approx(clock.now().timestamp(), abs=300)
    assert json.loads(body) == EVENT


@pytest.mark.parametrize(
    ("status", "error"), [(500, WebhookFailed), (307, WebhookFailed), (429, RetryLater), (410, Undeliverable)]
)
async def test_anything_but_success_is_reported_to_the_sender(status, error):
    async def refuse(request):
        return web.Response(status=status, headers={"Location": "/elsewhere", "Retry-After": "7"})

    async with hook(refuse) as send:
        with pytest.raises(error, match="7 s" if status == 429 else str(status)):
            await send(EVENT)


async def test_a_silent_receiver_times_out_without_naming_the_address():
    released = asyncio.Event()

    async def hang(request):
        await released.wait()
        return web.Response()

    async with hook(hang, timeout_seconds=0.05) as send:
        with pytest.raises(WebhookFailed, match=r"^The webhook did not answer \(TimeoutError\)$"):
            await send(EVENT)
        released.set()
