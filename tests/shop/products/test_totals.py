from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from huoji import clock
from huoji.live import Live
from huoji.shop.products.model import Product, Variant
from huoji.shop.products.offers import Offers
from huoji.shop.products.promotions import Promotion
from huoji.shop.products.totals import Line, total_of


def line(name, price, quantity=1, **variant):
    variants = (Variant(price=price, **variant),)
    return Line(Product(name=name, currency="CNY", variants=variants), variants[0], quantity)


BASKET = [line("外套", 30000), line("绿茶", 5000, 3)]


def total(*promotions, codes=()):
    return total_of(BASKET, [Promotion(**each) for each in promotions], "CNY", codes)


@pytest.mark.parametrize(
    ("promotions", "amount"),
    [
        ([], 45000),
        ([{"spend": 200, "off": 20}, {"spend": 400, "off": 50}, {"spend": 600, "off": 90}], 40000),
        ([{"spend": 200, "off": 20, "repeats": True}], 41000),
        ([{"percent_off": 15, "products": ["茶"]}], 42750),
        ([{"percent_off": 10, "except_products": ["茶"]}], 42000),
        ([{"percent_off": 10, "products": ["茶"], "quantity": 4}], 45000),
        ([{"off": 30, "products": ["外套"]}, {"percent_off": 10, "products": ["茶"]}], 40500),
        ([{"off": 50}, {"percent_off": 10, "stacks": True}], 36000),
        ([{"off": 999}], 0),
        ([{"off": 10, "code": "TEN"}], 45000),
    ],
)
def test_totals(promotions, amount):
    assert total(*promotions).amount == amount


def test_a_code_counts_when_it_is_named():
    assert total({"off": 10, "code": "TEN"}, codes=["ten"]).amount == 44000


def test_gifts_and_postage_are_earned_by_what_is_paid():
    result = total({"off": 60}, {"spend": 400, "free_postage": True}, {"spend": 300, "gift": "杯子"})
    assert (result.gifts, result.free_postage) == (["杯子"], False)
    assert [each.amount for each in result.within_reach] == [1000]


def test_there_is_no_total_without_exact_prices():
    assert total_of(BASKET, [], "CNY")
    for odd in (line("定制", None), line("蛋糕", 5900, price_to=8900)):
        assert total_of([*BASKET, odd], [], "CNY") is None


LINES = st.lists(
    st.builds(line, st.sampled_from("甲乙丙"), st.integers(0, 10**5), st.integers(1, 9)),
    min_size=1,
    max_size=5,
)
TERMS = {"spend": st.integers(0, 900), "stacks": st.booleans(), "products": st.lists(st.sampled_from("甲乙"))}
PROMOTIONS = st.lists(
    st.builds(Promotion, off=st.integers(1, 900), **TERMS)
    | st.builds(Promotion, percent_off=st.integers(1, 100), **TERMS),
    max_size=4,
)


@settings(max_examples=50)
@given(LINES, PROMOTIONS)
def test_a_total_is_within_bounds_and_no_worse_than_any_one_promotion(lines, promotions):
    amount = total_of(lines, promotions, "CNY").amount
    assert 0 <= amount <= sum(each.amount for each in lines)
    for promotion in promotions:
        assert amount <= total_of(lines, [promotion], "CNY").amount


def test_only_current_promotions_are_quoted_and_applied(monkeypatch):
    promotions = (
        Promotion(off=10, starts="2026-11-11", ends="2026-11-11"),
        Promotion(off=5, code="VIP", secret=True, ends="2026-11-11"),
    )
    offers = Offers(Live(promotions), "CNY", ZoneInfo("Asia/Shanghai"))
    midnight = datetime(2026, 11, 10, 16, tzinfo=UTC)
    seen = []
    for hours in (-1, 0, 23, 24):
        monkeypatch.setattr(clock, "now", lambda hours=hours: midnight + timedelta(hours=hours))
        seen.append((len(offers.current()), offers.total(BASKET).amount, bool(offers.with_code("vip"))))
    assert seen == [(0, 45000, True), (1, 44000, True), (1, 44000, True), (0, 45000, False)]


@pytest.mark.parametrize(
    "fields",
    [
        {"spend": 100},
        {"off": 1, "percent_off": 1},
        {"percent_off": 120},
        {"off": 1, "repeats": True},
        {"off": 1, "starts": "2026-02-02", "ends": "2026-02-01"},
    ],
)
def test_a_promotion_that_makes_no_sense_is_refused(fields):
    with pytest.raises(ValidationError):
        Promotion(**fields)
