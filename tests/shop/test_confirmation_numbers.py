import pytest

from huoji.shop.orders.numbers import OrderNumbers

NUMBERS = OrderNumbers(confirmation_numbers=True)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("where is xpav284ct?", "XPAV284CT"),
        ("XPAV284CT到哪了", "XPAV284CT"),
        ("Confirmation #XPAV284CT", "XPAV284CT"),
        ("hello, about 7K2M9QW1Z", "7K2M9QW1Z"),
        ("my confirmation code is QWZKRTPLM", "QWZKRTPLM"),
        ("it's HBAQKRT84, amy@example.com", "HBAQKRT84"),
        ("order #ABC123456", "#ABC123456"),
    ],
)
def test_a_confirmation_number_is_found(text, found):
    assert NUMBERS.find(text) == [found]


@pytest.mark.parametrize(
    "text",
    [
        "does WELCOME10 work on my order?",
        "do you have the RTX4090TI",
        "I ordered with the code SAVE20NOW",
        "my order is cancelled",
        "confirmation number is incorrect",
        "available",
        "return the 120x60x75 desk",
        "where is https://example.com/XPAV284CT",
    ],
)
def test_what_only_looks_like_one_is_not(text):
    assert NUMBERS.find(text) == []


def test_other_shops_have_none():
    text = "where is XPAV284CT"
    assert (NUMBERS.find(text), OrderNumbers().find(text)) == (["XPAV284CT"], [])
