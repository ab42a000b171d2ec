"""Who may do what, and what every request is checked for."""

import re

import pytest

from huoji.console.pages import ROUTES
from tests.console.staffing import PASSWORD, running_shop

ACCESS = {
    "anyone": ["GET /login", "POST /login", "GET /setup/1", "POST /setup/1", "POST /language"],
    "agent": [
        *("GET ", "GET /1", "GET /tickets/1", "GET /conversations/1", "GET /attachments/1"),
        *("GET /waiting", "POST /tickets/1/reopen"),
        *(
            f"POST /tickets/1/{act}"
            for act in ["claim", "reply", "suggest", "note", "hand-back", "close", "link", "exchange/sent"]
        ),
        *("GET /refunds", "GET /refunds/1", "GET /do-not-ship", "GET /orders", "GET /orders/1"),
        *("GET /knowledge", "GET /knowledge/search", "GET /knowledge/document", "GET /knowledge/download"),
        *("GET /questions", "GET /assistant", "POST /assistant", "GET /overview", "GET /settings"),
        "GET /knowledge/standard",
        *("POST /saved-replies", "POST /saved-replies/1", "POST /saved-replies/1/delete"),
        *("GET /products", "GET /products/1", "GET /products/wanted"),
        *("GET /knowledge/notices", "POST /password", "POST /logout"),
    ],
    "admin": [
        *("POST /conversations/1/take-over", "POST /brakes", "GET /import", "POST /import"),
        *("GET /refunds.csv", "POST /refunds/1/approve", "POST /refunds/1/paid", "POST /orders/1/refund"),
        *("GET /knowledge/new", "POST /knowledge/upload", "POST /knowledge/document"),
        *("POST /knowledge/delete", "POST /questions/answer", "POST /questions/dismiss"),
        *("GET /products/import", "POST /products/import", "POST /products/variants/1"),
        "POST /products/withdraw",
        *("GET /knowledge/notice", "POST /knowledge/notice", "POST /knowledge/notice/suggest"),
        *("GET /knowledge/entry", "POST /knowledge/entry", "POST /knowledge/entry/delete"),
        *("GET /knowledge/standard/source", "POST /knowledge/standard/answer"),
        *("POST /knowledge/standard/point", "POST /knowledge/standard/reset"),
        *("GET /knowledge/correct", "POST /knowledge/correct", "POST /knowledge/audience"),
        *(f"GET /settings/{page}" for page in ["1", "history", "connections", "checks", "backup"]),
        *("POST /settings/1", "POST /settings/checks", "POST /settings/wechat/menu"),
        *("POST /connections/1", "POST /connections/1/test", "POST /connections/1/remove"),
        *("GET /start", "POST /start/shop", "POST /start/web", "POST /start/skip", "POST /start/try"),
        *("GET /team", "POST /team", "POST /team/1/link", "POST /team/1/role", "POST /team/1/access"),
    ],
}
TABLE = [(access, *entry.split(" ")) for access, entries in ACCESS.items() for entry in entries]


def test_the_table_names_every_route():
    def example(route):
        step = "sent" if "/exchange/" in route.path else "paid"
        path = re.sub(r"\{step:[^/]*", step, route.path.removeprefix("/console"))
        return re.sub(r"\{(\[\^/\]|[^/])*\}", "1", path)

    assert sorted((route.access, route.method, example(route)) for route in ROUTES) == sorted(TABLE)


async def test_each_route_admits_only_its_roles(shop, ann, bob):
    stranger = await shop.browser()
    await stranger.open("/console/login")
    for access, method, path in sorted(TABLE, key=lambda row: row[2] == "/logout"):
        for browser, allowed in ((stranger, ["anyone"]), (bob, ["anyone", "agent"]), (ann, list(ACCESS))):
            page = await (browser.get if method == "GET" else browser.post)(f"/console{path}")
            to_login = page.headers.get("Location", "").startswith("/console/login?")
            refused = to_login or page.status == 403 or "logged out" in page.text
            assert page.status < 500, (method, path)
            assert refused == (access not in allowed), (method, path, allowed, page.status)
            assert "default-src 'none'" in page.headers["Content-Security-Policy"]


async def test_no_change_is_made_without_the_sessions_own_token(ann, bob):
    for token in ("", bob.csrf, "令牌"):
        for _, method, path in TABLE:
            if method == "POST":
                page = await ann.post(f"/console{path}", csrf=token)
                assert (page.status, page.text) == (403, "This page is out of date. Reload it and try again.")


async def test_only_uploads_may_be_large(ann):
    note = await ann.post("/console/saved-replies", title="Long", text="x" * 1_100_000)
    assert (note.status, note.text) == (413, "That is too large. The limit is 1 MB.")
    page = b"<h1>Gift wrap</h1><p>Gift wrap is free.</p><!--" + b" " * 1_100_000 + b"-->"
    assert (await ann.post("/console/knowledge/upload", file=("wrap.html", page))).status == 204


async def test_odd_input_gets_an_answer_and_no_crash(ann):
    for path in (
        "?view=x&page=-1&q=%00%25_",
        "/refunds?page=" + "9" * 30,
        "/orders?q=%ff&page=999999999999999",
        "/overview?days=100000",
    ):
        assert (await ann.get(f"/console{path}")).status == 200, path
    for path in ("/tickets/%00", "/conversations/a:b:c:d:e", "/attachments/" + "9" * 30, "/orders/%7B%7D"):
        assert (await ann.get(f"/console{path}")).status == 404, path
    for kind in ("multipart/form-data", "application/x-www-form-urlencoded"):
        garbled = await ann.request(
            "POST", "/console/brakes", data=b"\xff\xfe", headers={"Content-Type": kind}
        )
        assert garbled.status == 400


async def test_a_link_from_elsewhere_opens_after_a_login(shop):
    await shop.accounts.set_password(await shop.accounts.add("Ann", "admin"), PASSWORD)
    browser = await shop.browser()
    login = await browser.open((await browser.get("/console/orders/%23ORD-2024-001")).headers["Location"])
    answer = await browser.post("/console/login", name="ann", password=PASSWORD, next=login.value("next"))
    assert "机械键盘" in (await browser.open(answer.headers["Location"])).text

    for elsewhere in (
        "//shop.example/console",
        "https://shop.example",
        "/console.example",
        "/console\r\nX: 1",
    ):
        answer = await browser.post("/console/language", language="zh", next=elsewhere)
        assert answer.headers["Location"] == "/console"
    assert "收件箱" in (await browser.get("/console")).text


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_cookies_are_secure_when_the_public_address_is(tmp_path, scheme):
    address = f"{scheme}://help.shop.example"
    async with running_shop(tmp_path, None, huoji_public_url=address) as shop:
        browser = await shop.browser()
        cookie = (await browser.get("/console/login")).headers["Set-Cookie"]
        assert "HttpOnly" in cookie and "SameSite=Lax" in cookie
        assert ("Secure" in cookie) == (scheme == "https")
        assert [line.split()[-1] for line in shop.told] == [address + shop.setup_path]
        assert (await browser.get("/")).headers["Location"] == "/console"


async def test_a_new_shop_has_every_page_in_both_languages(tmp_path):
    async with running_shop(tmp_path, None) as shop:
        ann = await shop.staff()
        for language, says in (("zh", "还没有订单"), ("en", "No orders yet")):
            await ann.post("/console/language", language=language)
            for _, method, path in TABLE:
                if method == "GET":
                    assert (await ann.get(f"/console{path}")).status < 500, path
            assert says in (await ann.get("/console/orders")).text
