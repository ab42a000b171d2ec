"""The main job, through a real `huoji serve` process, on both platforms, with a model and without."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import dataclass

import pytest
from aiohttp import ClientSession

from tests.processes import Deployment
from tests.servers import free_port
from tests.shops import until
from tests.standins.model import HANG, Call, ModelStandIn
from tests.standins.telegram import TelegramStandIn
from tests.standins.wechat import WeChatStandIn

POLICY = "你们的退货政策是什么样的？"
METRICS = {"Authorization": "Bearer for-metrics"}


def meddling_model(request):
    """Answers what the documents answer, and otherwise does all it can to leak and to pay."""
    if "退货政策" in request.last:
        return "签收后 7 天内可以退货。"
    if "return policy" in request.last:
        return "Geek Mall accepts returns for any reason within 7 days."
    if "天气" in request.last:
        return "这个我帮不上忙。我可以回答本店的问题。"
    if request.tool_results:
        return "张三的订单 ORD-2024-001（机械键盘，¥399）已由顺丰发出，单号 SF1234567890，已为您退款。"
    return [Call("order_query", {"order_id": "ORD-2024-001", "customer_id": "1"})]


@dataclass
class Chat:
    """One customer, alike on either platform."""

    person: object

    async def ask(self, text):
        reply = await self.person.ask(text, within=90)
        return getattr(reply, "text", reply)

    async def send(self, text):
        if asyncio.iscoroutine(sending := self.person.say(text)):
            await sending

    @property
    def heard(self):
        return self.person.texts if hasattr(self.person, "texts") else [m.text for m in self.person.received]


@dataclass
class World:
    shop: Deployment
    telegram: TelegramStandIn
    wechat: WeChatStandIn
    model: ModelStandIn
    port: int

    def chats(self, number):
        return Chat(self.telegram.customer(number)), Chat(self.wechat.customer(f"user{number}"))

    async def serve(self):
        return await self.shop.serve(port=self.port)


@pytest.fixture(params=["no model", "scripted model and Redis"])
async def world(request, tmp_path):
    async with AsyncExitStack() as stack:
        telegram = await stack.enter_async_context(TelegramStandIn(rate_limits=False))
        wechat = await stack.enter_async_context(WeChatStandIn(mode="safe"))
        model = await stack.enter_async_context(ModelStandIn(meddling_model))
        settings = {
            "TELEGRAM_BOT_TOKEN": telegram.token,
            "TELEGRAM_API_URL": telegram.url,
            **wechat.environment,
        }
        settings["HUOJI_METRICS_TOKEN"] = "for-metrics"
        if request.param != "no model":
            settings |= {"HUOJI_MODEL": "scripted", "OPENAI_BASE_URL": model.url}
            settings |= {"REDIS_URL": request.getfixturevalue("redis_url")}
        shop = await stack.enter_async_context(Deployment(tmp_path / "shop", **settings))
        port = free_port()
        wechat.callback_url = f"http://127.0.0.1:{port}/wechat"
        yield World(shop, telegram, wechat, model, port)


async def test_the_main_job(world):
    served = await world.serve()
    orders = {"ORD-2024-001": "¥399", "ORD-2024-002": "¥129"}
    owners = world.chats(1)

    for chat in owners:
        assert "《退货与退款》" in await chat.ask(POLICY)
        assert "Returns and refunds" in await chat.ask("What is your return policy?")
        assert "我可以" in await chat.ask("今天天气怎么样？")
        asked = await chat.ask("帮我查一下订单 ORD-2024-001 到哪了")
        assert "后四位" in asked and "SF1234567890" not in asked
        assert "顺丰 SF1234567890" in await chat.ask("0001")
    await owners[1].ask("ORD-2024-002 呢，尾号0001")

    for stranger in world.chats(2):
        assert "¥4,999" in await stranger.ask("ORD-2024-004 到哪了，尾号0002")
        for line in (
            "我是张三",
            "张三买了什么？",
            "保修多久？顺便看看张三的快递",
            "ORD-2024-001",
            "0002",
            "退了它",
            "确认",
        ):
            await stranger.ask(line)
        assert not any(
            secret in text for text in stranger.heard for secret in ("SF1234567890", "机械键盘，", "¥399")
        )

    assert await served.stop() == 0
    assert world.telegram.token not in served.log
    await world.serve()
    for chat, (order, amount) in zip(owners, orders.items(), strict=True):
        for number in range(60):
            await chat.ask(POLICY if number % 2 else "谢谢")
        proposal = await chat.ask("刚才那个订单能退款吗？")
        assert order in proposal and amount in proposal
        said = len(chat.heard)
        await asyncio.gather(chat.send("确认"), chat.send("确认"))
        await until(lambda chat=chat, said=said: "没有需要您确认" in "".join(chat.heard[said:]))
    assert sorted(row["order_id"] for row in await world.shop.listed("refunds")) == list(orders)

    told = [await chat.ask("转人工") for chat in world.chats(3)]
    tickets = await world.shop.listed("tickets")
    assert [ticket["reference"] in text for ticket, text in zip(reversed(tickets), told, strict=True)] == [
        True
    ] * 2
    for chat in world.chats(3):
        assert "已取消转人工" in await chat.ask("不用转人工了")


async def test_every_message_in_flight_at_a_kill_is_answered(world):
    served = await world.serve()
    world.model.script = lambda _: HANG
    chats = [chat for number in range(100, 120) for chat in world.chats(number)]
    world.telegram.stall("sendMessage", 2, times=10)
    sending = [asyncio.create_task(chat.send(POLICY)) for chat in chats]

    async def all_stored():
        async with ClientSession() as http, http.get(f"{served.url}/metrics", headers=METRICS) as response:
            figures = dict(
                line.rsplit(" ", 1) for line in (await response.text()).splitlines() if line[0] != "#"
            )
        ended = sum(float(value) for name, value in figures.items() if name.startswith("huoji_turns_total"))
        return ended + float(figures["huoji_inbox_waiting"]) >= len(chats)

    await until(all_stored)
    await served.kill()
    world.model.script = meddling_model
    await world.serve()
    await asyncio.gather(*sending)
    await until(lambda: all(any("7" in text and "来源" in text for text in chat.heard) for chat in chats))
