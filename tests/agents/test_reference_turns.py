import pytest

from huoji import clock
from huoji.integrations.order_files.storing import import_orders
from huoji.shop.orders.model import Item, Order
from tests.agents.talking import open_bot

KEYBOARD, STAND, EARPHONES = "ORD-2024-001", "ORD-2024-002", "ORD-2024-003"


@pytest.fixture
async def plain_numbers(bot):
    items = (Item(name="Mug", quantity=2), Item(name="Teapot"))
    order = Order(
        order_id="#1001",
        customer_id="amy",
        email="amy@example.com",
        items=items,
        paid=7000,
        currency="USD",
        status="pending",
    )
    await import_orders(
        bot.app.database, [order, order.model_copy(update={"order_id": "#1002"})], clock.now()
    )
    return bot


@pytest.mark.parametrize(
    "lines, order",
    [
        (["查下订单", "键盘那个呢", "能退吗"], KEYBOARD),
        (["where's my stuff", "the keyboard one", "can i send it back"], KEYBOARD),
        (["where's my stuff", "return the earbuds"], EARPHONES),
        (["支架不要了", "不对 是键盘"], KEYBOARD),
        (["支架不要了", "不是这个", "耳机"], EARPHONES),
        (["支架不要了", "不是支架，是键盘"], KEYBOARD),
        (["支架不要了", "支架不退了，键盘退了吧"], KEYBOARD),
        ([f"{KEYBOARD} 到哪了", "键盘不退，把支架退了"], STAND),
        ([f"{STAND} 到哪了", "键盘不是我想要的，退款"], KEYBOARD),
        (["i want a refund", "not the keyboard", "the earbuds"], EARPHONES),
        (["i want a refund", "the second one"], KEYBOARD),
        ([f"{KEYBOARD} 到哪了", "002退款"], STAND),
        (["我要退款", "运费怎么算？", "耳机"], EARPHONES),
        ([f"{KEYBOARD} 到哪了", "把没发货的退了"], STAND),
        ([f"{KEYBOARD} 到哪了", "cancel the order that hasn't shipped"], STAND),
    ],
)
async def test_the_order_that_is_meant_is_the_one_refunded(bot, lines, order):
    await bot.say(*lines, "确认", customer="1")
    assert [refund.order_id for refund in await bot.refunds()] == [order]


@pytest.mark.parametrize(
    "text",
    [
        "另一个订单退了",
        "cancel my other order",
        "不是键盘，我要退另一个",
        "除了键盘其他都退",
    ],
)
async def test_words_that_point_away_from_the_last_order_get_a_choice(bot, text):
    said = await bot.say(f"{KEYBOARD} 到哪了", text, customer="1")
    assert [label.split()[0] for label in said.buttons] == [STAND, KEYBOARD, EARPHONES]


async def test_a_question_about_goods_is_not_a_look_up(bot):
    assert (await bot.say("查下订单", "耳机怎么配对", customer="1")).sources == ["earphones.md"]


async def test_a_mistyped_number_does_not_hide_the_customers_own_orders(bot):
    assert STAND in (await bot.say("ORD-2024-099到哪了", "我的订单到哪了", customer="1")).text


async def test_a_plain_number_names_ones_own_order(plain_numbers):
    said = await plain_numbers.say("refund the teapot in 1002", customer="amy")
    assert "on order #1002 (Teapot)" in said.text and "$70" not in said.text


async def test_a_sum_that_no_item_cost_is_not_proposed(bot):
    said = await bot.say(f"{KEYBOARD} 退我50块就行", customer="1")
    assert "其他金额需要人工" in said.text and "确认退款" not in said.buttons


async def test_the_digits_of_a_number_are_enough_where_all_share_a_prefix(bot):
    lamp = await bot.app.shop.orders.source.get(STAND)
    newer = [lamp.model_copy(update={"order_id": f"LK-{n}", "ordered_at": clock.now()}) for n in (7101, 7102)]
    await import_orders(bot.app.database, newer, clock.now())
    assert "Order LK-7102" in (await bot.say("where is my parcel", "order 7102, phone ends 0001")).text


@pytest.mark.parametrize(
    "lines",
    [
        ["it's 1002", "amy@example.com"],
        ["1002 amy@example.com"],
        ["amy@example.com", "1002, amy@example.com"],
    ],
)
async def test_asked_for_a_number_needs_no_shape(plain_numbers, lines):
    assert "Order #1002: Mug" in (await plain_numbers.say("where is my order", *lines)).text


@pytest.mark.parametrize("text", ["我没有订单号", "不记得了"])
async def test_without_the_number_the_customer_hears_where_it_is_and_is_offered_a_person(bot, text):
    said = await bot.say("我的快递呢", text)
    assert "订单详情页" in said.text and said.buttons == ["转人工"]


async def test_a_phone_number_alone_goes_to_staff_until_the_order_number_turns_up(bot):
    said = await bot.say("我的快递呢", "13800000001")
    (ticket,) = await bot.tickets()
    assert ticket.reference in said.text and "13800000001" in ticket.details and "SF" not in said.text
    assert "SF1234567890" in (await bot.say(KEYBOARD)).text
    assert [each.closed_as for each in await bot.tickets()] == ["withdrawn"]


async def test_goods_are_found_among_all_of_a_customers_orders(bot):
    lamp = await bot.app.shop.orders.source.get(STAND)
    newer = [lamp.model_copy(update={"order_id": f"N-{n:03}", "ordered_at": clock.now()}) for n in range(15)]
    await import_orders(bot.app.database, newer, clock.now())
    assert "SF1234567890" in (await bot.say("我那个键盘到哪了", customer="1")).text


@pytest.mark.parametrize("between", ["001", "手机号忘了", "你们卖不卖猫粮"])
async def test_a_proof_is_still_taken_after(bot, between):
    assert "SF1234567890" in (await bot.say(f"{KEYBOARD} 到哪了", between, "0001")).text


async def test_a_number_with_a_request_of_its_own_does_not_continue_the_last(bot):
    await bot.say(f"{KEYBOARD} 改地址", f"{STAND} 到哪了", "0001")
    assert await bot.tickets() == []
    assert "可以申请退款" in (await bot.say(f"{KEYBOARD} 到哪了", f"{EARPHONES} 退款", "0001")).text


async def test_the_phone_in_a_new_address_is_not_called_a_wrong_proof(bot):
    said = await bot.say(f"{STAND} 改地址 北京市示例路88号 李明 13911112222")
    assert "后四位" in said.text and "对不上" not in said.text


@pytest.mark.parametrize(
    "lines",
    [
        ["我要退款", "转人工"],
        ["ZP-2024-003 退款", "人工"],
        ["ZP-2024-001", "人工"],
        ["我要退款", "ZP-2024-001 转人工"],
        ["ZP-2024-001 找人工"],
        ["人工 ZP-2024-002"],
    ],
)
async def test_asking_for_a_person_is_not_naming_an_order(tmp_path, lines):
    async with open_bot(tmp_path, sample="id-photo") as bot:  # it sells 人工精修
        assert (await bot.say(*lines, customer="1")).tools == ["transfer_human"]


async def test_the_photo_shops_services_are_not_taken_for_requests(tmp_path):
    async with open_bot(tmp_path, sample="id-photo") as bot:
        assert (await bot.say("ZP-2024-001", "我要换装", customer="1")).sources == ["editing.md"]
        assert "ZP-2024-002（人工精修）可以申请退款" in (await bot.say("人工精修不要了", customer="1")).text
