"""The whole bot behind WeChat Customer Service and a Mini Program, both at once."""

from contextlib import AsyncExitStack

import pytest

from huoji.console.repository.threads import read_thread
from huoji.messages import ConversationKey
from tests.shops import open_shop, serving, until
from tests.standins.wechat_kf import CustomerServiceStandIn
from tests.standins.wechat_mini import MiniProgramStandIn

POLICY = "你们的退货政策是什么样的？"


@pytest.fixture
async def shop(tmp_path):
    async with AsyncExitStack() as stack:
        kf = await stack.enter_async_context(CustomerServiceStandIn())
        mini = await stack.enter_async_context(MiniProgramStandIn())
        settings = {name.lower(): value for name, value in (kf.environment | mini.environment).items()}
        config = {"wechat_mini": {"service_desk": True}}
        app = await stack.enter_async_context(open_shop(tmp_path, config=config, **settings))
        await stack.enter_async_context(serving(app))
        kf.callback_url = f"{app.settings.public_url}/wechat/kf"
        mini.callback_url = f"{app.settings.public_url}/wechat/mini"
        yield app, kf, mini


async def test_customer_service_refunds_by_menu_and_is_silent_for_an_agent(shop):
    app, kf, _ = shop
    customer = kf.customer()

    async def lines():
        async with app.database.read() as connection:
            thread = await read_thread(connection, ConversationKey("wechat_kf", "customer", "wkShop"))
        return [line.text for line in thread.lines]

    async def is_recorded():
        return POLICY in await lines()

    assert "可以申请退款" in await customer.ask("我要退款，订单 ORD-2024-002，手机尾号 0001")
    customer.tap("确认退款")
    assert "R-" in (await customer.next()).text
    customer.agent_joins()
    customer.say(POLICY)
    await until(is_recorded)
    assert (await lines())[-1] == POLICY and len(customer.seen) == 2
    customer.agent_leaves()
    assert "7天" in await customer.ask(POLICY)


async def test_a_mini_program_answers_by_push_reads_a_card_and_passes_a_customer_to_its_desk(shop):
    _, _, mini = shop
    assert "7天" in await mini.customer().ask(POLICY)
    assert not (await mini.customer().ask("/:strong/::)")).isascii()
    await mini.customer().send_card("限时特惠", "pages/goods/detail?sku=KB87-BK-R")
    assert "机械键盘" in (await mini.customer().next()).text
    assert "399" in await mini.customer().ask("多少钱")
    for mini.format in ("json", "xml"):
        customer = mini.customer(mini.format)
        assert (await customer.say("转人工")).seen.how == "transfer"
        await until(lambda: customer.texts)  # noqa: B023
