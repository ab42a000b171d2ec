import os

from playwright.async_api import async_playwright, expect

from tests.adapters.web.visitor import staff_reply
from tests.servers import require
from tests.shops import open_shop, serving

MARKUP = "<img src=x onerror=alert(1)>"
PATIENCE = 30_000


async def test_a_newcomer_plays_the_customer(tmp_path):
    arguments = ["--disable-background-networking"]
    async with open_shop(tmp_path) as app, serving(app), async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=require("chromium"), args=arguments, chromium_sandbox=os.geteuid() != 0
        )
        page = await browser.new_page(locale="zh-CN", viewport={"width": 1280, "height": 800})
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda said: "Content Security Policy" in said.text and errors.append(said.text))

        async def hears(text, role="bot"):
            await expect(page.locator(f"#lines .{role}").last).to_contain_text(text, timeout=PATIENCE)

        async def writes(text):
            await page.get_by_role("textbox").fill(text)
            await page.keyboard.press("Enter")

        await page.goto(f"{app.directory.settings.public_url}/chat")
        order = page.get_by_role("article").filter(has_text="ORD-2024-002")
        await order.get_by_role("button", name="申请退款").click()
        await hears("手机")
        await order.get_by_role("button", name="尾号 0001").click()
        await page.get_by_role("button", name="确认退款").click()
        await hears("R-")
        await expect(page.get_by_role("button", name="确认退款")).to_have_count(0)

        async def lose_the_response(route):
            await route.fetch()
            await route.abort()

        await page.route("**/chat/messages", lose_the_response, times=1)
        await writes(MARKUP)
        await hears(MARKUP, "customer")
        await expect(page.locator(".unsent")).to_have_count(0, timeout=PATIENCE)
        await expect(page.get_by_text(MARKUP, exact=True)).to_have_count(1)

        link = await app.shop.identity.mint_link("2")
        await page.set_viewport_size({"width": 375, "height": 700})
        await page.goto(f"{page.url}?start={link.code}")
        await page.get_by_role("button", name="我的订单").click()
        await hears("ORD-2024-004")
        assert link.code not in page.url
        await expect(page.get_by_text(MARKUP, exact=True)).to_have_count(1)

        photo = {"name": "shot.png", "mimeType": "image/png", "buffer": await page.screenshot()}
        await page.locator("#photo").set_input_files(photo)
        await expect(page.get_by_alt_text("图片")).to_have_js_property("naturalWidth", 375, timeout=PATIENCE)
        await writes("/human")
        await hears("T-")
        await staff_reply(app, f"在的 {MARKUP}")
        await hears(f"在的 {MARKUP}", "staff")
        await expect(page.get_by_role("status")).to_have_text("人工客服服务中")
        assert await page.evaluate("document.documentElement.scrollWidth") == 375
        assert errors == []
        await browser.close()
