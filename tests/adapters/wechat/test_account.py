"""The owner's side: options, the menu and the connection check."""

import re
import tomllib
from pathlib import Path

import pytest
from pydantic import ValidationError
from structlog.testing import capture_logs

from huoji.adapters.ports import Misconfigured
from huoji.adapters.wechat.options import WeChatOptions
from huoji.adapters.wechat_common.wording import WORDING

MANUAL = Path(__file__).parents[3] / "docs" / "wechat.md"
MENU = {"menu": [{"name": "人工"}]}


async def test_the_manuals_menu_is_published_and_its_buttons_work(wx, serve, gateway, customer):
    [example] = re.findall(r"```toml\n(.*?)```", MANUAL.read_text("utf-8"), re.S)
    channel = await serve(tomllib.loads(example)["wechat"])
    await channel.publish_menu()
    orders, help_, shop = wx.api.menu
    assert shop == {"type": "view", "name": "去商城", "url": "https://shop.example"}
    assert help_["sub_button"][0] == {"type": "click", "name": "退货政策", "key": "退货政策"}
    await customer.click(orders["key"])
    assert gateway.messages[0].command == "orders"


@pytest.mark.parametrize(
    ("options", "settings", "cause"),
    [({}, {}, "no menu"), (MENU, {"app_secret": None}, "WECHAT_APP_SECRET"), (MENU, {}, "verified account")],
)
async def test_why_a_menu_cannot_be_published(wx, serve, options, settings, cause):
    wx.verified = False
    with pytest.raises(Misconfigured, match=cause):
        await (await serve(options, **settings)).publish_menu()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"menu": [{"name": "a"}] * 4}, "at most 3"),
        ({"menu": [{"name": "a", "items": [{"name": "b"}] * 6}]}, "at most 5"),
        ({"menu": [{"name": "六个汉字太长"}]}, "16 bytes"),
        ({"menu": [{"name": "a", "items": [{"name": "长" * 21}]}]}, "60 bytes"),
        ({"menu": [{"name": "a", "text": "长" * 43}]}, "128 bytes"),
        ({"menu": [{"name": "a", "text": "b", "url": "https://shop.example"}]}, "not both"),
        ({"menu": [{"name": "a", "text": "b", "items": [{"name": "c"}]}]}, "opens its items"),
        ({"menu": [{"name": "a", "url": "shop.example"}]}, "http"),
        ({"keywords": {"vip": "a", "VIP": "b"}}, "two replies"),
        ({"keywords": {"vip": " "}}, "at least 1"),
        ({"welcome": "长" * 667}, "2000 bytes"),
        ({"welcom": "a"}, "Extra"),
    ],
)
def test_options_that_wechat_would_refuse(options, cause):
    with pytest.raises(ValidationError, match=cause):
        WeChatOptions(**options)


@pytest.mark.parametrize(
    ("settings", "named"),
    [({"app_secret": "wrong"}, "WECHAT_APP_SECRET"), ({"app_id": "wx0"}, "WECHAT_APP_ID")],
)
async def test_the_check_names_the_setting(serve, settings, named):
    with pytest.raises(Misconfigured, match=named):
        await (await serve(**settings)).check()


async def test_the_check_names_the_address_to_allow(wx, channel):
    assert wx.app_id in await channel.check()
    wx.allow_listed = False
    with pytest.raises(Misconfigured, match=r"203\.0\.113\.7.*allow-list"):
        await channel.check()


@pytest.mark.parametrize(
    ("options", "settings", "warnings"),
    [({}, {}, ["switches off"]), (MENU, {"aes_key": None}, ["plain mode"]), (MENU, {}, [])],
)
async def test_warnings_at_the_start(serve, options, settings, warnings):
    channel = await serve(options, **settings)
    with capture_logs() as logs:
        await channel.receive()
    assert all(words in log["event"] for words, log in zip(warnings, logs, strict=True))


def test_both_languages_have_every_text():
    assert WORDING.entries["zh"].keys() == WORDING.entries["en"].keys()


async def test_refusing_wechats_own_callbacks_fails_the_check_until_one_gets_in(wx, serve, customer):
    worker = await serve()
    await serve(token="another")
    for _ in range(3):
        await customer.say("as if from a stranger")
    await serve(aes_key=None)
    for _ in range(3):
        await worker.check()
        await customer.say("你好")
    with pytest.raises(Misconfigured, match="Set WECHAT_AES_KEY"):
        await worker.check()
    await serve()
    await customer.say("你好")
    assert wx.app_id in await worker.check()


async def test_only_the_owners_own_texts_keep_their_links(serve, gateway, customer, key):
    link = '欢迎 <a href="https://shop.example">去商城</a>'
    channel = await serve({"welcome": link, "keywords": {"/shop": f"{link}！"}})
    assert (await customer.follow()).text == link
    assert await customer.ask("/shop") == f"{link}！"
    assert "＜a href" in await customer.ask(link)
    gateway.enqueue(key, link)
    await gateway.drain(channel)
    assert customer.texts[-1] == link


async def test_an_unknown_command_gets_help_and_an_emoticon_does_not(channel, gateway, customer):
    for text in ("/order", "/::)", "/:ok"):
        await customer.say(text)
    assert [message.command for message in gateway.messages] == ["help", None, None]
