from functools import partial
from itertools import product

import pytest
from pydantic import ValidationError

from huoji.adapters.ports import Misconfigured
from huoji.adapters.wechat_common.limits import Timing
from huoji.adapters.wechat_mini.channel import MiniProgramChannel
from huoji.adapters.wechat_mini.plugin import PLUGIN
from huoji.messages import ConversationKey, Page
from tests.adapters.hosting import hosting
from tests.standins.wechat_mini import MiniProgramStandIn

KEY = ConversationKey("wechat_mini", "customer")


@pytest.fixture
async def mini(request):
    async with MiniProgramStandIn(**getattr(request, "param", {})) as mini:
        yield mini


@pytest.fixture
async def host(mini, database):
    build = partial(MiniProgramChannel, timing=Timing(mini.time_limit))
    async with hosting(PLUGIN, database, mini.environment, build) as host:
        mini.callback_url = f"{host.url}/wechat/mini"
        yield host


@pytest.mark.parametrize("mini", [{"mode": "plain"}, {"mode": "safe"}], indirect=True)
async def test_each_format_is_acknowledged_stored_once_and_answered_by_push(mini, host):
    customer, modes = mini.customer(), [mini.mode, *(["compatible"] if mini.mode == "safe" else [])]
    assert await mini.check_url()
    for count, (mini.format, mini.mode) in enumerate(product(("xml", "json"), modes), 1):
        exchange = await customer.say("<你好> & 😀[强]")
        await mini.deliver(exchange.xml)
        assert [message.text for message in await host.messages()] == ["<你好> & 😀"] * count
        await host.reply(KEY, "您好")
        assert (await customer.next()).how == "push"
    assert customer.failures == []


async def test_cards_pictures_and_events(mini, host):
    customer, mini.delivers_voice = mini.customer(), True
    await customer.enter("item-7")
    await customer.send_card("机械键盘", "pages/item?id=7")
    await customer.send_image(b"photo")
    await customer.send_voice(b"#!AMR")
    card, photo, voice = await host.messages()
    assert card.page == Page(title="机械键盘", url="pages/item?id=7")
    assert [await host.channel.download(m.attachments[0], 99) for m in (photo, voice)] == [b"photo", b"#!AMR"]


async def test_five_pushes_and_the_rest_after_the_next_message(mini, host):
    customer = mini.customer()
    await customer.say("继续")
    await host.reply(KEY, "这是一句话。" * 700)
    assert "用完" in await host.problem_of_last(KEY, "held")
    assert mini.api.calls.count("message/custom/send") == 5
    await customer.say("继续")
    await host.problem_of_last(KEY, "delivered")
    assert "".join(customer.texts).count("这是一句话。") == 700
    assert [message.fixed_reply for message in await host.messages()] == [None, ""]


@pytest.mark.parametrize("mini", [{"time_limit": 0.3, "deliveries": 9}], indirect=True)
async def test_a_message_that_cannot_be_stored_is_left_for_a_redelivery(mini, host, monkeypatch):
    submit = host.context.gateway.submit

    async def fail_at_first(message):
        if mini.exchanges[0].deliveries == 1:
            raise OSError("disk full")
        return await submit(message)

    monkeypatch.setattr(host.context.gateway, "submit", fail_at_first)
    exchange = await mini.customer().say("你好")
    assert exchange.deliveries > 1 and exchange.seen is None
    assert len(await host.messages(1)) == 1


@pytest.mark.parametrize("mini", [{"mode": "plain"}], indirect=True)
async def test_bad_bodies_are_refused_and_odd_text_is_stored(mini, host):
    for body in ("", "{", "[]", "{}", '{"a":' * 50_000, '{"ToUserName": [], "MsgType": 1}'):
        assert (await mini.post(mini.signed(), body))[0] == 400
    odd = (
        '{"ToUserName":"gh","FromUserName":"a","CreateTime":1,"MsgType":"text","MsgId":18446744073709551615,'
    )
    assert (await mini.post({}, odd + '"Content":"x"}'))[0] == 403
    assert await mini.post(mini.signed(), odd + '"Content":"一\n二\\u0000\\ud83d"}') == (200, "success")
    assert [(m.text, m.message_id) for m in await host.messages()] == [("一\n二", "18446744073709551615")]


async def test_errors_name_the_mini_programs_own_settings(mini, host):
    assert await host.channel.check() == f"{mini.app_id} in safe mode"
    mini.app_secret = "another"
    with pytest.raises(Misconfigured, match="WECHAT_MINI_APP_SECRET"):
        await host.channel.check()
    with pytest.raises(ValidationError, match="WECHAT_MINI_APP_SECRET must be"):
        PLUGIN.variables(wechat_mini_app_id="wx1", wechat_mini_token="token")
