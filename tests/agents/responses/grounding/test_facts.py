import pytest
from hypothesis import given
from hypothesis import strategies as st

from huoji.agents.responses.grounding.facts import unfounded_fact

EVIDENCE = """签收后七天内可退。满 99 元包邮，否则运费 8 元。退款 3-5 个工作日到账。详见 https://example.com/help。
订单 ORD-2024-001，¥1,299.50，顺丰 SF1234567890。Warranty lasts two years."""


@pytest.mark.parametrize(
    "reply",
    [
        "You can return it within 7 days; shipping is ¥8, or free from 99 yuan.",
        "订单 ord-2024-001（1299.5元）的单号是 **SF1234567890**。",
        "退款需要 3 到 5 个工作日，见[帮助](https://example.com/help)。",
        "It takes 3-5 working days. See example.com/help.",
        "1. 长按 3 秒\n2. 打开蓝牙",
        "保修 2 年。祝您有愉快的一天！",
    ],
)
def test_what_the_evidence_says_passes_in_any_spelling(reply):
    assert unfounded_fact(reply, EVIDENCE) is None


@pytest.mark.parametrize(
    "reply",
    [
        "您的订单是 ORD-2024-002",
        "订单 ＯＲＤ－２０２４－００９",
        "单号 SF123456789",
        "单号 SF**12345**67891",
        "order #1001",
        "请拨打 400 123 4567",
        "运费 12 元",
        "可退 ¥299",
        "可退 ¥2024",
        "运费 7 元",
        "99 天内可退",
        "补偿五十元",
        "$20 off",
        "30天内可退",
        "within 2-14 business days",
        "打 8.5 折",
        "见 https://example.com/pay",
        "见 [帮助](https://example.org/help)",
        "访问 pay.example.net 领取",
        "写信给 boss@example.com",
        "add @refund_desk",
    ],
)
def test_what_it_does_not_say_is_found(reply):
    assert unfounded_fact(reply, EVIDENCE)


@given(st.text("0123456789一二十百万元天¥$,.-#ORDhtp:/ com", max_size=40))
def test_any_text_is_founded_on_itself(text):
    assert unfounded_fact(text, text) is None
