from itertools import product as combinations

import pytest

from huoji.agents.understanding.swaps import wanted_variants
from huoji.shop.products.model import Product, Variant

VARIANTS = [
    Variant(id=colour + size, options={"颜色": colour, "尺码": size})
    for colour, size in combinations(("黑色", "白色"), ("L", "S", "M"))
]
SHIRT = Product(name="衬衫", currency="CNY", variants=tuple(VARIANTS))


@pytest.mark.parametrize(
    ("texts", "wanted"),
    [
        (["A-1001 把M换成L"], ["黑色L"]),
        (["换白的"], ["白色M"]),
        (["小了一码，换大一码"], ["黑色L"]),
        (["it's too large, I need a size down"], ["黑色S"]),
        (["换白色", "S码"], ["白色S"]),
        (["换白色", "黑色 / S"], ["黑色S"]),
        (["换成紫色"], []),
        (["they are small, can I swap both for larges"], ["黑色L"]),
        (["can I exchange it"], None),
        (["it is too small, can I exchange it"], ["黑色L"]),
    ],
)
def test_the_new_variant_differs_from_the_old_in_what_was_named(texts, wanted):
    found = wanted_variants(texts, SHIRT, VARIANTS[2])
    assert (found and [each.id for each in found]) == wanted


@pytest.mark.parametrize(("text", "wanted"), [("换大一码", "42-43"), ("换成38-39的", "38-39")])
def test_sizes_may_be_ranges(text, wanted):
    sizes = [Variant(id=size, options={"尺码": size}) for size in ("40-41", "38-39", "42-43")]
    slippers = Product(name="拖鞋", currency="CNY", variants=tuple(sizes))
    assert [each.id for each in wanted_variants([text], slippers, sizes[0])] == [wanted]
