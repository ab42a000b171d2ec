import pytest
from hypothesis import given
from hypothesis import strategies as st

from huoji.shop.money import BadAmount, format_money, parse_amount


@pytest.mark.parametrize(
    ("text", "currency", "minor"),
    [
        ("399", "CNY", 39900),
        (" ¥1,299.00 ", "CNY", 129900),
        ("￥４，９９９", "CNY", 499900),
        ("19.9元", "CNY", 1990),
        ("rmb 5", "CNY", 500),
        ("1.299,50 €", "EUR", 129950),
        ("1\u202f299,5", "EUR", 129950),
        ("24,99", "EUR", 2499),
        ("1,23,456.00", "INR", 12345600),
        ("1299.5000", "USD", 129950),
        ("¥1,200", "JPY", 1200),
        ("1.250", "KWD", 1250),
    ],
)
def test_amounts_as_people_write_them(text, currency, minor):
    assert parse_amount(text, currency) == minor


@pytest.mark.parametrize(
    "text",
    [
        "",
        "free",
        "-5",
        "(5.00)",
        "1.299",
        "0.005",
        "1,2,3",
        "1,299,50",
        "1.2E+5",
        "NaN",
        "$70",
        "5万",
        "9" * 30,
    ],
)
def test_nothing_is_guessed_or_rounded(text):
    with pytest.raises(BadAmount):
        parse_amount(text, "CNY")


def test_amounts_are_shown_without_needless_zeros():
    shown = [
        format_money(*each) for each in [(39900, "CNY"), (499900, "CNY"), (129950, "CNY"), (7000, "USD")]
    ]
    assert shown == ["¥399", "¥4,999", "¥1,299.50", "$70"]


@given(st.integers(0, 10**12), st.sampled_from(["CNY", "USD", "EUR", "GBP", "HKD", "CHF", "JPY", "KRW"]))
def test_what_is_shown_reads_back_the_same(minor, currency):
    assert parse_amount(format_money(minor, currency), currency) == minor
