import random

import pytest

from huoji import clock
from huoji.agents.dialogue.state import Shopping
from huoji.agents.understanding.products.facts import answering
from huoji.agents.understanding.products.index import ProductIndex
from huoji.agents.understanding.products.ranges import figures_in, fitting, ranges_of
from huoji.agents.understanding.products.reading import read_enquiry
from huoji.agents.understanding.products.text import scan
from huoji.messages import Page
from huoji.shop.products.catalogue import Catalogue
from huoji.shop.products.sizes.chart import Size, SizeChart, Span, charts_for
from tests.agents.products.goods import DRESS, INDEX, PRODUCTS, made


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
        ("有湿疹能穿吗", "直筒牛仔裤", {"safety"}, ["直筒牛仔裤"]),
        ("裤子有哪些", None, {"introduce"}, ["直筒牛仔裤"]),
        ("is the hose still 30 bucks", None, {"price"}, ["Garden Hose"]),
        ("do two hoses screw together", None, {"fact"}, ["Garden Hose"]),
        ("保温杯包邮吗", None, {"total", "postage"}, ["保温杯"]),
        ("有42码的鞋吗", None, {"stock"}, ["防水登山鞋"]),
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


@pytest.mark.parametrize("text", ["盒子都没开 又不耽误你们卖", "一到夏天就出汗 有没有透气的"])
def test_a_remark_names_no_goods(text):
    assert read(text).unsold is None


def test_a_count_is_no_budget_and_a_limit_is_not_stretched():
    assert read("we need about 12 sets").budget is None
    assert read("around $60 max").budget.high == 60


def test_feet_and_inches_are_one_figure():
    ranges = ranges_of(
        made("Cot", 50, {"size": ["Short", "Tall"]}), notes=["Short up to 5'8, Tall up to 6'4"]
    )
    assert fitting(ranges, figures_in(scan("i am 5'11"))).value == "Tall"
    assert fitting(ranges, figures_in(scan("i am 5'2"))).value == "Short"


def index_of(*products):
    return ProductIndex(Catalogue(products, clock.now()))


def test_a_numeral_in_a_title_names_nothing():
    index = index_of(made("二合一洗发水", 30), made("香皂", 5))
    assert read_enquiry("二合一洗发水还有吗", index, Shopping()).is_named
    assert not read_enquiry("双十一的折扣还有吗", index, Shopping()).is_named


def test_a_choice_is_among_all_of_a_kind_whatever_their_names():
    index = index_of(made("Jade Plant", 9), made("Aloe", 8, category="Houseplants"), made("Trowel", 5))
    assert names(read_enquiry("recommend a plant", index, Shopping())) == ["Jade Plant", "Aloe"]


def test_what_is_offered_instead_is_of_the_nearest_kind():
    index = index_of(made("羽绒服", 300), made("百褶裙", 80), skirt := made("牛仔裙", 90))
    assert index.instead_of(skirt) == index.found(["百褶裙"])


def test_sizes_that_are_heights_fit_goods_that_the_charts_title_does_not_name():
    sizes = tuple(Size((str(top),), {"height": Span(top - 10, top)}, {}) for top in (110, 120))
    chart, vest = SizeChart("童装尺码", sizes), made("马甲", 50, {"尺码": ["110", "120"]})
    assert charts_for(vest, [chart], [made("儿童外套", 90), vest]) == [chart]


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
