"""A size chart, and which products it is for."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from huoji.shop.products.model import Product
from huoji.shop.products.option_values import size_key
from huoji.shop.products.sizes.units import Measure
from huoji.text.normalizing import is_chinese, normalize, runs

MAX_COMPARED = 500
_NOT_A_SUBJECT = re.compile(
    r"尺码|尺寸|码数|对照|参考|建议|推荐|指南|说明|选择|怎么选|如何选|通用|常见问题|本店|商品|产品|成衣"
    r"|平铺|单位|厘米|[表的款]|工作|\b(?:siz(?:es?|ing)|charts?|guides?|tables?|fit|measure\w*|body|garment"
    r"|sheet\d*|our|your|the|and|for|how|to|all|in|find|inch(?:es)?|cm|faq|products?|\d+)\b"
)
# A chart's title often names a kind of goods, where a product's name has one of its members.
_KINDS = {
    "上衣|上装|tops?": "衣|衫|恤|外套|夹克|羽绒服|马甲|背心|西装"
    "|shirt|tee|hoodie|sweat|jumper|jacket|coat|blouse|cardigan",
    "下装|bottoms?": "裤|半身裙|pants|trousers|jeans|shorts|leggings|skirt|joggers",
    "鞋|shoes?|footwear": "鞋|靴|shoe|boot|sneaker|trainer|sandal|slipper|loafer",
}


@dataclass(frozen=True)
class Span:
    """The bodies that a size fits, ends included. None is an open end."""

    low: float | None
    high: float | None

    def distance(self, value: float) -> float:
        """0 inside, negative under it and positive over it."""
        low, high = self.low or 0, math.inf if self.high is None else self.high
        return round(value - min(max(value, low), high), 2)


@dataclass(frozen=True)
class Size:
    labels: tuple[str, ...]
    """Its name, and its names in other systems, such as EU and US."""
    spans: Mapping[Measure, Span]
    cells: Mapping[str, str]
    """Its whole row as the shop wrote it, by header, such as {"衣长(cm)": "68"}."""
    regions: tuple[tuple[Span, Span], ...] = ()
    """Its heights and weights, pair by pair, in a chart that crosses the two."""

    @property
    def name(self) -> str:
        return self.labels[0]


@dataclass(frozen=True)
class SizeChart:
    title: str
    """Its file's name and the headings above it, or the goods that it says it is for."""
    sizes: tuple[Size, ...]
    """Smallest first."""
    of_garment: frozenset[Measure] = frozenset()
    """The measures that the chart gives of the garment. Their spans leave room to wear it."""

    @property
    def measures(self) -> list[Measure]:
        return list(dict.fromkeys(measure for size in self.sizes for measure in size.spans))

    def offered(self, values: Iterable[str]) -> dict[int, str]:
        """The option values that are sizes here, by their place, in the system that has most of them."""
        wanted = {label_key(value): value for value in values}
        systems = (
            {place: wanted[key] for place, label in enumerate(labels) if (key := label_key(label)) in wanted}
            for labels in zip(*(size.labels for size in self.sizes), strict=False)
        )
        return max(systems, key=len, default={})


def label_key(label: str) -> str:
    """`M（165/88A）` is M, and `EU 38` is 38."""
    bare = re.sub(r"^(?:eur?|us|uk|cn)\s*(?=\d)|\s*(?:eur?|us|uk)$|(?<=\S)\s*[(\[【].*", "", normalize(label))
    return size_key(bare)


def charts_for(product: Product, charts: Sequence[SizeChart], others: Iterable[Product]) -> list[SizeChart]:
    """The charts that have the product's sizes and name it best. Several if nothing tells them apart."""
    values = [value for each in product.options.values() for value in each]
    usable = [(chart, _subject(chart.title)) for chart in charts if chart.offered(values)]
    scores = [_score(subject, product) for _, subject in usable]
    if best := max(scores, default=0):
        return [chart for (chart, _), score in zip(usable, scores, strict=True) if score == best]
    if general := [chart for chart, subject in usable if not subject]:
        return general
    # A title that names none of the shop's goods, such as the shop's own name, limits nothing.
    others = list(islice(others, MAX_COMPARED))
    return [
        chart
        for chart, subject in usable
        if _is_by_height(chart) or not any(_score(subject, other) for other in others)
    ]


def _is_by_height(chart: SizeChart) -> bool:
    """Sizes named after the wearer's height, as children's are, mean the same on any garment."""
    return all(
        size.name.isdecimal() and "height" in size.spans and not size.spans["height"].distance(int(size.name))
        for size in chart.sizes
    )


def _subject(title: str) -> list[str]:
    return runs(_NOT_A_SUBJECT.sub(" ", normalize(title.replace("_", " "))))


def _score(subject: Sequence[str], product: Product) -> float:
    """How much of a title's subject the product has. What the product lacks counts a little against it."""
    if not subject:
        return 0
    skus = " ".join(variant.sku for variant in product.variants[:1])
    described = normalize(" ".join([product.name, product.category, *product.tags, product.handle, skus]))
    stems = set(map(_stem, runs(described)))
    found = missed = 0.0
    for word in subject:
        if any(re.search(kind, word) and re.search(members, described) for kind, members in _KINDS.items()):
            found += 1
        if is_chinese(word):
            shared = sum(character in described for character in word)
            # The last character says what kind of thing it is: 阔腿裤 and 裤子 are both 裤.
            is_same_kind = word.rstrip("子装类")[-1:] in described or word in described
            found += shared if is_same_kind or shared > 1 else 0
            missed += len(word) - shared
        elif len(word) > 1:
            found += _stem(word) in stems
            missed += _stem(word) not in stems
    return found and found + 1 / (2 + missed)


def _stem(word: str) -> str:
    return re.sub(r"(?<=ss)es$|'s$|(?<!s)s$", "", word)
