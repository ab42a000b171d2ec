"""What the core and the WeChat channel do together. The five seconds are shortened on both sides."""

from contextlib import AsyncExitStack
from functools import partial

import pytest

from huoji.adapters.wechat import channel
from huoji.adapters.wechat_common.limits import Timing
from tests.shops import open_shop, serving, until
from tests.standins.model import ModelStandIn
from tests.standins.wechat import WeChatStandIn

POLICY = "你们的退货政策是什么样的？"
LIMIT = 2


@pytest.fixture
async def start(tmp_path, monkeypatch):
    monkeypatch.setattr(channel, "WeChatChannel", partial(channel.WeChatChannel, timing=Timing(LIMIT)))
    async with AsyncExitStack() as stack:

        async def starting(*, verified, model_seconds=0):
            wechat = await stack.enter_async_context(WeChatStandIn(verified=verified, time_limit=LIMIT))
            model = await stack.enter_async_context(
                ModelStandIn(lambda _: "7 天内可退。", delay=model_seconds)
            )
            settings = {name.lower(): value for name, value in wechat.environment.items()}
            app = await stack.enter_async_context(
                open_shop(tmp_path, huoji_model="m", openai_base_url=model.url, **settings)
            )
            await stack.enter_async_context(serving(app))
            wechat.callback_url = f"{app.directory.settings.public_url}/wechat"
            return app, wechat.customer(), model

        yield starting


async def test_without_pushes_a_slow_answer_comes_with_a_redelivery_and_the_turn_runs_once(start):
    _, customer, model = await start(verified=False, model_seconds=LIMIT * 1.1)
    assert (await customer.ask(POLICY)).startswith("7 天内可退。")
    assert len(model.requests) == 1


async def test_without_pushes_a_model_that_is_too_slow_loses_to_the_direct_answer(start):
    _, customer, _ = await start(verified=False, model_seconds=LIMIT * 3.2)
    assert (await customer.ask(POLICY)).startswith("极客商城支持7天无理由退货")
    assert "7 天内可退。" not in await customer.ask("谢谢")


async def test_once_pushes_are_known_to_work_a_slow_answer_is_pushed(start):
    _, customer, _ = await start(verified=True, model_seconds=LIMIT * 1.1)
    for _ in range(2):
        await customer.ask(POLICY)
    assert customer.seen[-1].how == "push" and customer.failures == []


async def test_a_held_staff_reply_comes_with_the_next_answer(start):
    app, customer, _ = await start(verified=False)
    await customer.ask("转人工")
    (ticket,) = await app.shop.tickets.listing()
    await app.staff_replies.send(ticket.reference, "amy", "已经帮您看过了 ]]> <b>", once_key="1")
    await app.shop.staff_tickets.close(ticket.reference, "amy")
    both = await customer.ask(POLICY)
    assert both.index("已经帮您看过了 ]]> <b>") < both.index("7 天内可退。")


async def test_a_staff_reply_goes_out_once_the_allow_list_is_mended(start):
    app, customer, _ = await start(verified=True)
    await customer.ask("转人工")
    (ticket,) = await app.shop.tickets.listing()
    customer.wechat.fail("message/custom/send", 40164)
    await app.staff_replies.send(ticket.reference, "amy", "已经补发了", once_key="1")
    await until(lambda: "已经补发了" in customer.texts, 30)


async def test_a_choice_is_typed_as_its_number(start):
    _, customer, _ = await start(verified=False)
    assert "1. 不用人工了" in await customer.ask("转人工")
    assert "已取消" in await customer.ask("1")
