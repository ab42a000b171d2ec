import json

import pytest
from aiohttp import ClientSession, web
from aiohttp.test_utils import TestServer

from huoji.bot.talking import open_terminal
from huoji.shop.webhooks import signature
from tests.shops import open_shop, serving, until
from tests.standins.telegram import TelegramStandIn

COMPLAINT = {"id": 7, "platform": "taobao", "order": "ord-2024-003", "reason": "质量", "text": "耳机坏了"}
TOKEN = {"Authorization": "Bearer right"}


async def test_private_routes_are_off_until_they_have_a_token(tmp_path):
    async with (
        open_shop(tmp_path) as app,
        serving(app),
        ClientSession(app.directory.settings.public_url) as http,
    ):
        assert [(await http.get(path)).status for path in ("/healthz", "/readyz", "/metrics")] == [
            200,
            200,
            404,
        ]
        assert (await http.post("/api/links", json={"customer_id": "1"}, headers=TOKEN)).status == 404


@pytest.fixture
async def site(tmp_path):
    received = []

    async def hook(request):
        received.append((request.headers, await request.read()))
        return web.Response()

    web_app = web.Application()
    web_app.router.add_post("/", hook)
    async with TelegramStandIn() as tg, TestServer(web_app) as webhook:
        settings = {
            "huoji_api_token": "right",
            "huoji_metrics_token": "right",
            "huoji_webhook_secret": "secret",
        }
        settings |= {"huoji_webhook_url": str(webhook.make_url("/"))}
        settings |= {"telegram_bot_token": tg.token, "telegram_api_url": tg.url}
        async with (
            open_shop(tmp_path, **settings) as app,
            serving(app),
            ClientSession(app.directory.settings.public_url, headers=TOKEN) as http,
        ):
            yield app, http, tg, received


@pytest.mark.parametrize("path", ["/api/links", "/api/complaints"])
async def test_a_wrong_token_and_a_wrong_body_are_refused(site, path):
    _, http, _, _ = site
    assert (await http.post(path, json={}, headers={"Authorization": "Bearer wrong"})).status == 401
    refused = await http.post(path, json={})
    assert refused.status == 422 and "id: Field required" in await refused.text()


async def test_a_minted_link_binds_the_chat_that_opens_it(site):
    _, http, tg, _ = site
    link = await (await http.post("/api/links", json={"customer_id": 1})).json()
    customer = tg.customer().open_link(link["telegram_url"])
    assert "绑定成功" in (await customer.next_message()).text
    assert "SF1234567890" in (await customer.ask("ORD-2024-001")).text


async def test_a_complaint_sent_twice_is_one_ticket_one_request_and_signed_webhooks(site):
    app, http, _, received = site
    first, again = [await http.post("/api/complaints", json=COMPLAINT) for _ in range(2)]
    assert (first.status, again.status) == (201, 200) and await first.json() == await again.json()
    (ticket,), (refund,) = await app.shop.tickets.listing(), await app.shop.refunds.listing()
    assert (ticket.category, ticket.refund, refund.status) == (
        "商品质量",
        refund.reference,
        "awaiting_approval",
    )
    await until(lambda: len(received) == 2)
    assert {json.loads(body)["subject"] for _, body in received} == {"ticket", "refund"}
    for headers, body in received:
        assert headers["Huoji-Signature"] == signature("secret", headers["Huoji-Timestamp"], body)


async def test_metrics_count_turns_and_their_stages(site):
    app, http, _, _ = site
    async with open_terminal(app) as terminal:
        await terminal.exchange("someone", "保修多久？")
    figures = await (await http.get("/metrics")).text()
    assert 'huoji_turn_stage_seconds_count{stage="understand"}' in figures
    assert "huoji_inbox_waiting 0.0" in figures
