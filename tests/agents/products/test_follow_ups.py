"""Goods that are named loosely, and questions that name other goods in passing."""

import pytest

from huoji import clock
from huoji.agents.dialogue.state import Shopping
from huoji.agents.understanding.products.index import ProductIndex
from huoji.agents.understanding.products.reading import read_enquiry
from huoji.agents.understanding.products.wishes import ruled_out
from huoji.shop.products.catalogue import Catalogue
from tests.agents.products.goods import made

INDEX = ProductIndex(
    Catalogue(
        [
            made("纯棉船袜三双装", 20, {"款式": ["条纹", "波点"]}),
            made("实木餐椅", 200, description="带安全扣。"),
            made("智能投影仪", 900, description="有HDMI口。"),
            made("静音落地风扇", 150),
            made("桌面小风扇", 40),
            made("储物箱", 30, {"规格": ["小号 10斤内", "大号 30斤内"]}),
            made("Canvas Backpack", 60, description="Holds 20 litres."),
            made("Wool Blanket", 80),
            made("Rain Jacket", 25, {"Size": ["2-3y", "3-4y"]}),
            made("Rose Candle", 15, description="Rose and musk."),
            made("Cedar Candle", 15, description="Cedar, with no musk."),
        ],
        clock.now(),
    )
)


def read(text, focus="", asks=()):
    return read_enquiry(text, INDEX, Shopping(products=(focus,) if focus else (), asks=asks))


@pytest.mark.parametrize(
    ("text", "focus", "asks", "products"),
    [
        ("条纹袜多少钱", "", {"price"}, ["纯棉船袜三双装"]),
        ("有没有儿童安全座椅", "", {"stock"}, []),
        ("两款静音风扇有什么区别", "", {"compare"}, ["静音落地风扇", "桌面小风扇"]),
        ("插音箱有延迟吗", "智能投影仪", {"fact"}, ["智能投影仪"]),
        ("20斤的米 储物箱小号行吗", "", {"size"}, ["储物箱"]),
        ("would a blanket go inside", "Canvas Backpack", {"fact"}, ["Canvas Backpack"]),
        ("does the zip go on the backpack's side", "", {"fact"}, ["Canvas Backpack"]),
        ("i love candles, how long does the cedar candle burn", "", {"fact"}, ["Cedar Candle"]),
        ("shes 99cm", "Rain Jacket", {"size"}, ["Rain Jacket"]),
        ("what would you pick instead", "Rose Candle", {"recommend"}, ["Rose Candle"]),
    ],
)
def test_what_is_meant(text, focus, asks, products):
    enquiry = read(text, focus)
    assert (enquiry.asks, [each.product.name for each in enquiry.selections]) == (asks, products)


def test_free_after_a_question_on_postage_is_worked_out():
    assert read("would it be free with the wool blanket", asks=("postage",)).asks == {"total", "postage"}


def test_a_dislike_rules_out_only_what_has_it():
    unwanted = ruled_out(read("suggest a candle, she hates musk"), INDEX)
    assert [each.name for each in INDEX.products(unwanted)] == ["Rose Candle"]
