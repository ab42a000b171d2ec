import os

import pytest
from argon2 import PasswordHasher, profiles
from playwright.async_api import async_playwright, expect

from huoji.console import passwords
from tests.console.browsing import MARK_LEAVING
from tests.console.staffing import running_shop
from tests.servers import require


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    monkeypatch.setattr(passwords, "_hasher", PasswordHasher.from_parameters(profiles.CHEAPEST))


@pytest.fixture
async def shop(tmp_path):
    async with running_shop(tmp_path / "shop") as shop:
        yield shop


@pytest.fixture
async def ann(shop):
    return await shop.staff("Ann", "admin")


@pytest.fixture
async def bob(shop):
    return await shop.staff("Bob", "agent")


@pytest.fixture
async def page(shop):
    """A Chromium tab in English that says yes when asked. Its errors gather in `page.errors`."""
    expect.set_options(timeout=30_000)
    switches = ["--disable-background-networking", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=require("chromium"), args=switches)
        page = await browser.new_page(locale="en", viewport={"width": 1360, "height": 820}, base_url=shop.url)
        await page.add_init_script(MARK_LEAVING)
        page.errors = []
        # Chromium reports a breach of the content security policy as a console error.
        page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
        await browser.close()
