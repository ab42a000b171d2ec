import asyncio

import pytest

from huoji import clock
from huoji.integrations.order_files.storing import import_orders
from tests.shops import until

ASK = "ORD-2024-002 我要退款"


@pytest.mark.parametrize(
    "order, customer, amount, promised, status",
    [
        ("ORD-2024-001", "1", "¥399", "3-5", "awaiting_stop"),
        ("ORD-2024-002", "1", "¥129", "1-2", "awaiting_payment"),
        ("ORD-2024-003", "1", "¥299", "人工审核", "awaiting_approval"),
        ("ORD-2024-004", "2", "¥4,999", "人工审核", "awaiting_approval"),
    ],
)
async def test_a_proposal_names_its_terms_and_only_a_yes_acts(bot, order, customer, amount, promised, status):
    proposal = await bot.say(f"订单{order}我要退款", customer=customer)
    assert order in proposal.text and amount in proposal.text and promised in proposal.text
    assert await bot.refunds() == []
    await bot.say("確認！", "确认", customer=customer)
    assert [(each.order_id, each.status) for each in await bot.refunds()] == [(order, status)]


@pytest.mark.parametrize("text", ["好的", "嗯", "确认收货", "确认，多久能到账？", "yes but when?"])
async def test_what_only_resembles_a_yes_is_asked_again(bot, text):
    again = await bot.say(ASK, text, customer="1")
    assert "¥129" in again.text and await bot.refunds() == []
    await bot.say("yes", customer="1")
    assert len(await bot.refunds()) == 1


@pytest.mark.parametrize("between", ["运费怎么算？", "算了", "/reset", "1", "转人工"])
async def test_a_yes_after_anything_else_refunds_nothing(bot, between):
    assert "确认退款" in (await bot.say(ASK, customer="1")).buttons
    await bot.say(between, "确认", customer="1")
    assert await bot.refunds() == []


async def test_a_new_proposal_replaces_the_last(bot):
    await bot.say(ASK, "ORD-2024-001 也退掉吧", "确认", customer="1")
    assert [each.order_id for each in await bot.refunds()] == ["ORD-2024-001"]


async def test_an_expired_proposal_is_made_afresh(bot, skip_ahead):
    await bot.say(ASK, customer="1")
    skip_ahead(minutes=11)
    assert "过期" in (await bot.say("确认", customer="1")).text
    assert await bot.refunds() == []


async def test_a_yes_sent_before_the_proposal_arrived_is_not_one(bot):
    await asyncio.gather(bot.say(ASK, customer="1"), bot.say("确认", customer="1"))
    assert await bot.refunds() == []
    await bot.say("确认", customer="1")
    assert len(await bot.refunds()) == 1


async def test_an_order_that_shipped_meanwhile_is_proposed_on_its_new_terms(bot):
    await bot.say(ASK, customer="1")
    order = await bot.app.shop.orders.source.get("ORD-2024-002")
    await import_orders(bot.app.database, [order.model_copy(update={"status": "shipped"})], clock.now())
    assert "拦截" in (await bot.say("确认", customer="1")).text
    assert await bot.refunds() == []


async def test_two_chats_of_one_customer_make_one_refund(bot):
    chats = [lambda line, name=name: bot.terminal.exchange(name, line, "1") for name in "ab"]
    await asyncio.gather(*(chat(ASK) for chat in chats))
    replies = await asyncio.gather(*(chat("确认") for chat in chats))
    (refund,) = await bot.refunds()
    assert all(refund.reference in reply[-1].text for reply in replies)


async def test_on_a_proof_alone_it_waits_for_staff_unless_the_shop_opts_out(start_bot):
    bot = await start_bot({"refunds": {"automatic_on_proof": False}})
    await bot.say(ASK, "尾号0001", "确认")
    assert [each.status for each in await bot.refunds()] == ["awaiting_approval"]


async def test_with_several_orders_the_customer_chooses(bot):
    choices = (await bot.say("东西不要了", customer="1")).buttons
    number = next(n for n, label in enumerate(choices, 1) if "ORD-2024-002" in label)
    assert "¥129" in (await bot.say(str(number), customer="1")).text


async def test_a_return_from_approval_to_payment(bot):
    await bot.say("耳机我要退货", "确认", customer="1")
    (refund,) = await bot.refunds()
    refunds = bot.app.shop.refunds
    await bot.app.shop.staff_refunds.approve(refund.reference, "admin")
    await until(lambda: _heard(bot, "请把商品寄到"))
    assert "YT7012345678901" in (await bot.say("寄出了，圆通 yt7012345678901", customer="1")).text
    assert (await refunds.get(refund.reference)).return_tracking == "YT7012345678901"
    await bot.app.shop.staff_refunds.mark_returned(refund.reference, "admin")
    assert "等待商家打款" in (await bot.say("退款到哪了", customer="1")).text
    await bot.app.shop.staff_refunds.mark_paid(refund.reference, "admin")
    await until(lambda: _heard(bot, "商家已打款"))


async def _heard(bot, words):
    return words in (await bot.say("好的", customer="1")).text
