"""The console in Chromium."""

import base64

from playwright.async_api import expect

from tests.console.browsing import button, click, log_in
from tests.console.staffing import PASSWORD, hears
from tests.shops import until

PICTURE = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAUwAOw==")


async def test_a_day_at_the_shop(shop, page):
    await page.goto(shop.setup_path)
    await page.get_by_label("Name").fill("Ann")
    await page.get_by_label("New password").fill(PASSWORD)
    await page.get_by_label("Type it again").fill(PASSWORD)
    await click(button(page, "Get started"))
    await expect(page.get_by_text("Nobody is waiting")).to_be_visible()

    # Two customers ask for a person, and appear without a reload.
    on_telegram, on_wechat = await shop.customer("<b>Zhang</b>"), shop.wechat.customer("o-wang1")
    await on_telegram.ask("转人工")
    await on_wechat.send_image(PICTURE)
    await on_wechat.ask("我要找人工客服")
    await expect(page.locator(".entry")).to_have_count(2)
    await expect(page).to_have_title("(2) Inbox · 极客商城")

    await click(page.locator(".entry", has_text="<b>Zhang</b>"))
    await click(button(page, "Claim"))
    await expect(page.locator("#chat-head")).to_contain_text("With Ann")
    await page.get_by_label("Reply", exact=True).fill("您好，我是 Ann。")
    await click(button(page, "Send"))
    await hears(on_telegram, "您好，我是 Ann。")
    await expect(page.locator(".from-staff")).to_contain_text("Delivered")
    on_telegram.say("<img src=x> 问题解决了，谢谢")
    await expect(page.locator(".from-customer").last).to_contain_text("<img src=x> 问题解决了，谢谢")
    await click(button(page, "Hand back"))
    await hears(on_telegram, "人工服务已结束")
    await expect(page.locator(".entry")).to_have_count(1)

    await click(page.locator(".entry", has_text="WeChat"))
    await expect(page.get_by_alt_text("A photo from the customer")).to_have_js_property("naturalWidth", 1)
    await expect(page.locator("#window")).to_contain_text("closes in 47 h")
    await page.get_by_label("Reply", exact=True).fill("照片收到了，马上为您处理。")
    await page.keyboard.press("Control+Enter")
    await hears(on_wechat, "照片收到了，马上为您处理。")
    await click(button(page, "Close"))
    await expect(page.get_by_text("Nobody is waiting")).to_be_visible()

    # A refund above the limit waits for an admin.
    li = await shop.customer("Li", linked_to="2")
    refund = await shop.ask_refund(li, "ORD-2024-004")
    await click(page.get_by_role("link", name="Refunds"))
    await click(page.get_by_role("link", name=refund.reference))
    await expect(page.get_by_text("Above the automatic limit")).to_be_visible()
    await click(button(page, "Approve"))
    assert "¥4,999" in await hears(li, "正在等待商家打款")
    await click(button(page, "Mark paid"))
    await hears(li, "商家已打款")
    await expect(page.locator(".trail strong")).to_have_text(["Requested", "Approved", "Paid"])

    # A question without an answer gets one.
    await (await shop.customer()).ask("你们招实习生吗？")
    await click(page.get_by_role("link", name="Knowledge"))
    await click(page.get_by_role("link", name="Open questions"))
    question = page.locator(".question", has=page.locator("[value='你们招实习生吗？']"))
    await question.get_by_label("Answer").fill("实习生三月开始招，欢迎来信。")
    await click(button(question, "Add to the FAQ"))
    await expect(question).to_have_count(0)
    assert "实习生三月开始招" in (await (await shop.customer()).ask("请问招不招实习生")).text

    assert page.errors == []


async def test_what_is_typed_survives_updates_refusals_and_reloads(shop, page):
    customer = await shop.customer()
    await customer.ask("键盘保修多久？")
    ticket = await shop.hand_off(customer)
    await log_in(shop, page)
    await page.goto(f"/console/tickets/{ticket.reference}")
    await click(page.get_by_text("Why it said that").first)
    reply = page.get_by_label("Reply", exact=True)
    await reply.fill("Half a")

    await customer.ask("在吗")
    await expect(page.locator(".from-customer").last).to_contain_text("在吗")
    await page.keyboard.type(" reply")
    await expect(reply).to_have_value("Half a reply")
    await expect(page.locator(".why").first).to_have_attribute("open", "")

    await page.locator(".entry").focus()
    await shop.hand_off(await shop.customer("Second"))
    await expect(page.locator(".entry")).to_have_count(2)
    await shop.app.shop.staff_tickets.claim(ticket.reference, "Bob")  # which moves it down the queue
    await expect(page.locator(".entry").last).to_contain_text("Bob")
    await expect(page.locator(".entry").last).to_be_focused()

    await click(button(page, "Send"))
    await expect(page.get_by_role("alert")).to_have_text("A colleague is already talking to this customer.")
    await click(button(page, "Take over"))
    await expect(page.locator("#chat-head")).to_contain_text("With Ann")
    await expect(reply).to_have_value("Half a reply")

    await click(button(page, "Suggest"))
    await expect(reply).not_to_have_value("Half a reply")
    assert (await reply.input_value()).startswith("Half a reply\n")
    await click(button(page, "Send"))
    assert "保修" in await hears(customer, "Half a reply")
    await expect(reply).to_have_value("")
    assert [error for error in page.errors if "409" not in error] == []


async def test_the_inbox_changes_whole_rings_and_takes_a_picture(shop, page):
    customer = await shop.customer()
    ticket = await shop.hand_off(customer)
    await log_in(shop, page)
    await page.add_init_script(
        "window.tones = 0; OscillatorNode.prototype.start = OscillatorNode.prototype.stop = () => tones++;"
        "window.notices = []; document.hasFocus = () => false;"
        "window.Notification = class { constructor(title) { notices.push(title) }"
        "static requestPermission = async () => 'granted' }"
    )
    await page.goto(f"/console/tickets/{ticket.reference}")
    for label, kind in (("Sound", "sound"), ("Desktop notification", "desktop")):
        await page.get_by_label(label).check()
        await until(lambda kind=kind: page.evaluate(f"localStorage['alert {kind}'] == 'on'"))
    await page.evaluate("""() => {
        window.seen = new Set(); tones = 0;
        const parts = () => document.querySelectorAll('.count, #chat-head .badge');
        const note = () => parts().forEach(e => seen.add(e.textContent));
        const changes = {subtree: true, childList: true, characterData: true};
        new MutationObserver(note).observe(document.body, changes);
    }""")
    await shop.hand_off(await shop.customer("Second"))
    await until(lambda: page.evaluate("tones > 0 && seen.has('2')"))
    assert await page.evaluate("notices") == ["A customer is waiting"]

    picture = {"name": "a.png", "mimeType": "image/png", "buffer": await page.screenshot()}
    await page.get_by_label("Attach").set_input_files(picture)
    await click(button(page, "Send"))
    await expect(page.get_by_alt_text("A picture from staff")).to_have_js_property("naturalWidth", 1360)
    await expect(page.locator("#attached")).to_be_hidden()
    for text in ("ORD-2024-001", "0001"):
        customer.say(text)
    await expect(page.locator("#orders .mini")).to_contain_text("ORD-2024-001")
    assert set(await page.evaluate("[...seen]")) == {"1", "2", "Waiting", "Claimed"}
    assert page.errors == []


async def test_an_import_is_previewed_first_and_pages_fit_a_phone(shop, page):
    await log_in(shop, page)
    await page.set_viewport_size({"width": 360, "height": 740})
    await page.goto("/console/import")
    table = f"order_id,customer_id,product,amount,status\nNEW-1,9,{'W' * 200},12.50,pending\n"
    await page.get_by_label("File").set_input_files(
        {"name": "new.csv", "mimeType": "text/csv", "buffer": table.encode()}
    )
    await click(button(page, "Preview"))
    await expect(page.locator("#preview")).to_contain_text("¥12.50")
    assert await shop.app.shop.orders.get("NEW-1") is None
    await click(button(page, "Import"))
    await expect(page.locator("#preview")).to_contain_text("1 new, 0 updated")

    ticket = await shop.hand_off(await shop.customer("W" * 64, linked_to="9"))
    for path in ("", f"/tickets/{ticket.reference}", "/orders?q=NEW", "/orders/NEW-1", "/overview"):
        await page.goto(f"/console{path}")
        too_wide = (
            "[...document.querySelectorAll('html, main, .inbox')].some(e => e.scrollWidth > innerWidth)"
        )
        assert not await page.evaluate(too_wide), path

    await page.set_viewport_size({"width": 1280, "height": 720})
    await page.goto(f"/console/tickets/{ticket.reference}")
    assert await page.locator(".entry strong").evaluate(
        "e => e.scrollWidth <= e.clientWidth && e.clientWidth > 150"
    )
    assert page.errors == []
