from pathlib import Path

import pytest

from huoji.messages import Attachment, ConversationKey

PAYLOADS = Path(__file__).parent / "payloads"


def payload(name):
    return (PAYLOADS / f"{name}.xml").read_text("utf-8")


def attached(kind, **fields):
    return {"kind": "message", "text": "", "attachments": (Attachment(kind=kind, **fields),)}


VIDEO = attached("video", ref="media-4", name="video.mp4", mime="video/mp4")
MEANINGS = {
    "text__question": {"kind": "message", "text": "退货政策是什么？", "fixed_reply": None},
    "text__command": {"kind": "command", "command": "human", "text": "键盘坏了"},
    "text__menu_tap": {"kind": "message", "text": "满意"},
    "text__blank": attached("sticker"),
    "sticker__simplified": attached("sticker"),
    "sticker__ascii_brackets": attached("sticker"),
    "sticker__traditional": attached("sticker"),
    "sticker__english": attached("sticker"),
    "image__photo": attached(
        "photo", ref="media-1 http://127.0.0.1/photo", name="photo.jpg", mime="image/jpeg"
    ),
    "voice__amr": attached("voice", ref="media-2", name="voice.amr", mime="audio/amr"),
    "video__full": VIDEO,
    "video__short": VIDEO,
    "location__shared": attached("location", name="人民广场 (31.23, 121.47)"),
    "link__shared": attached("link", name="机械键盘 https://shop.example/1?a=1&b=2"),
    "unknown__file": attached("other", name="发票.pdf"),
    "subscribe__plain": {"kind": "command", "command": "start", "text": "", "fixed_reply": None},
    "subscribe__qr": {"kind": "command", "command": "start", "text": "code42"},
    "scan__follower": {"kind": "command", "command": "start", "text": "code42"},
    "click__text": {"kind": "message", "text": "运费怎么算"},
    "click__command": {"kind": "command", "command": "orders", "text": ""},
}


@pytest.mark.parametrize("name", MEANINGS)
async def test_each_payload_is_stored_once_and_answered(wx, channel, gateway, name):
    first, again = await wx.deliver(payload(name)), await wx.deliver(payload(name))
    [message] = gateway.messages
    assert {field: getattr(message, field) for field in MEANINGS[name]} == MEANINGS[name]
    assert message.key == ConversationKey("wechat", "oZhang_3-abcdefghijklmnopqrs")
    assert first.text == again.text == f"答：{message.text}"


@pytest.mark.parametrize("name", [path.stem for path in sorted(PAYLOADS.glob("report__*"))])
async def test_a_mere_report_is_only_acknowledged(wx, channel, gateway, name):
    exchange = await wx.deliver(payload(name))
    assert (exchange.status, exchange.seen, gateway.messages) == (200, None, [])


async def test_unfollowing_is_stored_and_drops_the_allowance(wx, channel, gateway, state):
    await wx.deliver(payload("text__question"))
    assert (await wx.deliver(payload("unsubscribe__plain"))).seen is None
    assert gateway.messages[-1].kind == "unfollow"
    assert state.values == {}


async def test_events_of_one_second_are_told_apart(wx, channel, gateway):
    for name in ("subscribe__plain", "click__text", "click__command"):
        await wx.deliver(payload(name))
    assert len(gateway.messages) == 3


async def test_two_customers_may_share_a_message_id(wx, channel):
    await wx.deliver(payload("text__question"))
    other = payload("text__question").replace("oZhang", "oLi").replace("退货", "发票")
    assert (await wx.deliver(other)).text == "答：发票政策是什么？"


async def test_the_owners_welcome(serve, customer):
    await serve({"welcome": "欢迎光临"})
    assert (await customer.follow()).text == "欢迎光临"


async def test_following_by_qr_code_gets_the_welcome_and_the_codes_answer(serve, customer):
    await serve({"welcome": "欢迎光临"})
    assert (await customer.follow("code42")).text == "欢迎光临\n\n答：code42"


async def test_a_keyword_must_be_the_whole_message(serve, customer):
    await serve({"keywords": {"VIP": "会员九折"}})
    assert await customer.ask(" vip ") == "会员九折"
    assert (await customer.click("VIP")).text == "会员九折"
    assert await customer.ask("VIP 怎么退款") == "答：VIP 怎么退款"


@pytest.mark.parametrize(
    ("text", "command"),
    [("／reset", "reset"), ("/human\u3000你好", "human"), ("/humane", "help"), ("/ſtart", None)],
)
async def test_typed_commands(channel, gateway, customer, text, command):
    await customer.say(text)
    assert gateway.messages[0].command == command


async def test_built_in_emoji_are_not_words(channel, gateway, customer):
    meanings = {
        "/::)": "",
        "/:strong/:strong [强]": "",
        "[Facepalm][TaiChi L][歐耶]": "",
        "/:@@/::'(": "",
        "确认/:ok": "确认",
        "[捂脸]发错了[Sob]退款": "发错了 退款",
        "要[XL]的 [加急] https://a.example/:id": "要[XL]的 [加急] https://a.example/:id",
    }
    for text in meanings:
        await customer.say(text)
    assert [message.text for message in gateway.messages] == [*meanings.values()]
    assert [(m.attachments[0].kind, m.attachments[0].name) for m in gateway.messages[:1]] == [
        ("sticker", "/::)")
    ]
