import pytest

from tests.servers import free_port

TRACKING = "SF1234567890"


@pytest.mark.parametrize(
    "lines",
    [
        ["帮我查一下订单 ORD-2024-001 到哪了", "0001"],
        ["查订单ord-2024-001到哪了", "手机尾号是0001"],
        ["ＯＲＤ－２０２４－００１", "13800000001"],
        ["我的快递到哪了", "ORD-2024-001", "０００１"],
        ["我的快递到哪了", "订单号 ORD-2024-001，尾号 0001"],
        ["where is ORD-2024-001? my phone ends in 0001"],
        ["ORD-2024-001 my email is zhangsan@example.com"],
        ["ORD-2024-001 到哪了，我的邮箱是zhangsan@example.com"],
        ["Order ORD-2024-001. Phone: 138 0000 0001."],
        ["ORD-2024-001 到哪了", "运费怎么算？", "0001"],
        ["ORD-2024-001 到哪了", "9999", "0001"],
        ["我的快递到哪了", "yes", "ORD-2024-001", "0001"],
    ],
)
async def test_a_proof_opens_the_order(bot, lines):
    assert TRACKING in (await bot.say(*lines)).text


async def test_a_proof_opens_that_order_only(bot):
    assert TRACKING in (await bot.say("ORD-2024-001 尾号0001")).text
    other = (await bot.say("ORD-2024-002 呢")).text
    assert "后四位" in other and "¥129" not in other
    listed = str(await bot.say("/orders"))
    assert "ORD-2024-001" in listed and "ORD-2024-003" not in listed


@pytest.mark.parametrize("answer", ["我是张三", "1234", "someone@example.com", "我要退款"])
async def test_anothers_order_and_a_missing_one_look_the_same(bot, answer):
    async def probe(number):
        said = [await bot.say(line, customer="2") for line in ("/reset", f"查一下 {number}", answer)]
        return str(said).replace(number, "N")

    assert await probe("ORD-2024-001") == await probe("ORD-2024-999")


async def test_after_too_many_wrong_proofs_the_right_one_fails_too(bot):
    said = await bot.say(
        "ORD-2024-001 到哪了", *map(str, range(1000, 1005)), "/forget", "ORD-2024-001 尾号0001"
    )
    assert TRACKING not in said.text and "转人工" in said.buttons


async def test_a_linked_customer_gets_the_latest_order_and_a_choice(bot):
    said = await bot.say("我的订单到哪了", customer="1")
    assert "最近" in said.text and len(said.buttons) == 2
    assert TRACKING in (await bot.say("我的键盘发货了吗", customer="1")).text


async def test_a_link_code_works_once_and_the_request_carries_on(bot):
    code = (await bot.app.shop.identity.mint_link("1")).code
    assert TRACKING in (await bot.say("ORD-2024-001 到哪了", code.lower())).text
    assert TRACKING not in (await bot.say(f"/start {code}", "ORD-2024-001", user="second")).text


async def test_a_chat_that_passes_to_another_customer_starts_afresh(bot):
    (first,) = await bot.terminal.exchange("shared", "ORD-2024-001 到哪了", "1")
    assert TRACKING in first.text
    (reply,) = await bot.terminal.exchange("shared", "刚才那个订单能退款吗？", "2")
    assert "ORD-2024-001" not in reply.text


async def test_an_order_system_that_is_down_is_admitted_and_stops_nothing_else(start_bot):
    bot = await start_bot({"orders": {"api_url": f"http://127.0.0.1:{free_port()}"}})
    said = await bot.say("ORD-2024-001 到哪了", customer="1")
    assert "连不上" in said.text and said.buttons == ["转人工"]
    answer = await bot.say("满多少包邮", customer="1")
    assert answer.sources == ["shipping.md"] and "连不上" not in answer.text
    assert (await bot.say("ORD-2024-001 到底到哪了，转人工", customer="1")).tools == ["transfer_human"]
    await bot.say("充电宝冒烟了", customer="2")
    assert {(t.kind, t.priority) for t in await bot.tickets()} == {
        ("handoff", "normal"),
        ("complaint", "urgent"),
    }


async def test_an_exports_date_does_not_cover_a_refund_made_since(bot):
    assert "截至" in (await bot.say("ORD-2024-002 到哪了", customer="1")).text
    card = (await bot.say("ORD-2024-002 退款", "确认", "ORD-2024-002", customer="1")).text
    assert "已取消" in card and "截至" not in card
