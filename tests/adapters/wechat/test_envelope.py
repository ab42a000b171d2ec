import json
from datetime import UTC, datetime

import pytest
from structlog.testing import capture_logs

from huoji import clock
from huoji.adapters.ports import Misconfigured
from huoji.adapters.wechat_common.envelope import Envelope
from huoji.adapters.wechat_common.limits import CALLBACK_BYTES
from tests.standins.wechat import from_xml, to_xml
from tests.standins.wechat_crypto import decrypt, encrypt, sign

GUIDE = {"app_id": "wxba5fad812f8e6fb9", "token": "AAAAA", "aes_key": "A" * 43}
GUIDE_MESSAGE = (
    "+qdx1OKCy+5JPCBFWw70tm0fJGb2Jmeia4FCB7kao+/Q5c/ohsOzQHi8khUOb05JCpj0JB4RvQMkUyus8TPxLKJGQqcvZqzDpVzazhZv"
    "6JsXUnnR8XGT740XgXZUXQ7vJVnAG+tE8NUd4yFyjPy7GgiaviNrlCTj+l5kdfMuFUPpRSrfMZuMcp3Fn2Pede2IuQrKEYwKSqFIZoNq"
    "J4M8EajAsjLY2km32IIjdf8YL/P50F7mStwntrA2cPDrM1kb6mOcfBgRtWygb3VIYnSeOBrebufAlr7F9mFUPAJGj04="
)
GUIDE_REPLY = "ELGduP2YcVatjqIS+eZbp80MNLoAUWvzzyJxgGzxZO/5sAvd070Bs6qrLARC9nVHm48Y4hyRbtzve1L32tmxSQ=="
JAVA = {
    "app_id": "wxb11529c136998cb6",
    "token": "any",
    "aes_key": "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFG",
}
JAVA_REPLY = "jn1L23DB+6ELqJ+6bruv21Y6MD7KeIfP82D6gU39rmkgczbWwt5+3bnyg5K55bgVtVzd832WzZGMhkP72vVOfg=="
REPLY_VECTORS = [
    (GUIDE, "707722b803182950", '{"demo_resp":"good luck"}', GUIDE_REPLY),
    (JAVA, "aaaabbbbccccdddd", "我是中文abcd123", JAVA_REPLY),
]
HELLO = {"ToUserName": "gh_1", "FromUserName": "zhang", "CreateTime": 1, "MsgType": "text", "MsgId": 1}


def set_clock(monkeypatch, timestamp):
    monkeypatch.setattr(clock, "now", lambda: datetime.fromtimestamp(timestamp, UTC))


def test_official_signature(monkeypatch):
    set_clock(monkeypatch, 1714036504)
    signature = "f464b24fc39322e44b38aa78f5edd27bd1441696"
    Envelope(**GUIDE).verify({"timestamp": "1714036504", "nonce": "1514711492", "signature": signature})
    assert sign("AAAAA", "1714036504", "1514711492") == signature


def test_official_message():
    signature = "046e02f8204d34f8ba5fa3b1db94908f3df2e9b3"
    query = {"timestamp": "1714112445", "nonce": "415670741", "msg_signature": signature}
    message = Envelope(**GUIDE).decrypt(query, GUIDE_MESSAGE)
    assert (len(message), json.loads(message)["debug_str"]) == (167, "hello world")
    assert decrypt(GUIDE["aes_key"], GUIDE["app_id"], GUIDE_MESSAGE) == message


@pytest.mark.parametrize(("account", "random", "message", "expected"), REPLY_VECTORS)
def test_official_replies(monkeypatch, account, random, message, expected):
    monkeypatch.setattr("wechatpy.crypto.base.random_string", lambda _: random)
    assert from_xml(Envelope(**account).seal(message))["Encrypt"] == expected
    assert encrypt(account["aes_key"], account["app_id"], message, random.encode()) == expected


def test_official_reply_signature(monkeypatch):
    set_clock(monkeypatch, 1713424427)
    monkeypatch.setattr("wechatpy.crypto.base.random_string", lambda _: "707722b803182950")
    monkeypatch.setattr("secrets.randbits", lambda _: 415670741)
    sealed = from_xml(Envelope(**GUIDE).seal('{"demo_resp":"good luck"}'))
    assert sealed["MsgSignature"] == "1b9339964ed2e271e7c7b6ff2b0ef902fc94dea1"


@pytest.mark.parametrize("mode", ["plain", "compatible", "safe"])
async def test_each_mode_passes_the_url_check_and_answers(wx, serve, customer, mode):
    wx.mode = mode
    await serve()
    assert await wx.check_url()
    assert (await customer.say("你好 😀")).text == "答：你好 😀"


async def test_compatible_mode_needs_no_key(wx, serve, customer):
    wx.mode = "compatible"
    await serve(aes_key=None)
    assert (await customer.say("你好")).text == "答：你好"


async def test_compatible_mode_trusts_only_the_encrypted_copy(wx, serve, gateway):
    wx.mode = "compatible"
    await serve()
    query, body = wx.wrap(to_xml(**HELLO, Content="你好"))
    await wx.post(query, body.replace("zhang", "li"))
    assert gateway.messages[0].sender == "zhang"


@pytest.mark.parametrize(
    ("mode", "settings", "named"),
    [
        ("plain", {"token": "other"}, "WECHAT_TOKEN"),
        ("safe", {"token": "other"}, "WECHAT_TOKEN"),
        ("safe", {"app_id": "wxother"}, "WECHAT_APP_ID"),
        ("safe", {"aes_key": "B" * 43}, "WECHAT_AES_KEY"),
        ("safe", {"aes_key": None}, "WECHAT_AES_KEY"),
        ("plain", {"aes_key": "B" * 43}, "safe mode"),
    ],
)
async def test_a_wrong_setting_is_refused_and_named(wx, serve, gateway, customer, mode, settings, named):
    wx.mode = mode
    await serve(**settings)
    with capture_logs() as logs:
        assert (await customer.say("你好")).status == 403
    assert named in logs[0]["reason"]
    assert not gateway.messages


async def test_the_url_check_needs_the_token(wx, serve):
    await serve(token="other")
    assert not await wx.check_url()
    wx.token = "other"
    assert await wx.check_url()


async def test_a_stale_callback_is_refused(wx, channel, gateway, skip_ahead):
    query, body = wx.wrap(to_xml(**HELLO, Content="你好"))
    skip_ahead(minutes=6)
    with capture_logs() as logs:
        assert (await wx.post(query, body))[0] == 403
    assert "clock" in logs[0]["reason"]
    assert not gateway.messages


async def test_another_deliverys_body_is_refused(wx, channel):
    query, _ = wx.wrap(to_xml(**HELLO, Content="一"))
    _, body = wx.wrap(to_xml(**HELLO, Content="二"))
    assert (await wx.post(query, body))[0] == 403


@pytest.mark.parametrize("query", [{}, {"signature": "签名", "timestamp": "x", "nonce": ""}])
async def test_an_unsigned_request_is_refused(wx, channel, query):
    assert (await wx.post(query, "<xml/>"))[0] == 403


@pytest.mark.parametrize("encrypted", ["not base64", "AAAA", "=", "A" * 43 + "="])
async def test_a_broken_ciphertext_is_refused(wx, channel, encrypted):
    query = wx.signed()
    query["msg_signature"] = sign(wx.token, query["timestamp"], query["nonce"], encrypted)
    assert (await wx.post(query, to_xml(Encrypt=encrypted)))[0] == 403


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"\xff\xfe",
        '{"MsgType": "text"}',
        "<xml/>",
        "<other><a>1</a></other>",
        '<!DOCTYPE xml [<!ENTITY a "b">]><xml><Content>&a;</Content></xml>',
        "<xml>" + "<a>" * 5000 + "</a>" * 5000 + "</xml>",
        to_xml(**HELLO | {"CreateTime": "soon"}),
        to_xml(**HELLO | {"FromUserName": "a]]><b>"}),
        to_xml(**HELLO).replace("</xml>", "<Content><b>1</b></Content></xml>"),
    ],
    ids=range(10),
)
async def test_a_malformed_body_is_refused(wx, serve, gateway, body):
    await serve(aes_key=None)
    assert (await wx.post(wx.signed(), body))[0] == 400
    assert not gateway.messages


@pytest.mark.parametrize("chunked", [False, True])
async def test_an_oversized_body_is_refused(wx, channel, chunked):
    body = b"x" * (CALLBACK_BYTES + 1)

    async def chunks():
        yield body

    assert (await wx.post(wx.signed(), chunks() if chunked else body))[0] == 413


async def test_a_pasted_control_character_does_not_lose_the_message(wx, serve, gateway):
    await serve(aes_key=None)
    await wx.post(wx.signed(), to_xml(**HELLO, Content="你\x14好"))
    assert gateway.messages[0].text == "你好"


@pytest.mark.parametrize(("settings", "named"), [({"aes_key": "short"}, "AES_KEY"), ({"token": ""}, "TOKEN")])
def test_an_impossible_setting_stops_the_start(settings, named):
    with pytest.raises(Misconfigured, match=named):
        Envelope(**GUIDE | settings)
