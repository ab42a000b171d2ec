import asyncio

from huoji.console.display import link_to
from huoji.console.repository.threads import LINES_SHOWN
from huoji.messages import ConversationKey, Reply
from huoji.shop.tickets.model import TicketRequest
from huoji.store.transcript import say
from tests.console.staffing import hears, running_shop
from tests.shops import until
from tests.standins.model import ModelStandIn, Status


def page_of(ticket):
    return link_to("tickets", ticket.reference)


async def shows(browser, path, selector, wanted):
    async def matches():
        return (await browser.get(path)).texts(selector) == wanted

    await until(matches, 30)


async def test_one_of_two_gets_a_ticket_and_a_form_sent_twice_speaks_once(shop, bob):
    mei, customer = await shop.staff("Mei", "agent"), await shop.customer()
    here = page_of(await shop.hand_off(customer))
    claims = await asyncio.gather(bob.post(f"{here}/claim"), mei.post(f"{here}/claim"))
    assert sorted(claim.status for claim in claims) == [204, 409]
    winner, loser = (bob, mei) if claims[0].status == 204 else (mei, bob)
    for action in ("reply", "close", "hand-back"):
        assert (await loser.post(f"{here}/{action}", text="Mine")).status == 409

    await winner.post(f"{here}/note", text="A difficult one")
    for key, text in (("a", "Hello"), ("a", "Hello"), ("b", "Hello"), ("b", "Goodbye")):
        await winner.post(f"{here}/reply", key=key, text=text)
    await hears(customer, "Goodbye")
    assert [each.text for each in customer.received[2:]] == ["Hello", "Hello", "Goodbye"]
    assert (await loser.get(here)).texts(".note .words") == ["A difficult one"]
    assert len((await winner.get("/console?view=mine")).texts(".entry")) == 1
    assert (await loser.get("/console?view=mine")).texts(".entry") == []
    await winner.post(f"{here}/close")
    assert len((await loser.get("/console?view=closed")).texts(".entry")) == 1


async def test_replies_behind_a_held_one_are_held_until_the_customer_writes(shop, ann, skip_ahead):
    customer = shop.wechat.customer()
    here = page_of(await shop.hand_off(customer))
    await ann.post(f"{here}/reply", text="In time")
    await shows(ann, here, ".from-staff .delivery", ["Delivered"])
    skip_ahead(hours=49)
    await ann.post(link_to("conversations", "wechat:customer") + "/take-over")
    here = page_of(await shop.app.shop.tickets.open_handoff("wechat:customer"))
    for text in ("Late", "Later"):
        await ann.post(f"{here}/reply", text=text)
    await shows(ann, here, ".from-staff .delivery", ["Delivered", "Held", "Held"])
    assert "reply window has closed" in (await ann.get(here)).texts("#window")[0]
    await customer.say("还在吗")
    await shows(ann, here, ".from-staff .delivery", ["Delivered"] * 3)


async def test_a_reply_that_cannot_arrive_says_why(shop, ann):
    customer = await shop.customer()
    here = page_of(await shop.hand_off(customer))
    customer.chat.blocked = True
    await ann.post(f"{here}/reply", text="Hello")
    await shows(ann, here, ".from-staff .delivery", ["Failed"])
    assert "blocked" in (await ann.get(here)).texts(".from-staff .trouble")[0]


async def test_attachments_are_never_active_content(shop, ann):
    customer, script = await shop.customer(), b"<svg><script>alert(1)</script></svg>"
    customer.send_document(script, '发票 "1".svg', "image/svg+xml")
    await customer.next_message()
    customer.send_photo(script)
    await customer.next_message()
    chat = await ann.get(link_to("conversations", f"telegram:{customer.id}"))
    file, photo = [await ann.get(link["href"]) for link in chat.html.select(".bubble a")]
    assert file.body == photo.body == script
    assert (file.headers["Content-Type"], photo.headers["Content-Type"]) == (
        "application/octet-stream",
        "image/jpeg",
    )
    assert (
        file.headers["Content-Disposition"] == "attachment; filename*=UTF-8''%E5%8F%91%E7%A5%A8%20%221%22.svg"
    )
    for each in (file, photo):
        assert each.headers["X-Content-Type-Options"] == "nosniff"
        assert "sandbox" in each.headers["Content-Security-Policy"]


async def test_a_customers_text_is_markup_on_no_page(shop, ann):
    markup = '"><i id=planted>'
    customer = await shop.customer(markup, linked_to="2")
    refund = await shop.ask_refund(customer, "ORD-2024-004", markup)
    await customer.ask(f"你们招实习生吗{markup}")
    here = page_of(await shop.hand_off(customer))
    for path in ("/console", here, link_to("refunds", refund.reference), "/console/questions"):
        page = await ann.get(path)
        assert b"id=planted&gt;" in page.body, path
        assert page.html.select("#planted") == [], path


async def test_staff_link_a_chat_and_then_see_its_orders_and_profile(shop, bob):
    customer = await shop.customer()
    await customer.ask("我是金卡会员")
    here = page_of(await shop.hand_off(customer))
    assert (await bob.get(here)).texts("a.mini") == []
    assert "No order has “77”" in (await bob.post(f"{here}/link", customer="77")).text
    await bob.post(f"{here}/link", customer=" 1 ")
    page = await bob.get(here)
    assert len(page.texts("a.mini")) == 3
    assert "金卡" in page.texts("#profile")[0]
    assert page.texts(".note .words") == ["Linked this chat to customer 1."]
    assert "SF1234567890" in (await customer.ask("ORD-2024-001 到哪了")).text


async def test_an_admin_finds_and_takes_over_a_chat_that_has_no_ticket(shop, ann):
    customer = await shop.customer("Zhang San")
    await customer.ask("键盘保修多久？")
    await (await shop.customer("Li Si")).ask("你好")
    (entry,) = (await ann.get("/console?view=chats&q=zhang")).html.select(".entry")
    why = (await ann.get(entry["href"])).texts(".why")[0]
    assert why.startswith("Why it said that It found the answer under “")
    for part in ("A question", "Used", "search_knowledge", "understand", "No model was called"):
        assert part in why

    here = (await ann.post(entry["href"].partition("?")[0] + "/take-over")).headers["Location"]
    await hears(customer, "人工客服已接入")
    customer.say("耳机保修多久？")
    await shows(ann, here, ".line:last-child .bubble", ["耳机保修多久？"])
    assert len(customer.received) == 2


async def test_a_long_conversation_is_read_in_pages(shop, ann):
    customer = await shop.customer()
    here = page_of(await shop.hand_off(customer))
    async with shop.app.database.write() as connection:
        for n in range(LINES_SHOWN):
            await say(connection, ConversationKey("telegram", str(customer.id)), Reply(text=f"line {n}"))
    latest = await ann.get(here)
    assert latest.texts(".bubble") == [f"line {n}" for n in range(LINES_SHOWN)]
    earlier = await ann.get(latest.html.select_one("#earlier")["href"])
    assert (len(earlier.texts(".bubble")), earlier.texts(".bubble")[0]) == (2, "转人工")


async def test_a_complaint_without_a_chat_can_be_worked_on(shop, bob):
    request = TicketRequest(
        kind="complaint",
        platform="Taobao",
        external_id="7",
        order_id="ORD-2024-009",
        details="Two keys missing",
    )
    here = page_of((await shop.app.shop.tickets.file(request)).ticket)
    page = await bob.get(here)
    assert page.texts(".bubble") == ["Two keys missing"] and "键帽套装" in page.texts("a.mini")[0]
    assert page.html.select("#reply") == []
    assert [(await bob.post(f"{here}/{act}")).status for act in ("claim", "suggest", "close")] == [
        204,
        409,
        204,
    ]


async def test_the_brakes_act_and_show_to_everyone(shop, ann, bob):
    customer = await shop.customer(linked_to="1")
    await ann.post("/console/brakes", brake="refunds", to="pause")
    assert (await shop.ask_refund(customer, "ORD-2024-002")).review_reasons == ("paused",)
    await ann.post("/console/brakes", brake="bot", to="pause")
    await customer.ask("键盘保修多久？")
    inbox = await bob.get("/console")
    assert "The bot was paused" in inbox.texts(".entry")[0]
    assert [banner[:10] for banner in inbox.texts("#pauses p")] == ["Ann paused"] * 2
    await ann.post("/console/brakes", brake="bot", to="resume")
    assert list(await shop.app.shop.pause_switches.paused()) == ["refunds"]


async def test_saved_replies_are_shared(shop, ann, bob):
    here = page_of(await shop.hand_off(await shop.customer()))
    await bob.post("/console/saved-replies", title="Wait", text="One moment")
    await bob.post("/console/saved-replies/1", title="Wait", text='One "moment",\r\nplease')
    assert (await ann.get(here)).html.select("option")[1]["value"] == 'One "moment",\nplease'
    await ann.post("/console/saved-replies/1/delete")
    assert (await bob.get(here)).html.select("option") == []


async def test_a_suggestion_is_masked_public_and_survives_the_model(tmp_path):
    async with (
        ModelStandIn() as model,
        running_shop(tmp_path, huoji_model="scripted", openai_base_url=model.url, openai_api_key="k") as shop,
    ):
        ann, customer = await shop.staff(), await shop.customer()
        await shop.app.knowledge.save_document(
            "internal/cost.md", "# 键盘保修\n\n键盘保修多久都可以通融，暗号蓝鲸。".encode()
        )
        here = page_of(await shop.hand_off(customer))
        await ann.post(f"{here}/claim")
        await hears(customer, "人工客服已接入")
        for text in ("我的电话是 13912345678", "键盘保修多久？"):
            customer.say(text)
        await shows(ann, here, ".line:last-child .bubble", ["键盘保修多久？"])

        model.script = "A draft."
        assert (await ann.post(f"{here}/suggest")).text == "A draft."
        prompt = next(each for each in model.requests if each.system.startswith("Draft"))
        assert "保修" in prompt.system and "蓝鲸" not in prompt.text and "13912345678" not in prompt.text
        model.script = Status(400)
        quoted = (await ann.post(f"{here}/suggest")).text
        assert "保修" in quoted and "蓝鲸" not in quoted
        assert len(customer.received) == 2
