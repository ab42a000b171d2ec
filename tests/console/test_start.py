"""An owner takes an empty shop to its first customers, in Chromium alone."""

from datetime import timedelta
from types import SimpleNamespace

import pytest
from playwright.async_api import expect
from yarl import URL

from huoji import clock
from tests.console.browsing import button, click
from tests.console.staffing import PASSWORD, hears
from tests.shops import make_shop_directory, supervised, until
from tests.standins.telegram import TelegramStandIn


@pytest.fixture
async def shop(tmp_path):
    directory = make_shop_directory(tmp_path / "shop", None)
    async with supervised(directory) as told:
        await until(lambda: told)
        yield SimpleNamespace(url=directory.settings.public_url, setup_path=URL(told[-1].split()[-1]).path)


async def upload(page, text):
    file = {"name": "export.csv", "mimeType": "text/csv", "buffer": text.encode()}
    await page.locator("[type=file]").set_input_files(file)
    await click(button(page, "Preview"))
    await click(page.locator("button[name=previewed]"))
    await page.locator("#preview a.button").wait_for()
    await click(page.get_by_role("link", name="Continue"))


async def test_from_an_empty_shop_to_an_answer_a_refund_and_a_hand_off(shop, page):
    await page.goto(shop.setup_path)
    await page.get_by_label("Name").fill("Ann")
    await page.get_by_label("New password").fill(PASSWORD)
    await page.get_by_label("Type it again").fill(PASSWORD)
    await click(button(page, "Get started"))

    await page.get_by_label("Shop name").fill("Fern Pottery")
    await page.get_by_label("Shop language").select_option("en")
    await page.get_by_label("Currency").select_option("GBP")
    await page.get_by_label("Time zone").select_option("Europe/London")
    await click(button(page, "Save and continue"))

    await click(page.get_by_role("link", name="Answer the standard questions"))
    question = page.locator("form.standard").first
    await question.locator("[name=answer]").fill("We ship within two working days.")
    await click(question.locator("button").first)
    await click(page.get_by_role("link", name="Continue"))

    await click(page.get_by_role("link", name="Import products"))
    await upload(page, "name,sku,price,stock\nSpeckled mug,MUG-1,18.50,12\n")
    await click(page.get_by_role("link", name="Import orders"))
    placed = (clock.now() - timedelta(hours=2)).isoformat()
    await upload(
        page,
        "order_id,customer_id,email,product,amount,status,ordered_at\n"
        f"FP-10021,c1,jo@example.com,Speckled mug,18.50,pending,{placed}\n",
    )
    await expect(page.locator("#model")).to_be_visible()
    await click(button(page, "Skip for now"))

    async with TelegramStandIn(rate_limits=False) as telegram:
        await page.get_by_label("Turn the web chat on").check()
        await click(button(page, "Save").first)
        card = page.locator("#telegram")
        await click(card.locator("summary").first)
        await click(card.get_by_text("More options"))
        await card.get_by_label("Telegram API address").fill(telegram.url)
        await card.get_by_label("Bot token").fill("123456:not-the-token")
        await click(button(card, "Test"))
        await expect(card).to_contain_text("Telegram rejected the token")
        await card.get_by_label("Bot token").fill(telegram.token)
        await click(button(card, "Save"))
        await expect(card.locator("summary .badge")).to_have_text("Set up")
        await click(page.get_by_role("link", name="Next step"))

        await page.get_by_label("Ask as a customer would").fill("How much is the speckled mug?")
        await click(button(page, "Ask"))
        await expect(page.locator("#tried")).to_contain_text("£18.50")
        await click(button(page, "Next step"))
        await expect(page.get_by_text("Your shop is ready")).to_be_visible()

        await page.goto("/chat")
        for said, heard in (
            ("I want a refund for order FP-10021", "e-mail"),
            ("jo@example.com", "£18.50"),
            ("confirm", "waiting for our staff"),
        ):
            await page.locator("textarea").fill(said)
            await page.keyboard.press("Enter")
            await expect(page.locator("#lines > :last-child")).to_contain_text(heard)
        await page.goto("/console/refunds")
        await expect(page.locator("main")).to_contain_text("FP-10021")

        customer = telegram.customer(name="Sam")
        await customer.ask("I want to talk to a person")
        await page.goto("/console")
        await expect(page.locator(".checklist-banner")).to_have_count(0)
        await click(page.locator(".entry", has_text="Sam"))
        await page.get_by_label("Reply", exact=True).fill("Hello, this is Ann.")
        await click(button(page, "Send"))
        await hears(customer, "Hello, this is Ann.")
    assert page.errors == []
