import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from huoji.agents.understanding.intents.splitting import MAX_REQUESTS

SEVERAL = [
    ("查下北京的天气和你们的退货政策", {"查下北京的天气": "out_of_scope", "你们的退货政策": "faq"}),
    ("帮我改下地址，再开张发票", {"帮我改下地址": "change_address", "再开张发票": "invoice"}),
    ("A-1001到哪了？A-1002我不要了", {"A-1001到哪了？": "order_status", "A-1002我不要了": "refund"}),
    ("查下订单到哪了，另外运费怎么算", {"查下订单到哪了": "order_status", "运费怎么算": "faq"}),
    ("查下订单到哪了顺便帮我开个发票", {"查下订单到哪了": "order_status", "帮我开个发票": "invoice"}),
    ("我的快递到哪了还有保修多久", {"我的快递到哪了": "order_status", "保修多久": "faq"}),
    (
        "你好，我的订单发货了吗？你们包邮吗？",
        {"你好，我的订单发货了吗？": "order_status", "你们包邮吗？": "faq"},
    ),
    ("运费怎么算，另外保修多久", {"运费怎么算": "faq", "保修多久": "faq"}),
    ("北京天气怎么样，退货政策是什么", {"北京天气怎么样": "out_of_scope", "退货政策是什么": "faq"}),
    (
        "ORD-2024-001到哪了，另外ORD-2024-002我要退款，还有能开专票吗",
        {"ORD-2024-001到哪了": "order_status", "ORD-2024-002我要退款": "refund", "能开专票吗": "faq"},
    ),
    (
        "what's the weather and what is your returns policy?",
        {"what's the weather": "out_of_scope", "what is your returns policy?": "faq"},
    ),
    (
        "Where is my order? Also, I need an invoice.",
        {"Where is my order?": "order_status", "I need an invoice.": "invoice"},
    ),
    (
        "Track ORD-2024-001 and tell me the warranty period",
        {"Track ORD-2024-001": "order_status", "tell me the warranty period": "faq"},
    ),
]
SINGLE = [
    ("地址填错了，取消订单吧", "refund"),
    ("我要换货，可以吗", "exchange"),
    ("你好，请问我的订单到哪了？谢谢", "order_status"),
    ("怎么还没发货，我不要了，退款", "refund"),
    ("质量怎么这么差，我要退货", "refund"),
    ("尺码小了，能给我换一件吗", "exchange"),
    ("ORD-2024-002，可以退款吗", "refund"),
    ("这个还有货吗", "faq"),
    ("我身高170，体重60公斤，穿多大的？", "faq"),
    ("另外一个订单到哪了", "order_status"),
    ("我买了个键盘，什么时候能到？", "order_status"),
    ("我想退款，怎么操作？", "refund"),
    ("It arrived broken and I want a refund", "refund"),
    ("My order is late and I want to cancel it", "refund"),
    ("Hi, do you sell mice and keyboards?", "faq"),
    ("I ordered a lamp last week. When will it arrive?", "order_status"),
    ("I want to return my order. How do I do that?", "refund"),
]


@pytest.mark.parametrize(("text", "parts"), SEVERAL)
async def test_separate_requests_are_read_separately(classifier, text, parts):
    assert {reading.text: reading.label for reading in await classifier.read(text)} == parts


@pytest.mark.parametrize(("text", "label"), SINGLE)
async def test_a_reason_or_a_greeting_stays_with_its_request(classifier, text, label):
    assert [(reading.text, reading.label) for reading in await classifier.read(text)] == [(text, label)]


FRAGMENTS = [
    "我要退款",
    "运费怎么算",
    "where is my order",
    "转人工",
    "另外",
    " and ",
    "，",
    "?",
    "\n",
    "#1001",
]


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=5), max_size=14).map("".join))
async def test_any_text_is_read_as_parts_of_itself_in_order(classifier_without_encoder, text):
    readings = await classifier_without_encoder.read(text)

    assert 1 <= len(readings) <= MAX_REQUESTS
    rest = text
    for reading in readings:
        assert 0 < reading.confidence <= 1
        rest = rest[rest.index(reading.text) + len(reading.text) :]
