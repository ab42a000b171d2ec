import re

import pytest
import structlog
from hypothesis import given
from hypothesis import strategies as st

from huoji.text.masking import mask, mask_log


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("我的手机13800138000谢谢", "我的手机[phone]谢谢"),
        ("138 0013 8000", "[phone]"),
        ("138-0013-8000", "[phone]"),
        ("138.0013.8000", "[phone]"),
        ("1 3 8 0 0 1 3 8 0 0 0", "[phone]"),
        ("１３８００１３８０００，好", "[phone]，好"),
        ("+86 138 0013 8000", "[phone]"),
        ("(+86)13800138000", "[phone]"),
        ("008613800138000", "[phone]"),
        ("张三(13800138000)", "张三([phone])"),
        ("13800138000 13900139000", "[phone] [phone]"),
        ("3单元 502 13800138000", "3单元 502 [phone]"),
        ("加VX13800138000", "加VX[phone]"),
        ("tel13800138000", "tel[phone]"),
        ("13800138000@qq.com", "[phone]@qq.com"),
        ("查订单 13800138000", "查订单 [phone]"),
        ("ORD-2024-001 13800138000", "ORD-2024-001 [phone]"),
        ("SF1234567890 138 0013 8000", "SF1234567890 [phone]"),
        ("010-62345678", "[phone]"),
        ("(0755) 2345 6789", "[phone]"),
        ("+44 20 7946 0958.", "[phone]."),
        ("0044 20 7946 0958", "[phone]"),
        ("+1 (415) 555-0132", "[phone]"),
        ("reach me: (415) 555-0132", "reach me: [phone]"),
        ("415.555.0132", "[phone]"),
        ("07700 900123", "[phone]"),
        ("my phone number is 4155550132", "my phone number is [phone]"),
        ("电话：62345678", "电话：[phone]"),
        ("11010519491231002X", "[ID card]"),
        ("是11010519491231002x吗", "是[ID card]吗"),
        ("110105 19491231 002X", "[ID card]"),
        ("ID11010519491231002X", "ID[ID card]"),
        ("身份证号 110105491231002", "身份证号 [ID card]"),
        ("4111111111111111", "[bank card]"),
        ("4111 1111 1111 1111 12/28", "[bank card] 12/28"),
        ("3782 822463 10005", "[bank card]"),
        ("退到6222020200112233446", "退到[bank card]"),
        ("6222 0202 0011 2233 445", "[bank card]"),
        ("6222021234567890123", "[bank card]"),
        ("银行卡号是 1234567890123456", "银行卡号是 [bank card]"),
        ("订单号：4111111111111111", "订单号：[bank card]"),
        ("order #4111111111111111", "order #[bank card]"),
        ("ICBC6222021234567890123", "ICBC[bank card]"),
        ("订单11010519491231002X", "订单[ID card]"),
        ("0001 4111 1111 1111 1111", "0001 [bank card]"),
        (
            "my card ending in 1111, phone ending in 0001",
            "my card ending in [bank card], phone ending in 0001",
        ),
        ("退到尾号1111的银行卡", "退到尾号[bank card]的银行卡"),
        ("订单2345678901234567890退到卡号6222020200112233446", "订单2345678901234567890退到卡号[bank card]"),
    ],
)
def test_private_numbers_are_masked(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "ORD-2024-001",
        "SF1234567890",
        "YT13800138000",
        "JD0012345678901",
        "1Z999AA10123456784",
        "#W2378156",
        "2345678901234567890",
        "4013800138000123456",
        "773012345678901",
        "75312345678901",
        "731234567890",
        "订单号：4111111111111112",
        "45678 2024-12-25 2024-12-26",
        "241225-123456789012345",
        "112-1234567-1234567",
        "9400 1000 0000 0000 0000 00",
        "2024-12-25 13:45:00",
        "call me on 2024-12-25",
        "客服电话 400-800-1234",
        "¥4,999.00，共 129.00 399.00 元，尾号 0001",
        "手机 4999 元",
        "sizes 36 37 38 39 40 41 42",
        "13 14 15 16 17 1",
    ],
)
def test_other_numbers_stay(text):
    assert mask(text) == text


def test_known_numbers_stay_whatever_they_look_like():
    text = "4111111111111111 和 13800138000 和 13900139000"
    assert (
        mask(text, keep=["4111111111111111", "13800138000"]) == "4111111111111111 和 13800138000 和 [phone]"
    )


@given(st.from_regex(r"[1-5][0-9]{18}|[1-79][0-9]{11}|[4-7][0-9]{12,14}", fullmatch=True))
def test_no_bare_order_or_tracking_number_is_masked(number):
    assert mask(f"帮我看看{number}到哪了") == f"帮我看看{number}到哪了"


@given(
    st.from_regex(r"1[3-9][0-9]{9}", fullmatch=True),
    st.sampled_from(["", " ", "-", "\u3000"]),
    st.text("你好，。 abc:\n", max_size=8),
)
def test_no_mobile_number_survives(number, gap, words):
    assert mask(words + gap.join((number[:3], number[3:7], number[7:])) + words) == f"{words}[phone]{words}"


@given(st.text("0123456789１８ +-().Xx电话卡号", max_size=80))
def test_masking_only_ever_takes_digits_away(text):
    remaining = iter(text)
    kept = re.sub(r"\[(?:phone|ID card|bank card)\]", "", mask(text))
    assert all(sign in remaining for sign in kept)
    assert re.findall("[电话卡号]", kept) == re.findall("[电话卡号]", text)


@given(
    st.sampled_from(["4111111111111111", "4000056655665556", "378282246310005", "11010519491231002X"]),
    st.sampled_from(["", "订单", "订单号：", "order #", "tracking no. ", "单号 NO", "我的卡号是"]),
    st.sampled_from(["0123456789", "０１２３４５６７８９", "𝟎𝟏𝟐𝟑𝟒𝟓𝟔𝟕𝟖𝟗"]),
    st.sampled_from([" ", "   ", "-", " - ", "--", "—", "－", "\u3000", "\u200d", "\n", ".", "/", "_"]),
    st.sets(st.integers(1, 17), max_size=17),
)
def test_no_card_or_id_number_survives(number, before, digits, gap, gaps_at):
    written = "".join(gap * (place in gaps_at and sign != "X") + sign for place, sign in enumerate(number))
    placeholder = "[ID card]" if number.endswith("X") else "[bank card]"
    text = before + written.translate(str.maketrans("0123456789", digits)) + "，谢谢"
    assert mask(text) == f"{before}{placeholder}，谢谢"


def test_logs_are_masked_at_any_depth():
    capture = structlog.testing.LogCapture()
    log = structlog.wrap_logger(None, processors=[mask_log, capture])
    log.info("from 13800138000", rows=[{"id": "11010519491231002X"}], error=KeyError("13800138000"), n=3)
    assert capture.entries == [
        {
            "event": "from [phone]",
            "rows": [{"id": "[ID card]"}],
            "error": "KeyError('[phone]')",
            "n": 3,
            "log_level": "info",
        }
    ]
