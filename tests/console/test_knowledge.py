from datetime import timedelta
from urllib.parse import urlencode

from playwright.async_api import expect

from huoji import clock
from tests.console.browsing import click, log_in

WRAP = "# 礼品包装\n\n礼品包装每件收费 {} 元，附赠贺卡。"


def document(name):
    return "/console/knowledge/document?" + urlencode({"name": name})


async def test_a_document_is_uploaded_edited_and_deleted_and_the_bot_follows(shop, ann):
    async def answer():
        return (await (await shop.customer()).ask("礼品包装怎么收费？")).text

    file = ("礼品 & 包装.md", WRAP.format(17).encode("gbk"))
    assert (await ann.post("/console/knowledge/upload", file=file)).status == 204
    assert "17 元" in await answer()
    assert "Tick “Replace”" in (await ann.post("/console/knowledge/upload", file=file)).text

    editor = await ann.get(document(file[0]))
    assert editor.html.textarea.text.strip() == WRAP.format(17)
    edit = {"name": file[0], "digest": editor.value("digest")}
    await ann.post("/console/knowledge/document", text=WRAP.format(23), **edit)
    late = await ann.post("/console/knowledge/document", text=WRAP.format(99), **edit)
    assert "changed while you were editing" in late.text
    assert "23 元" in await answer()

    await ann.post("/console/knowledge/delete", name=file[0])
    assert "23 元" not in await answer()


async def test_a_document_for_staff_stays_so_until_its_switch_is_set(shop, ann):
    await ann.post("/console/knowledge/upload", file=("wrap.md", WRAP.format(17).encode()), internal="on")
    search = "/console/knowledge/search?" + urlencode({"q": "礼品包装怎么收费"})
    assert "17 元" not in (await ann.get(search)).text
    assert "17 元" in (await ann.get(search + "&internal=on")).texts(".verdict")[0]

    async def audiences():
        return [each.internal for each in await shop.app.knowledge.documents() if "wrap" in each.name]

    again = {"file": ("wrap.md", WRAP.format(18).encode()), "replace": "on"}
    await ann.post("/console/knowledge/upload", **again)
    assert await audiences() == [True]
    await ann.post("/console/knowledge/audience", name="wrap.md", audience="customers")
    assert await audiences() == [False]
    await ann.post("/console/knowledge/upload", internal="on", **again)
    assert await audiences() == [True]


async def test_what_cannot_be_a_document_is_refused_with_its_cause(shop, ann):
    before = await shop.app.knowledge.documents()
    assert (
        "tool.exe cannot be read"
        in (await ann.post("/console/knowledge/upload", file=("tool.exe", b"MZ"))).text
    )
    for name, says in (("../notes", "no part begins with a dot"), ("returns", "already a document")):
        assert says in (await ann.post("/console/knowledge/document", name=name, text="Words.")).text
    assert await shop.app.knowledge.documents() == before


async def test_open_questions_are_grouped_and_one_that_is_unticked_stays_open(shop, ann):
    for question in ("你们招实习生吗？", "请问你们招实习生吗"):
        await (await shop.customer()).ask(question)
    customer = await shop.customer()
    customer.press(list((await customer.ask("键盘保修多久？")).buttons)[1])
    await customer.next_message()
    page = await ann.get("/console/questions")
    assert page.texts(".question .badge") == ["Asked 2×", "Asked 1×", "Not helpful 1×"]
    group = {name: page.value(name) for name in ("ids", "first")}
    await ann.post("/console/questions/answer", question="有食堂吗", answer="没有。", **group)
    assert page.value("phrasing") in [
        each.phrasings[0] for each in await shop.app.knowledge.questions.groups()
    ]
    await ann.post("/console/questions/dismiss", ids=page.value("ids"))
    assert (await ann.get("/console/questions")).value("question") == "键盘保修多久？"


async def test_the_assistant_answers_with_links_that_open(bob):
    answer = await bob.post("/console/assistant", question="ORD-2024-004")
    assert "智能手机" in answer.text
    assert "李四" in (await bob.get(answer.html.a["href"])).text


async def test_the_owner_corrects_a_reply_and_sees_what_customers_now_get(shop, ann):
    customer = await shop.customer()
    await customer.ask("你们有实体店吗")
    ticket = await shop.hand_off(customer)
    shown = await ann.get(f"/console/tickets/{ticket.reference}")
    page = await ann.get(shown.html.find("a", string="Correct this")["href"])
    assert "只在线上销售" in page.texts(".reply-source")[0]
    assert page.value("question") == "你们有实体店吗"

    entry = await ann.get(page.html.select_one(".reply-source a")["href"])
    fields = {name: entry.value(name) for name in ("name", "key", "ask", "question")}
    saved = await ann.post("/console/knowledge/entry", answer="深圳有一家。", **fields)
    assert "深圳有一家。" in (await ann.get(saved.headers["Location"])).texts(".verdict.is-good")[0]
    assert (await ann.post("/console/knowledge/entry", answer="太晚了。", **fields)).status == 409

    correction = {"question": "键盘保修多久", "answer": "现在保五年。"}
    saved = await ann.post("/console/knowledge/correct", **correction)
    assert "Customers now get this" in (await ann.get(saved.headers["Location"])).text
    assert "现在保五年。" in (await (await shop.customer()).ask("键盘质保几年")).text
    assert "现在保五年。" not in (await (await shop.customer()).ask("耳机保修多久")).text
    saved = await ann.post("/console/knowledge/correct", expires="2020-01-01", **correction)
    assert "does not get it" in (await ann.get(saved.headers["Location"])).text

    for question in ("转人工", "你们卖电竞椅吗"):
        assert (await ann.get("/console/knowledge/search?" + urlencode({"q": question}))).texts(".from-bot")
    assert await shop.app.shop.tickets.listing() == [ticket]
    assert await shop.app.knowledge.questions.groups() == []


async def test_a_notice_outlasts_an_expired_login_and_then_changes_the_answer(shop, ann, page):
    async def open_the_form():
        await log_in(shop, page)
        await page.goto("/console/knowledge/notice")

    day = clock.now().date() + timedelta(days=9)
    text = f"仓库放假盘点，期间的订单{day.month}月{day.day}日起陆续发货"
    await open_the_form()
    await page.get_by_label("What customers are told").fill(text)
    await expect(page.get_by_label("Last day")).to_have_value(str(day))
    await expect(page.locator("[value=dispatch_time]")).to_be_checked()
    await page.context.clear_cookies()
    await click(page.get_by_role("button", name="Save and ask again"))
    await expect(page.get_by_role("alert")).to_contain_text("logged out")
    await open_the_form()
    await click(page.get_by_role("button", name="Save and ask again"))
    await expect(page.locator(".verdict.is-good")).to_contain_text(text)
    assert text in (await (await shop.customer()).ask("什么时候发货")).text

    await ann.post("/console/knowledge/notice", text="早已结束", expires="2020-01-01")
    await ann.post("/console/knowledge/notice", text="还没开始", starts="2099-01-01", expires="2099-01-02")
    listed = (await ann.get("/console/knowledge/notices")).texts(".notice strong + .badge")
    assert listed == ["Current", "Upcoming", "Expired"]
