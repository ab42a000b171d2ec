import random

import pytest

from huoji.agents.dialogue.state import Shopping
from huoji.agents.understanding.products.enquiry import read_enquiry
from huoji.agents.understanding.products.facts import answering
from huoji.messages import Page
from tests.agents.products.goods import DRESS, INDEX, PRODUCTS


def read(text, focus=None, **remembered):
    return read_enquiry(text, INDEX, Shopping(products=(focus,) if focus else (), **remembered))


def names(enquiry):
    return [each.product.name for each in enquiry.selections]


@pytest.mark.parametrize(
    ("text", "focus", "asks", "products"),
    [
        ("牛仔裤多少钱 有货吗", None, {"price", "stock"}, ["直筒牛仔裤"]),
        ("黑色的呢", "直筒牛仔裤", {"stock"}, ["直筒牛仔裤"]),
        ("163 108斤", DRESS, {"size"}, [DRESS]),
        ("防水吗", "智能手机", {"fact"}, ["智能手机"]),
        ("能放手机吗", "直筒牛仔裤", {"fact"}, ["直筒牛仔裤"]),
        ("保温杯和登山鞋一共多少", None, {"total"}, ["保温杯", "防水登山鞋"]),
        (
            "electric or stovetop kettle, which is better",
            None,
            {"compare"},
            ["Electric Kettle", "Stovetop Kettle"],
        ),
        ("would you take 25", "Garden Hose", {"haggle"}, ["Garden Hose"]),
        ("let me know when it's back", "Garden Hose", {"notify"}, ["Garden Hose"]),
        ("i'll take 3, total?", "Garden Hose", {"total"}, ["Garden Hose"]),
        ("要100个保温杯", None, {"bulk"}, ["保温杯"]),
    ],
)
def test_what_is_asked_and_of_what(text, focus, asks, products):
    enquiry = read(text, focus)
    assert (enquiry.asks, names(enquiry)) == (asks, products)


@pytest.mark.parametrize(
    ("text", "words"),
    [("帽子多少钱", "帽子"), ("有手机壳吗", "手机壳"), ("do you sell garden chairs", "garden chairs")],
)
def test_unknown_goods_do_not_get_the_price_of_the_product_in_focus(text, words):
    assert read(text, "保温杯").unsold.words == words


def test_counts_and_options_go_with_the_nearest_name():
    enquiry = read("两个1.5L的保温杯和黑色牛仔裤三条一共多少")
    lines = [(each.selections[0].options, enquiry.quantities_of(each)) for each in enquiry.subjects]
    assert lines == [({"容量": ["1.5L"]}, [2]), ({"颜色": ["黑色"]}, [3])]


def test_another_name_puts_the_last_question_again():
    enquiry = read("手机支架呢", "保温杯", asks=("fact",), about="材质")
    assert [fact.text for fact in answering(enquiry.about, enquiry.selections[0])] == ["铝合金，可折叠"]


@pytest.mark.parametrize(("text", "high"), [("两百以内", 200), ("under $40", 40), ("预算100左右", 125)])
def test_a_budget(text, high):
    assert read(text).budget.high == high


def test_a_page_names_its_product_and_another_page_none():
    assert INDEX.on_page(Page(url="pages/goods/detail?id=NZ07")) == INDEX.found(["直筒牛仔裤"])
    assert INDEX.on_page(Page(title="Garden Hose – Acme")) == INDEX.found(["Garden Hose"])
    assert not INDEX.on_page(Page(title="About us", url="https://shop.example.com/about"))


def test_any_jumble_is_read_and_selects_only_what_exists():
    pieces = [
        "的",
        "黑色",
        "m",
        "2",
        "两件",
        "和",
        "多少钱",
        "有",
        "吗",
        "kettle",
        "1.5L",
        "哪个",
        "under",
        "30",
        ",",
        "手机",
        "壳",
        "163",
        "斤",
        "x",
        "NZ07",
        "第二个",
        "-",
        "呢",
        "'",
        "不要",
    ]
    chance = random.Random(1)
    for _ in range(300):
        text = chance.choice(["", " "]).join(chance.choices(pieces, k=chance.randrange(8)))
        for selection in read(text, chance.choice(PRODUCTS).id, shown=("保温杯", DRESS)).selections:
            offered = selection.product.options
            assert all(set(values) <= set(offered[name]) for name, values in selection.options.items())
