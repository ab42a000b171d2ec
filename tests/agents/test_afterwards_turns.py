import pytest

REFUND, ADDRESS = "ORD-2024-002 我要退款", "ORD-2024-002 改地址"


@pytest.mark.parametrize("text", ["我不想退了 还是发货吧", "撤销退款", "wait, I want to keep it after all"])
async def test_taking_a_confirmed_refund_back_calls_a_person(bot, text):
    said = await bot.say(REFUND, "确认", text, customer="1")
    (ticket,), (refund,) = await bot.tickets(), await bot.refunds()
    assert (ticket.kind, ticket.order_id, ticket.details) == ("handoff", "ORD-2024-002", text)
    assert refund.reference in said.text and refund.status == "awaiting_payment"


async def test_taking_a_proposal_back_clears_it(bot):
    said = await bot.say(REFUND, "等等", "还是别退了", "确认", customer="1")
    assert "没有需要您确认" in said.text and await bot.tickets() == []


@pytest.mark.parametrize("lines", [["算了"], ["算了不改了"], ["保修多久？", "地址不用改了"]])
async def test_taking_a_request_back_reaches_its_ticket(bot, lines):
    await bot.say(ADDRESS, *lines, customer="1")
    assert [ticket.details for ticket in await bot.tickets()] == [f"{ADDRESS}\n{lines[-1]}"]


async def test_with_nothing_open_there_is_nothing_to_take_back(bot):
    await bot.say("别给我退款", customer="1")
    assert await bot.tickets() == []
    await bot.say("耳机我要退货", "确认", "别给我退款", customer="1")
    assert [ticket.order_id for ticket in await bot.tickets()] == ["ORD-2024-003"]


@pytest.mark.parametrize("first, then", [(ADDRESS, "改好了吗"), ("talk to a human", "how long will I wait")])
async def test_asking_how_it_stands_names_the_ticket(bot, first, then):
    said = await bot.say(first, then, customer="1")
    (ticket,) = await bot.tickets()
    assert ticket.reference in said.text


@pytest.mark.parametrize("between", ["好的", "运费怎么算？"])
async def test_details_are_still_taken_after(bot, between):
    await bot.say(ADDRESS, between, "广州天河区示例路 前台代收", customer="1")
    assert [ticket.details for ticket in await bot.tickets()] == [f"{ADDRESS}\n广州天河区示例路 前台代收"]


async def test_no_parcel_is_chased_on_a_cancelled_order(bot):
    said = await bot.say("ORD-2024-006 催发货", customer="3")
    assert "已取消" in said.text and said.buttons == ["转人工"] and await bot.tickets() == []


async def test_a_complaint_in_several_messages_is_sorted_as_a_whole(bot):
    await bot.say("我要投诉", "买的耳机盒鼓包了", "太差劲了", "ORD-2024-003", "0001")
    (ticket,), (refund,) = await bot.tickets(), await bot.refunds()
    assert ticket.details == "我要投诉\n买的耳机盒鼓包了\n太差劲了"
    assert (ticket.priority, ticket.refund) == ("urgent", refund.reference)


async def test_a_complaint_asks_for_no_refund_of_an_unsent_order_that_was_only_mentioned(bot):
    await bot.say("ORD-2024-002 到哪了", "你们东西质量真差", customer="1")
    assert len(await bot.tickets()) == 1 and await bot.refunds() == []


async def test_a_returns_tracking_number_as_people_copy_it(bot):
    await bot.say("耳机我要退货", "确认", customer="1")
    (refund,) = await bot.refunds()
    await bot.app.shop.staff_refunds.approve(refund.reference, "admin")
    for text in ("单号 7812345678901234", "单号 SF 1234 5678 9012"):
        await bot.say(text, customer="1")
        assert (await bot.refunds())[0].return_tracking == "".join(text.split()[1:])


async def test_a_question_after_a_proposal_is_about_returns(bot):
    assert (await bot.say("耳机我要退货", "那运费谁出", customer="1")).sources == ["returns.md"]


@pytest.mark.parametrize("between", ["ORD-2024-003 开发票", "ORD-2024-002 开发票", "ORD-2024-003 我要退款"])
@pytest.mark.parametrize("text", ["地址不用改了", "forget the address change"])
async def test_the_request_that_is_named_is_the_one_taken_back(bot, between, text):
    await bot.say(ADDRESS, between, text, customer="1")
    assert [ticket.kind for ticket in await bot.tickets() if text in ticket.details] == ["change_address"]


async def test_taking_something_else_back_leaves_a_refund_alone(bot):
    await bot.say(REFUND, "确认", "发票不用开了", customer="1")
    assert [(ticket.kind, ticket.refund) for ticket in await bot.tickets()] == [("change_order", None)]


async def test_taking_a_refund_back_is_not_a_no_to_another_orders_proposal(bot):
    await bot.say("耳机我要退货", "确认", REFUND, "耳机不退了", customer="1")
    assert [(ticket.kind, ticket.order_id) for ticket in await bot.tickets()] == [("handoff", "ORD-2024-003")]


@pytest.mark.parametrize("text", ["键盘不用改了", "ORD-2024-001 不用改了"])
async def test_naming_an_order_to_drop_a_request_files_nothing(bot, text):
    assert any("键盘" in label for label in (await bot.say("我要改地址", customer="1")).buttons)
    await bot.say(text, customer="1")
    assert await bot.tickets() == []


async def test_the_same_request_for_another_order_gets_its_own_ticket(bot):
    await bot.say(ADDRESS, "ORD-2024-001 也要改地址", "广州天河区示例路 前台代收", customer="1")
    assert {ticket.order_id: ticket.details for ticket in await bot.tickets()} == {
        "ORD-2024-002": ADDRESS,
        "ORD-2024-001": "ORD-2024-001 也要改地址\n广州天河区示例路 前台代收",
    }


@pytest.mark.parametrize("text", ["地址改成 示例路8号 A-1001 李明", "change the address to 12 Main St #1001"])
async def test_a_flats_number_is_not_another_order(bot, text):
    await bot.say(ADDRESS, text, customer="1")
    assert [ticket.details for ticket in await bot.tickets()] == [f"{ADDRESS}\n{text}"]


async def test_a_reference_gets_the_state_of_that_request_and_only_for_its_owner(bot):
    await bot.say(ADDRESS, "ORD-2024-001 退款", "确认", customer="1")
    (ticket,), (refund,) = await bot.tickets(), await bot.refunds()
    assert "还在等客服" in (await bot.say(f"{ticket.reference.lower()} 怎么样了", customer="1")).text
    assert "¥399" in (await bot.say(refund.reference, customer="1")).text
    assert "没有编号" in (await bot.say(refund.reference, customer="2")).text
    assert [each.details for each in await bot.tickets()] == [ADDRESS]
