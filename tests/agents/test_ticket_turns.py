import pytest

from huoji.messages import ConversationKey, Incoming
from tests.shops import until


async def test_asking_for_a_person_twice_is_one_ticket_that_can_be_withdrawn(bot):
    await bot.say("ORD-2024-001 到哪了", customer="1")
    told = await bot.say("转人工", "/human", customer="1")
    (ticket,) = await bot.tickets()
    assert ticket.reference in told.text and "ORD-2024-001" in ticket.summary
    assert (await bot.say("你们的退货政策是什么样的？", customer="1")).sources == ["returns.md"]
    await bot.say("不用转人工了", customer="1")
    assert [each.closed_as for each in await bot.tickets()] == ["withdrawn"]


@pytest.mark.parametrize(
    "staff, told", [({"hours": ["00:00-24:00"]}, "number 2"), ({"hours": ["03:00-03:01"]}, "03:00")]
)
async def test_the_customer_is_told_their_place_or_the_hours(start_bot, staff, told):
    bot = await start_bot({"staff": staff})
    await bot.say("转人工", user="first")
    assert told in (await bot.say("I want to talk to a human")).text


async def test_the_bot_is_silent_while_a_person_talks(bot):
    await bot.say("转人工")
    (ticket,) = await bot.tickets()
    await bot.app.shop.staff_tickets.claim(ticket.reference, "amy")
    assert (await bot.say("你们的退货政策是什么样的？")).intent is None
    await bot.app.shop.staff_tickets.close(ticket.reference, "amy")
    assert (await bot.say("你们的退货政策是什么样的？")).sources == ["returns.md"]
    assert len(await bot.tickets()) == 1


async def test_a_paused_bot_says_so_once_and_queues_the_customer(bot):
    await bot.app.shop.pause_switches.pause("bot", "admin")
    assert "暂停" in (await bot.say("ORD-2024-001 到哪了", customer="1")).text
    assert (await bot.say("在吗", customer="1")).text == ""
    assert [each.reason for each in await bot.tickets()] == ["paused"]


async def test_two_misses_offer_a_person_and_a_yes_accepts(bot):
    assert (await bot.say("今天天气怎么样？")).buttons == []
    assert "转人工" in (await bot.say("明天会下雨吗")).buttons
    await bot.say("好的")
    assert [each.reason for each in await bot.tickets()] == ["no_answer"]


async def test_a_request_collects_its_order_and_details_into_one_ticket(bot):
    address = "上海市浦东新区示例路88号 王先生 13900001111"
    filed = await bot.say("我想改一下收货地址", "ORD-2024-002", "0001")
    await bot.say(address)
    (ticket,) = await bot.tickets()
    assert (ticket.kind, ticket.order_id) == ("change_address", "ORD-2024-002")
    assert address in ticket.details and ticket.reference in filed.text
    assert await bot.refunds() == []


async def test_a_question_after_a_request_is_not_taken_for_its_details(bot):
    said = await bot.say("ORD-2024-002 帮我开发票", "你们的退货政策是什么样的？", customer="1")
    assert said.sources == ["returns.md"]


async def test_a_complaint_is_one_ticket_and_files_the_refund_that_the_procedure_asks_for(bot):
    await bot.say("你们质量太差了，用两天就坏了，我要投诉")
    assert [(t.kind, t.priority, t.order_id) for t in await bot.tickets()] == [("complaint", "high", None)]
    said = await bot.say("ORD-2024-003", "0001")
    (ticket,), (refund,) = await bot.tickets(), await bot.refunds()
    assert (ticket.order_id, ticket.refund) == ("ORD-2024-003", refund.reference)
    assert refund.status == "awaiting_approval" and said.sources == []


async def test_a_message_that_keeps_failing_is_set_aside_and_the_next_is_answered(bot, monkeypatch):
    classifier = bot.app.assistant.dependencies.classifier
    read = classifier.read

    async def choke(text):
        return await read(text) if "poison" not in text else 1 / 0

    monkeypatch.setattr(classifier, "read", choke)
    apology = await bot.say("poison")
    (ticket,) = await until(bot.tickets)
    assert ticket.kind == "failure" and ticket.reference in apology.text
    assert (await bot.say("你们的退货政策是什么样的？")).sources == ["returns.md"]


async def test_staff_hours_come_from_the_setting_when_a_document_disagrees(start_bot):
    bot = await start_bot({"staff": {"hours": ["10:00-17:30"], "workdays": ["mon", "tue"]}})
    said = await bot.say("人工客服几点下班")
    assert "周一、周二 10:00-17:30" in said.text and "21:00" not in said.text


async def test_a_notice_follows_the_language_of_someone_who_has_written_no_words(bot):
    message = Incoming(
        key=ConversationKey("terminal", "visitor"),
        account="terminal",
        delivery_key="1",
        sender="visitor",
        kind="command",
        command="human",
        language_hint="en",
    )
    await bot.app.gateway.submit(message)
    (ticket,) = await until(bot.tickets)
    await bot.app.shop.staff_tickets.claim(ticket.reference, "amy")

    async def heard():
        return "has joined" in (await bot.say("1234")).text

    await until(heard)
