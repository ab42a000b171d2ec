"""No answer is lost to the time limit."""

import asyncio
from unittest.mock import AsyncMock

import pytest
from structlog.testing import capture_logs

from huoji import clock
from huoji.adapters.ports import Misconfigured
from huoji.messages import Hold, Reply
from tests.standins.wechat import to_xml
from tests.standins.wechat_customer import Seen

LONG = "".join(f"这是第{number}句话，内容比较长。" for number in range(150))
MORE = "\n\n（还有内容，回复“继续”查看）"


@pytest.fixture
def hurried(wx, gateway):
    """A short limit, and turns that end only when the test says so."""
    wx.time_limit = 0.5
    gateway.answer = None


@pytest.fixture
def newest(gateway):
    return lambda: list(gateway.receipts.values())[-1]


@pytest.fixture
async def pushing(wx, serve, gateway):
    """A channel that has seen a push succeed."""
    channel = await serve()
    answer, gateway.answer = gateway.answer, lambda _: "好"
    await wx.customer("earlier").say("你好")
    gateway.answer = answer
    gateway.enqueue(gateway.messages[0].key, "再见")
    await gateway.drain(channel)
    return channel


@pytest.mark.parametrize("deliveries", [3, 4])
async def test_an_answer_at_its_deadline_goes_out_with_the_third_delivery(
    wx, hurried, serve, gateway, customer, newest, deliveries
):
    wx.deliveries = deliveries
    await serve()
    saying = asyncio.create_task(customer.say("退货"))
    [message] = await gateway.received()
    await asyncio.sleep(clock.seconds_until(message.answer_by))
    gateway.finish(newest(), "七天内可退")
    assert (await saying).deliveries == 3
    assert customer.seen == [Seen("passive", "七天内可退")]


async def test_a_redelivery_may_reach_another_process(hurried, serve, gateway, customer, newest, until):
    await serve()
    saying = asyncio.create_task(customer.say("退货"))
    await gateway.received()
    await serve()
    await until(lambda: newest().deliveries == 2)
    gateway.finish(newest(), "七天内可退")
    assert (await saying).text == "七天内可退"
    assert len(gateway.messages) == 1


async def test_a_turn_that_misses_every_delivery_is_fetched_later(hurried, serve, gateway, customer, newest):
    await serve(app_secret=None)
    assert "继续" in await customer.ask("退货")
    gateway.finish(newest(), "七天内可退")
    gateway.answer = lambda message: message.fixed_reply
    assert await customer.ask("继续") == "七天内可退"
    assert await customer.ask("More") == "There is nothing more for now."
    assert not gateway.outbox


async def test_a_slow_answer_is_acknowledged_then_pushed(hurried, pushing, gateway, customer, newest):
    exchange = await customer.say("退货")
    assert (exchange.deliveries, exchange.seen, newest().message.answer_by) == (1, None, None)
    gateway.finish(newest(), "七天内可退")
    await gateway.drain(pushing)
    assert customer.seen == [Seen("push", "七天内可退")]


async def test_an_earlier_answer_is_not_staked_on_a_response_that_the_next_would_overtake(
    hurried, pushing, gateway, customer, key, newest
):
    gateway.enqueue(key, "一")
    assert (await customer.say("再问")).seen is None
    gateway.finish(newest(), "二")
    await gateway.drain(pushing)
    assert customer.seen == [Seen("push", "一"), Seen("push", "二")]


async def test_a_response_that_was_written_too_late_does_not_count_as_seen(
    channel, gateway, customer, skip_ahead, until
):
    collect = gateway.collect

    async def stalled_collect(*arguments, **more):
        body = await collect(*arguments, **more)
        skip_ahead(seconds=6)
        return body

    gateway.collect, gateway.confirm = stalled_collect, AsyncMock()
    await customer.say("一")
    gateway.collect = collect
    await customer.say("二")
    await until(lambda: gateway.confirm.await_args)
    assert [call.args[0].message.text for call in gateway.confirm.await_args_list] == ["二"]


async def test_a_quick_answer_spends_no_push(pushing, gateway, customer):
    await customer.say("退货")
    await gateway.drain(pushing)
    assert customer.seen == [Seen("passive", "答：退货")]


async def test_a_menu_clicks_answer_is_due_within_its_minute(pushing, customer, newest):
    await customer.click("退货")
    assert 15 < clock.seconds_until(newest().message.answer_by) < 60


@pytest.mark.parametrize("fault", [48001, 45047, 45015, 45009, 40164])
async def test_after_a_refused_push_no_answer_is_staked_on_one(
    wx, pushing, gateway, customer, key, newest, fault
):
    await customer.say("你好")
    wx.fail("message/custom/send", fault)
    gateway.enqueue(key, "客服：已补发")
    with pytest.raises((Hold, Misconfigured)):
        await gateway.drain(pushing)
    assert await customer.ask("运费") == "客服：已补发\n\n答：运费"
    assert newest().message.answer_by is not None

    gateway.enqueue(key, "客服：还在吗")
    await gateway.drain(pushing)
    await customer.say("在")
    assert newest().message.answer_by is None


async def test_a_long_text_is_read_part_by_part(serve, gateway, customer):
    await serve(app_secret=None)
    gateway.answer = lambda message: LONG if message.fixed_reply is None else ""
    await customer.say("条款")
    while customer.texts[-1].endswith("。" + MORE):
        await customer.say("继续")
    assert "".join(text.removesuffix(MORE) for text in customer.texts) == LONG


async def test_the_rest_of_a_long_text_is_pushed(pushing, gateway, customer):
    gateway.answer = lambda _: LONG
    await customer.say("条款")
    await gateway.drain(pushing)
    assert [seen.how for seen in customer.seen] == ["passive", "push", "push"]
    assert "".join(customer.texts) == LONG


async def test_a_long_held_reply_leaves_room_for_the_answer(channel, gateway, customer, key):
    gateway.enqueue(key, LONG)
    text = await customer.ask("运费")
    assert text.startswith("这是第0句话")
    assert text.endswith("。\n\n答：运费" + MORE)


async def test_a_turn_with_nothing_to_say_is_acknowledged(channel, gateway, customer):
    gateway.answer = lambda _: None
    exchange = await customer.say("在吗")
    assert (exchange.deliveries, exchange.seen) == (1, None)


async def test_any_text_survives_the_xml(channel, gateway, customer):
    gateway.answer = lambda _: "a]]>b]]]>\x00\x0b<xml>&{0}\uffff😀]]"
    assert await customer.ask("你好") == "a]]>b]]]><xml>&{0}😀]]"


async def test_a_message_that_was_not_stored_is_delivered_again(wx, serve, gateway, customer, until):
    wx.time_limit = 0.5
    await serve()
    gateway.failure = OSError("could not store 私密")
    with capture_logs() as logs:
        saying = asyncio.create_task(customer.say("私密"))
        await until(lambda: logs)
    gateway.failure = None
    assert (await saying).text == "答：私密"
    assert "私密" not in str(logs)
    assert gateway.doubted == ["私密"]


async def test_a_short_outage_costs_no_delivery(channel, gateway, customer):
    submit, failures = gateway.submit, [OSError(), OSError()]

    async def flaky_submit(message):
        if failures:
            raise failures.pop()
        return await submit(message)

    gateway.submit = flaky_submit
    exchange = await customer.say("退货")
    assert (exchange.text, exchange.deliveries) == ("答：退货", 1)


async def test_a_reply_is_not_claimed_for_a_response_that_has_gone(hurried, pushing, gateway, customer):
    gateway.answer = lambda _: "七天内可退"
    collect, database_free = gateway.collect, asyncio.Event()

    async def slow_collect(receipt, pack, **more):
        await database_free.wait()
        return await collect(receipt, pack, **more)

    gateway.collect = slow_collect
    assert (await customer.say("退货")).seen is None
    database_free.set()
    await asyncio.sleep(0.01)
    await gateway.drain(pushing)
    assert customer.seen == [Seen("push", "七天内可退")]


@pytest.mark.parametrize("age, seconds_left", [(0, 15), (6, 10), (11, 5), (3600, 15)])
async def test_deliveries_that_nobody_took_are_counted_from_the_messages_age(
    wx, channel, gateway, age, seconds_left
):
    sent = {
        "ToUserName": wx.account,
        "FromUserName": "zhang",
        "CreateTime": int(clock.now().timestamp()) - age,
    }
    await wx.deliver(to_xml(**sent, MsgType="text", Content="退货", MsgId=1))
    (receipt,) = gateway.receipts.values()
    assert (
        round((receipt.message.collect_until - receipt.received_at).total_seconds() / 5) * 5 == seconds_left
    )


async def test_a_message_that_wechat_gave_up_on_is_not_stored_after_the_next(
    wx, hurried, serve, gateway, state, customer
):
    await serve()
    update, thawed = state.update, asyncio.Event()

    async def frozen_update(name, change):
        await thawed.wait()
        return await update(name, change)

    state.update = frozen_update
    assert (await customer.say("first")).seen.how == "failure"
    await asyncio.sleep(0.1)  # for the last hang-up to arrive
    thawed.set()
    gateway.answer = lambda _: "好"
    await customer.say("second")
    assert [message.text for message in gateway.messages] == ["second"]
    assert set(gateway.doubted) == {"first"}


async def test_many_callbacks_wait_side_by_side(wx, channel, gateway):
    gateway.answer = None
    saying = asyncio.gather(*(wx.customer(f"c{number}").say(str(number)) for number in range(200)))
    await gateway.received(200)
    for receipt in gateway.receipts.values():
        gateway.finish(receipt, receipt.message.text)
    assert [exchange.text for exchange in await saying] == [str(number) for number in range(200)]


async def test_the_service_desk_takes_over_and_the_words_are_pushed(serve, gateway, customer):
    channel = await serve({"service_desk": True})
    gateway.answer = lambda _: Reply(text="已转人工", hands_over=True)
    await customer.say("转人工")
    await gateway.drain(channel)
    assert customer.seen == [Seen("transfer"), Seen("push", "已转人工")]
    assert (await customer.click("转人工")).text == "已转人工"


async def test_without_a_service_desk_a_hand_off_is_a_text(channel, gateway, customer):
    gateway.answer = lambda _: Reply(text="已转人工", hands_over=True)
    assert await customer.ask("转人工") == "已转人工"
