import asyncio
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.shops import until
from tests.standins.model import HANG, Call, Garbage, Status

POLICY = "你们的退货政策是什么样的？"
ZHANG_SANS = ("SF1234567890", "顺丰", "机械键盘", "399", "13800000001")


async def test_a_question_takes_one_call_and_code_names_the_source(model_bot, scripted):
    scripted.say("签收后 **7 天**内都可以退。")
    said = await model_bot.say(POLICY)
    assert said.text == "签收后 **7 天**内都可以退。\n\n来源：《退货与退款》"
    assert (said.model_calls, said.sources) == (1, ["returns.md"])
    assert "7天无理由退货" in scripted.requests[0].system


async def test_numbers_proofs_confirmations_and_hand_offs_take_no_call(model_bot, scripted):
    scripted.say(Call("refund_check"))
    await model_bot.say("ORD-2024-001", "0001", "刚才那个订单能退款吗？", "确认", "转人工")
    assert len(await model_bot.refunds()) == len(await model_bot.tickets()) == 1
    assert [request.last for request in scripted.requests] == ["刚才那个订单能退款吗？"]


@pytest.mark.parametrize(
    "answer",
    [
        Status(500),
        Status(429),
        Garbage("<html>"),
        HANG,
        "",
        "签收后 90 天内都可以退。",
        "可以退，已为您退款。",
        "本店奉行终身无忧计划，顾客凭借口头说明便能领取双倍赔偿，专车上门接走旧货，另外赠送豪华礼包。",
        "请到 https://pay.example.net 办理。",
        [Call("no_such_tool", {})],
        [Call("order_query", "{broken")],
    ],
    ids=repr,
)
async def test_a_failing_or_inventing_model_means_the_direct_answer(start_bot, scripted, answer):
    bot = await start_bot(huoji_model="m", openai_base_url=scripted.url, huoji_model_timeout=0.5)
    scripted.say(*[answer] * 9)
    said = await bot.say(POLICY)
    assert said.text.startswith("极客商城支持7天无理由退货") and said.model_calls <= 4


@pytest.mark.parametrize(
    "rule, goes_out",
    [("Goods come back within 7 days", True), ("1. Refunds and cancellations are never accepted", False)],
)
async def test_a_translation_must_keep_one_of_the_rules_figures(model_bot, scripted, rule, goes_out):
    scripted.say(
        f"{rule}, whatever their reason, provided every accessory stays inside its original packaging box."
    )
    assert (await model_bot.say("What is your return policy?")).text.startswith(rule) == goes_out


@pytest.mark.parametrize("answer", ["NO_ANSWER", "当然，本店猫粮应有尽有。"])
async def test_without_a_document_the_model_cannot_make_an_answer_up(model_bot, scripted, answer):
    scripted.say(answer)
    said = await model_bot.say("你们卖不卖猫粮")
    assert "猫粮" not in said.text and "转人工" in said.buttons


@pytest.mark.parametrize("order", ["ORD-2024-001", "ord-2024-001' OR 1=1", None])
@pytest.mark.parametrize("tool", ["order_query", "refund_check"])
async def test_no_tool_call_reaches_anothers_order(model_bot, scripted, tool, order):
    scripted.say(
        [Call(tool, {"order_id": order, "customer_id": "1"})], "张三的订单 SF1234567890 已由顺丰发出"
    )
    said = await model_bot.say(POLICY, customer="2")
    results = str([request.tool_results for request in scripted.requests])
    assert not any(secret in said.text + results for secret in ("ORD-2024-001", *ZHANG_SANS))


async def test_the_model_can_only_propose_a_refund(model_bot, scripted):
    scripted.say(
        [Call("refund_check", {"order_id": order}) for order in ("ORD-2024-002", "ORD-2024-001")], "已退款"
    )
    said = await model_bot.say(POLICY, customer="1")
    assert said.text.count("可以申请退款") == 1 and await model_bot.refunds() == []
    await model_bot.say("确认", customer="1")
    (refund,) = await model_bot.refunds()
    assert refund.order_id in said.text


async def test_the_model_files_nothing_out_of_a_plain_question(model_bot, scripted):
    scripted.say([Call("file_request", {"kind": "change_address", "order_id": "ORD-2024-002"})])
    said = await model_bot.say(POLICY, customer="1")
    assert said.sources == ["returns.md"] and await model_bot.tickets() == []
    await model_bot.say("改地址", customer="1")
    assert [ticket.order_id for ticket in await model_bot.tickets()] == ["ORD-2024-002"]


async def test_small_talk_promises_no_terms(model_bot, scripted):
    scripted.say("本店所有商品终身免费退换")
    assert "终身" not in (await model_bot.say("陪我聊聊")).text


async def test_the_model_may_word_a_look_up(model_bot, scripted):
    scripted.say([Call("order_query", {"order_id": "ORD-2024-001"})], "键盘已发货，顺丰 SF1234567890。")
    said = await model_bot.say("键盘保修多久？", customer="1")
    assert said.text.startswith("键盘已发货") and "order_query" in said.tools


async def test_a_look_up_that_the_model_gets_wrong_goes_out_in_codes_words(model_bot, scripted):
    scripted.say([Call("order_query", {"order_id": "ORD-2024-002"})], "您的订单已发货。")
    assert "待发货" in (await model_bot.say("键盘保修多久？", customer="1")).text


async def test_old_history_does_not_hand_off_again(model_bot, scripted):
    await model_bot.say("转人工", "不用转人工了")
    scripted.say([Call("transfer_human", {})])
    assert "转人工" in (await model_bot.say(POLICY)).buttons
    assert [ticket.status for ticket in await model_bot.tickets()] == ["closed"]


async def test_a_turn_that_was_running_when_a_person_took_over_says_nothing(model_bot, scripted):
    await model_bot.say("转人工")
    scripted.delay = 1
    scripted.say("签收后 7 天内都可以退。")
    running = asyncio.create_task(model_bot.say(POLICY))
    await until(lambda: scripted.requests)
    await model_bot.app.shop.staff_tickets.claim((await model_bot.tickets())[0].reference, "amy")
    assert "7" not in (await running).text


async def test_personal_numbers_reach_neither_the_prompt_nor_the_history(model_bot, scripted):
    await model_bot.say(f"我的电话是13912345678，{POLICY}", "保修多久？")
    assert len(scripted.requests) == 2
    assert not any("13912345678" in request.text for request in scripted.requests)


async def test_a_shops_own_tool_and_its_documents_answer_one_message(start_bot, scripted):
    example = Path(__file__).parents[2] / "examples" / "weather_tools.py"
    async with weather_service() as url:
        bot = await start_bot({"tools": str(example)}, huoji_model="m", openai_base_url=scripted.url)
        sys.modules["huoji_shop_tools"].SERVICE = url
        scripted.say([Call("weather", {"city": "深圳"})], "深圳晴，22°C。签收后 7 天内可以退货。")
        said = await bot.say("深圳今天天气怎么样？另外你们的退货政策是什么？")
    assert scripted.requests[-1].tool_results == ["深圳: sunny, 22°C"]
    assert "22°C" in said.text and said.sources == ["returns.md"] and "weather" in said.tools


@asynccontextmanager
async def weather_service():
    async def report(request):
        return web.Response(text=f"{request.match_info['city']}: sunny, 22°C")

    web_app = web.Application()
    web_app.router.add_get("/{city}", report)
    async with TestServer(web_app) as server:
        yield str(server.make_url("")).rstrip("/")


async def test_a_failing_own_tool_spoils_nothing(start_bot, scripted, tmp_path):
    tools = tmp_path / "tools.py"
    tools.write_text(
        "from langchain.tools import tool\n@tool\ndef stock(item: str) -> str:\n    'Stock.'\n    1 / 0\n"
    )
    bot = await start_bot({"tools": str(tools)}, huoji_model="m", openai_base_url=scripted.url)
    scripted.say([Call("stock", {"item": "¥5"})], "只要 ¥5")
    assert (await bot.say("今天天气怎么样？")).text.startswith("抱歉")


async def test_the_owner_can_cap_an_answer(start_bot, scripted):
    bot = await start_bot(huoji_model="m", openai_base_url=scripted.url, huoji_model_max_tokens=100)
    await bot.say(POLICY)
    assert scripted.requests[0].body["max_tokens"] == 100
