"""The chat bubble in Chromium, on a site of another name than the chat's."""

import os

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from playwright.async_api import async_playwright, expect
from pydantic import ValidationError
from sqlalchemy import select

from huoji.adapters.web.plugin import WebOptions
from huoji.store.tables.messaging import inbox
from tests.adapters.web.visitor import visiting
from tests.servers import free_port, require
from tests.shops import open_shop, serving

LINKS = {
    "见 https://a.example/商品/K87机械键盘。": ["https://a.example/商品/K87机械键盘"],
    "请看https://a.example/help了解详情": ["https://a.example/help"],
    "请看https://a.example/p?q=键盘，或https://a.example吧": [
        "https://a.example/p?q=键盘",
        "https://a.example",
    ],
    "请看https://a.example/K87键盘.html": ["https://a.example/K87键盘.html"],
    "链接：https://a.example/iPhone手机壳": ["https://a.example/iPhone手机壳"],
    "(see https://a.example/Tea_(drink)), or https://店铺.example/.": [
        "https://a.example/Tea_(drink)",
        "https://店铺.example/",
    ],
}


def test_an_origin_is_a_site_as_a_browser_spells_it():
    given = WebOptions(origins=("https://Shop.example:443/products/", "http://localhost:8080"))
    assert given.origins == ("https://shop.example", "http://localhost:8080")
    for wrong in ("shop.example", "*", "https://*.example", "https://a.example; script-src *"):
        with pytest.raises(ValidationError):
            WebOptions(origins=(wrong,))


async def test_the_bubble_works_on_a_listed_site_without_cookies(tmp_path):
    port, attributes = free_port(), []
    site = f"http://localhost:{port}"

    async def product_page(_):
        tag = f'<script src="{app.settings.public_url}/chat/widget.js" {" ".join(attributes)}></script>'
        policy = (
            f"default-src 'none'; script-src {app.settings.public_url}; frame-src {app.settings.public_url}"
        )
        html = f'<!doctype html><html lang="en"><title>机械键盘</title>{tag}'
        return web.Response(text=html, content_type="text/html", headers={"Content-Security-Policy": policy})

    pages = web.Application()
    pages.router.add_get("/keyboard", product_page)
    expect.set_options(timeout=30_000)
    async with (
        open_shop(tmp_path, config={"web": {"origins": [site]}}) as app,
        serving(app),
        TestServer(pages, port=port),
        async_playwright() as playwright,
    ):
        browser = await playwright.chromium.launch(
            executable_path=require("chromium"),
            args=["--disable-background-networking", "--test-third-party-cookie-phaseout"],
            chromium_sandbox=os.geteuid() != 0,
        )
        page = await browser.new_page()
        chat, errors = page.frame_locator("iframe"), []
        page.on("pageerror", lambda error: errors.append(error))
        box, bubble = chat.get_by_role("textbox"), page.get_by_role("button", name="Chat with 极客商城")

        async def open_chat():
            await page.goto(f"{site}/keyboard")
            await bubble.click()
            await expect(chat.locator("#presence")).not_to_be_empty()

        async def write(text):
            await box.fill(text)
            await box.press("Enter")

        await page.goto(f"http://127.0.0.1:{port}/keyboard")
        await expect(bubble).to_have_count(0)

        # A message that could not be sent, and a draft that is too long, are there after a reload.
        await open_chat()
        await page.route("**/chat/messages", lambda route: route.fulfill(status=429))
        await write("Talk to a person")
        await expect(chat.locator(".unsent")).to_contain_text("Try again later")
        await write("长" * 2001)
        await expect(chat.get_by_role("alert")).to_contain_text("has 2001 characters")
        await page.unroute("**/chat/messages")
        await open_chat()
        await expect(box).to_have_value("长" * 2001)
        await expect(chat.locator("#lines .bot")).to_contain_text("T-")
        async with app.database.read() as connection:
            (message,) = await connection.scalars(select(inbox.c.message))
        assert message["page"] == {"title": "机械键盘", "url": f"{site}/keyboard"}

        (ticket,) = await app.shop.tickets.listing()
        files = [("a.png", await page.screenshot()), ("发票.html", b"<script>alert(1)</script>")]
        await app.staff_replies.send(ticket.reference, "amy", "\n".join(LINKS), files=files, once_key="a")
        await expect(chat.locator(".staff a")).to_have_text(
            [link for each in LINKS.values() for link in each]
        )
        await expect(chat.get_by_alt_text("Photo")).to_have_js_property("naturalWidth", 1280)
        async with page.expect_download() as saving:
            await chat.get_by_role("button", name="发票.html").click()
        assert (await (await saving.value).path()).read_bytes() == files[1][1]

        # A customer who has logged in has a chat of their own, and is linked once.
        for _ in range(2):
            attributes[:] = [f'data-code="{(await app.shop.identity.mint_link("2")).code}" data-customer="2"']
            await open_chat()
            await expect(chat.locator("#lines .bot")).to_have_count(1)
        await chat.get_by_role("button", name="My orders").click()
        await expect(chat.locator("#lines .bot").nth(1)).to_contain_text("ORD-2024-004")

        attributes.clear()
        await app.shop.staff_tickets.close(ticket.reference, "amy")
        await app.shop.pause_switches.pause("bot", "amy")
        await open_chat()
        await expect(chat.locator("#presence")).to_contain_text("paused")
        await expect(chat.locator("#lines")).not_to_contain_text("ORD-2024-004")
        await chat.get_by_role("button", name="Close the chat").click()
        await expect(bubble).to_be_focused()
        assert (await page.context.cookies(), errors) == ([], [])
        await browser.close()


async def test_the_page_in_view_names_the_product_only_on_a_listed_site(tmp_path):
    async with (
        open_shop(tmp_path, config={"web": {"origins": ["https://shop.example"]}}) as app,
        serving(app),
    ):
        for site, is_priced in (("https://shop.example", True), ("https://shop.example.net", False)):
            async with visiting(app) as visitor:
                page = {"title": "机械键盘 - 极客商城", "url": f"{site}/keyboard"}
                assert ("¥" in (await visitor.say("这个多少钱", page=page))["text"]) == is_priced
