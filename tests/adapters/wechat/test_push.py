import asyncio
import traceback
from dataclasses import replace

import pytest
from structlog.testing import capture_logs

from huoji.adapters.ports import Misconfigured
from huoji.adapters.wechat_common.errors import WeChatError
from huoji.adapters.wechat_common.limits import Timing
from huoji.messages import ConversationKey, Hold, Outgoing, OutgoingFile, Reply, RetryLater, Undeliverable

SEND = "message/custom/send"


@pytest.fixture
def push(key):
    async def send(channel, text="客服：您好", to=key):
        return await channel.send(Outgoing(1, to, Reply(text=text)))

    return send


async def test_five_pushes_a_message_and_the_last_says_how_to_go_on(wx, channel, gateway, customer, key):
    await customer.say("你好")
    gateway.enqueue(key, "这是一句话。" * 700)
    with pytest.raises(Hold, match="用完"):
        await gateway.drain(channel)
    assert wx.api.calls.count(SEND) == 5
    assert ["继续" in text for text in customer.texts[1:]] == [False] * 4 + [True]
    await customer.say("继续")
    await gateway.drain(channel)
    assert "".join(customer.texts).count("这是一句话。") == 700


async def test_a_push_that_arrived_is_not_failed_by_its_bookkeeping(channel, customer, push, state):
    async def database_is_down(*_):
        raise ConnectionRefusedError

    await customer.say("你好")
    await push(channel, "with the token fetched")
    state.update = database_is_down
    assert await push(channel) is None
    assert customer.texts[-1] == "客服：您好"


async def test_a_redelivery_renews_nothing(wx, channel, customer, push):
    exchange = await customer.say("你好")
    for _ in range(5):
        await push(channel)
    await wx.deliver(exchange.xml)
    with pytest.raises(Hold):
        await push(channel)
    assert wx.api.calls.count(SEND) == 5


async def test_a_message_opens_48_hours_that_a_click_does_not_shorten(
    wx, channel, customer, push, skip_ahead
):
    await customer.say("你好")
    await customer.click("运费")
    skip_ahead(hours=47)
    await push(channel)
    skip_ahead(hours=1)
    with pytest.raises(Hold, match="时限"):
        await push(channel)
    assert wx.api.calls.count(SEND) == 1


@pytest.mark.parametrize(
    "act", [lambda c: c.follow(), lambda c: c.send("text", Content="好", bizmsgmenuid=1)]
)
async def test_an_event_opens_one_minute(wx, channel, customer, push, skip_ahead, act):
    await act(customer)
    await push(channel)
    skip_ahead(seconds=61)
    with pytest.raises(Hold):
        await push(channel)
    assert wx.api.calls.count(SEND) == 1


async def test_without_a_secret_nothing_is_called_or_noted(wx, serve, state, customer, key, push):
    channel = await serve(app_secret=None, language="en")
    await customer.say("hello")
    await channel.show_typing(key)
    with pytest.raises(Hold, match="WECHAT_APP_SECRET"):
        await push(channel)
    assert (wx.api.calls, state.values) == ([], {})


async def test_an_empty_reply_is_complete_and_not_sent(channel, customer, push):
    await customer.say("你好")
    for text in (" \x00", "在的"):
        assert await push(channel, text) is None
    assert customer.texts[1:] == ["在的"]


@pytest.mark.parametrize(
    ("fault", "verdict"),
    [
        (45015, Hold),
        (45047, Hold),
        (48001, Hold),
        (45009, Misconfigured),
        (40164, Misconfigured),
        (45011, RetryLater),
        (40003, Undeliverable),
        (-1, WeChatError),
        ("hang", WeChatError),
        ("disconnect", WeChatError),
        ("bad gateway", WeChatError),
    ],
)
async def test_each_failure_has_its_verdict_and_shows_no_secret(wx, serve, customer, push, fault, verdict):
    channel = await serve(timing=Timing(api_timeout=0.5))
    await customer.say("你好")
    wx.fail(SEND, fault)
    with capture_logs() as logs, pytest.raises(verdict) as raised:
        await push(channel)
    shown = "".join(traceback.format_exception(raised.value)) + str(logs)
    assert not any(secret in shown for secret in (wx.app_secret, *wx.api.tokens))
    await push(channel)
    assert customer.texts[1:] == ["客服：您好"]


async def test_processes_share_one_token_and_its_renewal(wx, serve, customer, push):
    first, second = await serve(), await serve()
    await customer.say("你好")
    await push(first)
    await push(second)
    assert wx.api.calls.count("stable_token") == 1
    wx.revoke_tokens()
    await push(first)
    await push(second)
    assert wx.api.calls.count("stable_token") == 2


async def test_many_pushes_renew_a_revoked_token_once(wx, channel, push):
    keys = [ConversationKey("wechat", f"c{number}") for number in range(20)]
    await asyncio.gather(*(wx.customer(key.chat).say("你好") for key in keys))
    await channel.check()
    wx.revoke_tokens()
    await asyncio.gather(*(push(channel, to=key) for key in keys))
    assert wx.api.calls.count("stable_token") == 2


async def test_a_token_is_renewed_before_it_expires(wx, channel, customer, push, skip_ahead):
    await customer.say("你好")
    await push(channel)
    skip_ahead(minutes=117)
    await push(channel)
    assert wx.api.calls == ["stable_token", SEND] * 2


async def test_a_rejected_token_is_not_renewed_in_a_loop(wx, channel, customer, push):
    await customer.say("你好")
    wx.fail(SEND, 42001, times=50)
    with pytest.raises(WeChatError):
        await push(channel)
    assert wx.api.calls == ["stable_token", SEND] * 2


@pytest.mark.parametrize("verified", [True, False])
async def test_typing_finds_out_for_every_process_whether_pushing_works(
    wx, serve, gateway, customer, key, verified
):
    wx.verified = verified
    channel = await serve()
    await customer.say("一")
    for _ in range(3):
        await channel.show_typing(key)
    assert wx.api.calls.count("message/custom/typing") == 1
    await serve()
    await customer.say("二")
    assert [message.answer_by is None for message in gateway.messages] == [False, verified]


async def test_typing_does_not_overrule_a_refused_push(wx, channel, customer, key, push):
    await customer.say("你好")
    wx.fail(SEND, 48001)
    with pytest.raises(Hold):
        await push(channel)
    await channel.show_typing(key)
    assert "passive replies only" in await channel.check()


async def test_a_wrong_count_loses_nothing(wx, channel, gateway, customer, key):
    wx.typing_spends_allowance, wx.resets_allowance = True, False
    await customer.say("你好")
    await channel.show_typing(key)
    for number in range(5):
        gateway.enqueue(key, str(number))
    with pytest.raises(Hold):
        await gateway.drain(channel)
    await customer.say("在吗")
    assert customer.texts[1:] == ["0", "1", "2", "3", "4\n\n答：在吗"]


@pytest.mark.parametrize(("code", "verdict"), [(48002, Hold), (43019, Hold), (49999, WeChatError)])
async def test_one_followers_refusal_leaves_the_others_their_pushes(
    wx, channel, gateway, customer, push, code, verdict
):
    await customer.say("你好")
    await push(channel)
    wx.fail(SEND, code)
    with pytest.raises(verdict):
        await push(channel)
    await wx.customer("li").say("你好")
    await customer.say("在吗")
    assert [message.answer_by is None for message in gateway.messages[1:]] == [True, False]
    assert "pushes work" in await channel.check()


@pytest.mark.parametrize("code", [48004, 50002])
async def test_a_suspension_concerns_the_account_until_a_push_works(
    wx, channel, gateway, customer, push, code
):
    await customer.say("你好")
    await push(channel)
    wx.fail(SEND, code)
    for call in (push(channel), channel.check()):
        with pytest.raises(Misconfigured, match=str(code)):
            await call
    await wx.customer("li").say("你好")
    assert gateway.messages[-1].answer_by
    await push(channel)
    assert "pushes work" in await channel.check()


async def test_staffs_picture_is_pushed_and_never_put_in_a_response(wx, serve, gateway, customer, key):
    channel = await serve()
    reply = Reply(text="[图片] a.png", file=OutgoingFile(id=1, kind="photo", name="a", mime="image/png"))
    picture = replace(gateway.enqueue(key, reply), content=b"png")
    assert await customer.ask("你好") == "答：你好"
    await channel.send(picture)
    assert customer.seen[-1].content == b"png"
    wx.verified = False
    for unable in (channel, await serve(app_secret=None)):
        with pytest.raises(Undeliverable, match="图片"):
            await unable.send(picture)
