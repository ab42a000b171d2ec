"""Finding a customer, seeing what they want, and finishing the work."""

from urllib.parse import quote

from huoji.agents.understanding.substance import is_courtesy
from huoji.console.display import link_to
from huoji.messages import ConversationKey, Reply
from huoji.store.message_search import MessageSearch
from huoji.store.transcript import say
from tests.console.staffing import hears, running_shop
from tests.console.test_inbox import page_of, shows
from tests.shops import until

PNG = b"\x89PNG\r\n\x1a\n picture"


async def names_found(browser, query):
    return (await browser.get(f"/console?q={quote(query)}")).texts(".entry strong")


async def test_one_search_finds_a_customer_by_anything_in_any_tab(shop, ann):
    li, other = await shop.customer("Lily", linked_to="2"), await shop.customer("Zhang Wei")
    refund = await shop.ask_refund(li, "ORD-2024-004")
    await li.ask("包装上印着蓝鲸吗")
    ticket = await shop.hand_off(li)
    await ann.post(f"{page_of(ticket)}/close")
    await other.ask("Do you sell gaming chairs?")
    await MessageSearch(shop.app.database).index_new_lines()

    for query in (
        *(
            "ORD-2024-004",
            "ord2024004",
            "李四",
            "lil",
            "+86 138-0000-0002",
            "138 0000 0002",
            "蓝鲸",
            "包裝 蓝鲸",
        ),
        *(refund.reference.lower(), ticket.reference[2:], f"#{str(li.id)[-5:]}"),
    ):
        assert await names_found(ann, query) == ["Lily"], query
    assert await names_found(ann, "wei zhang") == await names_found(ann, "chair") == ["Zhang Wei"]
    assert refund.reference in (await ann.get(f"/console?q={refund.reference}")).texts(".found .mini")[0]
    for query in ("李四 手机", "(138) 0000-0002 手机", "2024 004 0002", "ord2024004"):
        orders = await shop.app.shop.orders.search(query)
        assert [order.order_id for order in orders] == ["ORD-2024-004"], query

    async with shop.app.database.write() as connection:
        for n in range(100):
            await say(connection, ConversationKey("telegram", str(other.id)), Reply(text=f"line {n}"))
    (entry,) = (await ann.get("/console?q=chair")).html.select(".entry")
    thread = await ann.get(entry["href"].partition("#")[0])
    assert thread.texts(".bubble")[0] == "Do you sell gaming chairs?" and thread.html.select("#latest")

    li.say("/forget")
    await until(lambda: nobody_is_found(ann, "蓝鲸"))
    assert await nobody_is_found(ann, "Lily")


async def nobody_is_found(browser, query):
    return not await names_found(browser, query)


async def test_a_row_says_who_wants_what_and_a_reply_rises(shop, bob):
    first, second = shop.wechat.customer("o-wang1"), await shop.customer("Mei")
    await first.ask("ORD-2024-001 到哪了")
    await first.ask("0001")
    here = page_of(await shop.hand_off(first))
    await shop.hand_off(second)
    inbox = await bob.get("/console")
    assert inbox.texts(".entry strong") == ["张三", "Mei"]
    assert inbox.texts(".request") == ["ORD-2024-001 到哪了", "Has not said what it is about"]
    assert "SF1234567890" in (await bob.post(f"{here}/suggest")).text

    await bob.post(f"{here}/reply", text="在的")
    assert (await bob.get("/console")).texts(".entry strong, .count") == ["1", "Mei", "张三"]
    before = (await bob.get("/console/waiting")).body
    await first.say("能改到周末送吗")
    await shows(bob, "/console", ".entry strong, .count", ["2", "张三", "Mei"])
    assert (await bob.get("/console")).texts(".request")[0] == "能改到周末送吗"
    assert (await bob.get("/console/waiting")).body != before


async def test_silence_closes_only_what_was_answered_and_a_ticket_can_be_reopened(shop, bob, skip_ahead):
    tickets, customers = {}, {}
    for last_words in ("谢谢", "那运费呢", None):
        customers[last_words] = customer = await shop.customer()
        tickets[last_words] = ticket = await shop.hand_off(customer)
        await bob.post(f"{page_of(ticket)}/{'reply' if last_words else 'claim'}", text="可以退")
        await hears(customer, "可以退" if last_words else "已接入")
        if last_words:
            customer.say(last_words)
            await shows(bob, page_of(ticket), ".line:last-child .bubble", [last_words])
    mover = await shop.customer(linked_to="1")
    await mover.ask("ORD-2024-002 地址改成北京市朝阳区建国路88号")
    (tickets["address"],) = await shop.app.shop.tickets.listing(kind="change_address")
    await bob.post(f"{page_of(tickets['address'])}/reply", text="我看看")
    assert "改地址" in (await bob.post(f"{page_of(tickets['address'])}/suggest")).text

    skip_ahead(minutes=31)
    await shop.app.shop.ticket_sweeper.sweep(is_courtesy)
    statuses = [(await shop.app.shop.tickets.get(each.reference)).status for each in tickets.values()]
    assert statuses == ["closed", "waiting", "waiting", "waiting"]
    await hears(mover, "已回到队列")

    closed = page_of(tickets["谢谢"])
    assert [(await bob.post(f"{closed}/reopen")).status for _ in range(2)] == [204, 409]
    assert len((await bob.get("/console")).texts(".entry")) == 4
    await bob.post(f"{closed}/close")
    customers["谢谢"].say("转人工")
    await until(lambda: shop.app.shop.tickets.open_handoff(tickets["谢谢"].conversation))
    assert "already an open ticket" in (await bob.post(f"{closed}/reopen")).text


async def test_staff_send_pictures_and_files_once(shop, bob):
    customer = await shop.customer()
    here = page_of(await shop.hand_off(customer))
    for _ in range(2):
        await bob.post(f"{here}/reply", key="a", text="看这张", file=("图.png", PNG))
    shop.telegram.fail("sendPhoto", 400, "Bad Request: PHOTO_INVALID_DIMENSIONS")
    await bob.post(f"{here}/reply", key="b", file=("发票.pdf", b"%PDF"))
    await shows(bob, here, ".from-staff .delivery", ["Delivered"] * 3)
    assert [each.file or each.text for each in customer.received[2:]] == ["看这张", PNG, b"%PDF"]
    links = (await bob.get(here)).html.select(".from-staff .bubble a")
    assert [(await bob.get(link["href"])).body for link in links] == [PNG, b"%PDF"]

    on_wechat = await shop.hand_off(shop.wechat.customer())
    refused = await bob.post(f"{page_of(on_wechat)}/reply", text="发票", file=("发票.pdf", b"%PDF"))
    assert "cannot send that kind of file" in refused.text
    assert (await shop.app.shop.tickets.get(on_wechat.reference)).status == "waiting"


async def test_an_order_is_proved_while_staff_hold_the_chat(shop, bob):
    customer = await shop.customer()
    ticket = await shop.hand_off(customer)
    await bob.post(f"{page_of(ticket)}/claim")
    await hears(customer, "已接入")
    chatter = [f"我记得付了 {2000 + n} 左右" for n in range(6)]
    for text in ("订单是 ORD-2024-001", *chatter, "9999"):
        customer.say(text)
        await shows(bob, page_of(ticket), ".line:last-child .bubble", [text])
    assert (await bob.get(page_of(ticket))).texts("a.mini") == []
    customer.say("0001")
    await shows(bob, page_of(ticket), "a.mini .hint", ["ORD-2024-001"])
    assert (await shop.app.shop.tickets.get(ticket.reference)).order_id == "ORD-2024-001"
    assert len(customer.received) == 2


async def test_a_chat_is_linked_by_order_or_phone_and_notes_follow_the_customer(shop, bob):
    first = page_of(await shop.hand_off(await shop.customer()))
    await bob.post(f"{first}/link", customer="ord2024004")
    await bob.post(f"{first}/note", text="Prefers weekends")
    await shop.hand_off(shop.wechat.customer())
    elsewhere = link_to("conversations", "wechat:customer")
    assert (await bob.get(elsewhere)).texts(".note") == []
    second = page_of(await shop.app.shop.tickets.open_handoff("wechat:customer"))
    await bob.post(f"{second}/link", customer="2")
    assert "Prefers weekends" in (await bob.get(elsewhere)).texts(".note .words")

    third = page_of(await shop.hand_off(await shop.customer()))
    assert (await bob.post(f"{third}/link", customer="0000 0001")).status == 422
    await bob.post(f"{third}/link", customer="+86 138 0000 0001")
    page = await bob.get(third)
    assert len(page.texts("a.mini")) == 3
    assert page.texts(".note .words") == ["Linked this chat to the phone number ending in 0001."]


async def test_a_suggestion_is_about_the_problem_and_in_their_language(shop, bob):
    for words, wanted in (
        ("My keyboard arrived broken, get me a human", "I'm sorry"),
        ("人工客服", "有什么可以帮您"),
    ):
        await (await shop.customer()).ask(words)
        (ticket,) = await shop.app.shop.tickets.listing(kind="handoff", limit=1)
        assert wanted in (await bob.post(f"{page_of(ticket)}/suggest")).text


async def test_a_button_pressed_while_paused_reaches_staff_as_its_label(shop, ann):
    customer = await shop.customer(linked_to="1")
    await customer.ask("ORD-2024-002 我要退款")
    await shop.app.shop.pause_switches.pause("bot", "Ann")
    await customer.press("确认退款")
    assert "没有" in await hears(customer, "“确认退款”")
    (ticket,) = await shop.app.shop.tickets.listing()
    assert ticket.details.endswith("确认退款")
    assert (await ann.get(page_of(ticket))).texts(".from-customer .bubble")[-1] == "确认退款"
    assert await shop.app.shop.refunds.listing() == []


async def test_the_queue_and_the_search_work_on_postgresql(tmp_path, postgres_url):
    async with running_shop(tmp_path, database_url=postgres_url) as shop:
        ann, customer = await shop.staff(), await shop.customer("Lily", linked_to="2")
        here = page_of(await shop.hand_off(customer))
        await ann.post(f"{here}/reply", text="在的", file=("a.png", PNG))
        await ann.post(f"{here}/note", text="Prefers weekends")
        customer.say("盒子上有蓝鲸")
        await shows(ann, here, ".count, .request, .note .words", ["1", "盒子上有蓝鲸", "Prefers weekends"])
        for query in ("蓝鲸", "138 0000 0002", "lily", "weekends"):
            assert await names_found(ann, query) == ["Lily"], query
