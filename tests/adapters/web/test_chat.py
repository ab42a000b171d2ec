import asyncio
from base64 import b64encode
from contextlib import AsyncExitStack

import pytest
from sqlalchemy import select, update

from huoji.adapters.web import visitors
from huoji.bot.services import open_services
from huoji.store.tables.messaging import conversations, outbox
from huoji.store.tables.orders import order_versions
from tests.adapters.web.visitor import staff_reply, visiting
from tests.shops import open_shop, serving, until
from tests.standins.model import ModelStandIn

JPEG = b"\xff\xd8\xff\xe0 not much of a photo"


@pytest.fixture
async def app(tmp_path):
    async with open_shop(tmp_path) as app, serving(app):
        yield app


@pytest.fixture
async def ann(app):
    async with visiting(app) as visitor:
        yield visitor


async def column(app, name, *conditions):
    async with app.database.read() as connection:
        return list(await connection.scalars(select(name).where(*conditions)))


async def test_a_visitor_is_a_cookie_that_the_record_does_not_hold(app, ann):
    cookie = ann.response.cookies[visitors.COOKIE]
    assert (cookie["httponly"], cookie["samesite"], len(cookie.value)) == (True, "Lax", 43)
    assert "default-src 'none'" in ann.response.headers["Content-Security-Policy"]
    await ann.say("你好")
    (key,) = await column(app, conversations.c.key)
    assert cookie.value not in key

    await ann.http.get("/chat")
    assert [line["role"] for line in (await ann.chat())["lines"]] == ["customer", "bot"]
    async with visiting(app) as bob:
        assert (await bob.chat())["lines"] == []
        bob.http.cookie_jar.clear()
        assert (await bob.post(text="hi", headers={"Cookie": f"{visitors.COOKIE}={key[4:]}"})).status == 401


async def test_a_resend_is_not_a_second_message(app, ann):
    await asyncio.gather(*(ann.say("你好", id="the-same-id") for _ in range(3)))
    assert len((await ann.chat())["lines"]) == 2
    async with visiting(app) as bob:
        assert (await bob.say("hello there", id="the-same-id"))["role"] == "bot"


async def test_a_linked_customer_confirms_a_refund_once(app, ann):
    link = await app.shop.identity.mint_link("1")
    await ann.say(f"/start {link.code}")
    proposal = await ann.say("ORD-2024-002 我要退款")
    confirm = proposal["buttons"][0]["value"]
    async with visiting(app) as bob:
        await bob.say(button=confirm)
    assert await app.shop.refunds.listing() == []

    await ann.say(button=confirm)
    await ann.say(button=confirm)
    assert [refund.amount for refund in await app.shop.refunds.listing()] == [12900]
    chat = await ann.chat()
    assert next(line for line in chat["lines"] if line["id"] == proposal["id"])["buttons"] == []
    assert link.code not in str(chat)


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
async def test_staff_in_another_process_are_heard_at_once(tmp_path, request, database):
    settings = {"database_url": request.getfixturevalue("postgres_url")} if database != "sqlite" else {}
    config = {"web": {"enabled": True}}
    async with (
        open_shop(tmp_path, None, config, **settings) as app,
        serving(app),
        visiting(app) as ann,
        open_services(app.directory) as elsewhere,
    ):
        await ann.say("/human")
        heard = asyncio.create_task(ann.until(lambda chat: chat["lines"][-1]["role"] == "staff"))
        await asyncio.sleep(0.1)
        await staff_reply(elsewhere, "<b>*在的*</b>")
        chat = await asyncio.wait_for(heard, 20)
        assert chat["with_staff"]
        assert (chat["lines"][-1]["text"], chat["lines"][-1]["html"]) == ("<b>*在的*</b>", None)

        async def delivered():
            return set(await column(app, outbox.c.status, outbox.c.destination == "web")) == {"sent"}

        await until(delivered)


async def test_a_photo_is_kept_for_its_sender_alone_until_they_are_forgotten(app, ann):
    await ann.say(photo=b64encode(JPEG).decode())
    address = f"/chat/photos/{(await ann.chat())['lines'][0]['photo']}"
    assert await (await ann.http.get(address)).read() == JPEG
    async with visiting(app) as bob:
        assert (await bob.http.get(address)).status == 404
    await ann.say("/forget")
    assert (await ann.http.get(address)).status == 404
    assert (await ann.chat())["lines"][0]["text"] == "/forget"


async def test_bad_and_cross_site_posts_are_refused(app, ann):
    for status, post in (
        (400, {"text": " "}),
        (400, {"text": "字" * 2001}),
        (400, {"text": "\ud800"}),
        (400, {"text": "hi", "button": "x"}),
        (400, {"text": "hi", "customer_id": "1"}),
        (400, {"text": "hi", "id": "a:b"}),
        (400, {"photo": b64encode(b"<svg/>").decode()}),
        (400, {"photo": "not base64"}),
        (413, {"photo": "A" * 1_000_000}),
        (415, {"text": "hi", "headers": {"Content-Type": "text/plain"}}),
        (403, {"text": "hi", "headers": {"Origin": "https://other.example"}}),
        (403, {"text": "hi", "headers": {"Sec-Fetch-Site": "same-site"}}),
    ):
        assert (await ann.post(**post)).status == status, str(post)[:80]
    assert (await ann.http.get("/chat/lines?after=x")).status == 400
    assert await column(app, conversations.c.key) == []


@pytest.mark.parametrize(("public_url", "other_address"), [(None, 429), ("https://shop.example", 202)])
async def test_new_visitors_are_limited_by_address(tmp_path, monkeypatch, public_url, other_address):
    """Only a proxy's word on the address counts."""
    monkeypatch.setitem(visitors.LIMITS, "new_visitors", (1, 60))

    def sent_from(addresses):
        return {"text": "你好", "headers": {"X-Forwarded-For": addresses}}

    async with (
        open_shop(tmp_path, huoji_rate_limits=True, huoji_public_url=public_url) as app,
        serving(app),
        visiting(app) as ann,
        visiting(app) as bob,
    ):
        assert [(await ann.post(**sent_from("2001:db8::1"))).status for _ in range(2)] == [202, 202]
        refused = await bob.post(**sent_from("192.0.2.7, 2001:db8::2"))
        assert (refused.status, "Retry-After" in refused.headers) == (429, True)
        assert (await bob.post(**sent_from("192.0.2.7"))).status == other_address


async def test_waiting_messages_are_shown_and_limited_and_stopping_frees_the_page(tmp_path):
    async with open_shop(tmp_path) as app, AsyncExitStack() as page:
        async with serving(app, "intake"):
            ann = await page.enter_async_context(visiting(app))
            assert [(await ann.post(text=f"第{n}条")).status for n in range(21)] == [202] * 20 + [429]
            chat = await ann.chat()
            assert (chat["answering"], chat["lines"][-1]["text"]) == (True, "第19条")
            polling = asyncio.ensure_future(ann.http.get("/chat/lines", params={"after": chat["position"]}))
            await ann.chat()
            await asyncio.sleep(0.2)
        assert (await polling).status == 503


async def test_only_a_samples_own_orders_are_shown(app, ann):
    for shown in (
        "ORD-2024-001",
        "尾号 0001",
        "拦截包裹",
        "超过自动退款限额",
        "蓝牙耳机怎么配对",
        "/console",
    ):
        assert shown in ann.page
    async with app.database.write() as connection:
        for number, change in (
            ("001", {"phone": "13912345678"}),
            ("002", {"order_key": "R1", "order_id": "R1"}),
        ):
            real = order_versions.c.order_id == f"ORD-2024-{number}"
            await connection.execute(update(order_versions).where(real).values(change))
    page = await (await ann.http.get("/chat", headers={"Accept-Language": "fr, en-GB;q=0.8"})).text()
    assert "How do I pair the earphones?" in page
    assert "<h3>ORD-2024-003" in page
    assert not any(real in page for real in ("<h3>ORD-2024-001", "5678", "R1"))


async def test_a_real_shop_shows_no_orders_and_no_console(tmp_path):
    config = {"name": "<i>店</i>", "web": {"show_sample_orders": False, "suggestions": {}}}
    async with open_shop(tmp_path, config=config) as app, serving(app), visiting(app) as ann:
        assert "&lt;i&gt;店" in ann.page
        assert not any(hidden in ann.page for hidden in ("ORD-", "/console", "<i>店"))


async def test_a_models_markdown_is_rendered_and_a_customers_is_not(tmp_path):
    async with (
        ModelStandIn("请打开**充电盒**再配对。") as model,
        open_shop(tmp_path, huoji_model="any", openai_base_url=model.url) as app,
        serving(app),
        visiting(app) as ann,
    ):
        assert "<strong>充电盒</strong>" in (await ann.say("蓝牙耳机**怎么**配对？"))["html"]
        assert (await ann.chat())["lines"][0]["html"] is None
