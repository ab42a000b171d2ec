import time
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from huoji.adapters.ports import Misconfigured
from huoji.adapters.telegram import webhook
from tests.standins.telegram_updates import SECRET_HEADER


@pytest.fixture
async def hook(tg, connect, run):
    """One process serves the route, and another has registered it."""
    app = web.Application()
    app.add_routes(connect(webhook_url=tg.url).routes())
    async with TestClient(TestServer(app)) as client:
        channel = connect(webhook_url=str(client.make_url("")))
        run(channel)
        await tg.until(lambda: tg.updates.webhook_url)
        yield SimpleNamespace(client=client, channel=channel)


async def test_updates_arrive_without_polling(tg, hook, gateway):
    tg.customer().say("hello")
    await tg.settled()
    assert [message.text for message in gateway.messages] == ["hello"]
    assert tg.updates.webhook_url.endswith("/telegram")
    assert tg.calls["getUpdates"] == 0


@pytest.mark.parametrize("headers", [{}, {SECRET_HEADER: "wrong"}, {SECRET_HEADER: "密钥"}])
async def test_a_wrong_secret_is_refused(hook, gateway, payload, headers):
    response = await hook.client.post("/telegram", json=payload("private__text"), headers=headers)
    assert response.status == 403
    assert gateway.messages == []


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"{}", b"\xff", b"[" * 5000], ids=range(6))
async def test_what_is_no_update_is_refused(tg, hook, body):
    response = await hook.client.post(
        "/telegram", data=body, headers={SECRET_HEADER: tg.updates.webhook_secret}
    )
    assert response.status == 400


async def test_an_update_is_refused_until_it_is_stored(tg, hook, gateway, payload):
    async def deliver(name):
        headers = {SECRET_HEADER: tg.updates.webhook_secret}
        return (await hook.client.post("/telegram", json=payload(name), headers=headers)).status

    tg.fail("getMe")
    assert await deliver("private__text") == 503
    gateway.failure = OSError("disk full")
    assert await deliver("private__text") == 503
    assert await deliver("malformed__no_message_id") == 200
    gateway.failure = None
    assert await deliver("private__text") == await deliver("private__text") == 200
    assert [receipt.deliveries for receipt in gateway.receipts.values()] == [2]


async def test_check_reports_why_telegram_cannot_deliver(tg, hook, gateway):
    assert await hook.channel.check() == "@shop_bot, by webhook."
    gateway.failure = OSError("disk full")
    tg.customer().say("hello")
    await tg.until(lambda: tg.updates.last_error)
    with pytest.raises(Misconfigured, match=r"TELEGRAM_WEBHOOK_URL.*503"):
        await hook.channel.check()


async def test_an_error_that_is_long_over_is_not_reported(tg, hook):
    tg.updates.last_error, tg.updates.last_error_date = "Connection refused", int(time.time()) - 600
    tg.updates.unconfirmed.append({"update_id": 1})  # on its way just now
    assert await hook.channel.check() == "@shop_bot, by webhook."


async def test_only_a_channel_with_a_webhook_has_a_route(tg, connect):
    assert [route.path for route in connect(webhook_url=tg.url).routes()] == ["/telegram"]
    assert connect().routes() == []


async def test_a_removed_webhook_is_put_back_and_a_replaced_one_is_reported(tg, connect, run, monkeypatch):
    monkeypatch.setattr(webhook, "LOOK_SECONDS", 0.01)
    channel = connect(webhook_url=tg.url)
    assert "not registered yet" in await channel.check()
    run(channel)
    await tg.until(lambda: tg.updates.webhook_url)
    tg.updates.set_webhook("")
    await tg.until(lambda: tg.updates.webhook_url == f"{tg.url}/telegram")

    tg.updates.set_webhook(f"{tg.url}/newer")
    looks = tg.calls["getWebhookInfo"]
    await tg.until(lambda: tg.calls["getWebhookInfo"] > looks + 5)
    with pytest.raises(Misconfigured, match="its own webhook"):
        await channel.check()
    assert tg.updates.webhook_url.endswith("/newer")


async def test_an_address_that_telegram_refuses_fails_the_check(tg, connect, run):
    tg.fail(
        "setWebhook", 400, "Bad Request: bad webhook: An HTTPS URL must be provided for webhook", times=99
    )
    run(channel := connect(webhook_url=tg.url))
    await tg.until(lambda: tg.calls["setWebhook"] > 5)
    with pytest.raises(Misconfigured, match=r"(?i)HTTPS.*TELEGRAM_WEBHOOK_URL"):
        await channel.check()
