from dataclasses import replace

import pytest

from huoji import clock
from huoji.agents.understanding.products.mentions import find_product, mentions_in
from huoji.agents.understanding.products.text import scan
from huoji.agents.understanding.products.tokens import number_of
from huoji.agents.understanding.products.variants import select
from huoji.shop.products.catalogue import Catalogue
from tests.agents.products.goods import DRESS, INDEX, PRODUCTS


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("那条碎花的裙子", [DRESS]),
        ("裤子", ["直筒牛仔裤"]),
        ("nz07", ["直筒牛仔裤"]),
        ("do you have jeans", ["直筒牛仔裤"]),
        ("杯子", ["保温杯"]),
        ("手机", ["智能手机"]),
        ("https://item.example.com/item.htm?spm=a1&id=77", ["防水登山鞋"]),
        ("https://shop.example.com/products/garden-hose?variant=3", ["Garden Hose"]),
        ("the kettles", ["Electric Kettle", "Stovetop Kettle"]),
        ("stove top ketle", ["Stovetop Kettle"]),
        ("防水吗", []),
        ("https://item.example.com/item.htm?id=78", []),
    ],
)
def test_goods_are_named_loosely(text, names):
    sure = [each for each in mentions_in(scan(text), INDEX) if each.is_sure]
    assert [product.name for each in sure for product in INDEX.products(each.found)] == names


@pytest.mark.parametrize(
    ("name", "text", "earlier", "label"),
    [
        (DRESS, "红色m", {}, "酒红色 / M 建议95-110斤"),
        ("直筒牛仔裤", "灰的2xl", {}, "深灰 / XXL"),
        ("直筒牛仔裤", "那黑色的呢", {"颜色": ["深灰"], "尺码": ["L"]}, "黑色 / L"),
        ("直筒牛仔裤", "black, in medium?", {}, "黑色 / M"),
        ("直筒牛仔裤", "不要黑色 要大号", {}, "深灰 / L"),
        ("防水登山鞋", "42码", {}, "42"),
        ("智能手机", "256g的", {}, "256GB"),
        ("保温杯", "1500毫升", {}, "1.5L"),
        ("Garden Hose", "the 50 foot kink proof one", {}, "50ft / yes"),
        ("Sunglasses", "brown frame with a black lens", {}, "brown / black"),
    ],
)
def test_a_variant_is_chosen_by_its_options(name, text, earlier, label):
    assert select(text, INDEX.catalogue.product(name), earlier).variant.label == label


@pytest.mark.parametrize(
    ("name", "text", "lacking"),
    [
        ("直筒牛仔裤", "有绿色的吗", {"颜色": "绿色"}),
        ("防水登山鞋", "45码", {"鞋码": "45码"}),
        ("Garden Hose", "100ft?", {"length": "100ft"}),
        ("Electric Kettle", "in stainless steel", {"material": "stainless steel"}),
    ],
)
def test_a_value_that_is_not_offered_chooses_nothing(name, text, lacking):
    selection = select(text, INDEX.catalogue.product(name))
    assert (selection.lacking, selection.variant) == (lacking, None)


def test_an_order_line_finds_its_product_only_when_that_is_certain():
    assert find_product("anything", INDEX, sku="NZ07-2").name == "直筒牛仔裤"
    assert find_product("Garden Hose - 25ft", INDEX).name == "Garden Hose"
    assert find_product("Kettle", INDEX) is None


def test_a_change_of_stock_keeps_the_terms_and_a_new_name_does_not():
    first, *rest = PRODUCTS
    gone = replace(first, variants=tuple(replace(each, availability="sold_out") for each in first.variants))
    restocked = INDEX.updated(Catalogue([gone, *rest], clock.now()))
    assert restocked.named is INDEX.named
    assert 0 in INDEX.in_stock - restocked.in_stock
    assert "雨伞" in INDEX.updated(Catalogue([replace(first, name="雨伞"), *rest], clock.now())).named


def test_chinese_numerals():
    written = {"两": 2, "十二": 12, "二十": 20, "两百五": 250, "一百零五": 105, "一千五": 1500, "半": 0.5}
    assert {each: number_of(each) for each in written} == written
