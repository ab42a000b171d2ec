"""How many a buyer wants, and how much they would spend."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from huoji.agents.understanding.products.text import Text
from huoji.agents.understanding.products.tokens import NUMBER_WORDS, NUMERAL, number_of
from huoji.shop.money import to_major_units
from huoji.shop.products.model import Product

ABOUT = 0.25
"""How far "around 300" stretches."""
_NUMBERS = NUMBER_WORDS | {"a couple": 2, "a dozen": 12}
_QUANTITY = re.compile(
    rf"(?<![第这哪每\d.])(?!(?<=那)(?:一|两[个件条双本只]))(?<!还是)(?P<a>\d{{1,6}}|{NUMERAL})"
    r" ?[个件只条双盒罐包瓶袋套本份箱台支张把副顶卷根桶片饼版对提]"
    r"(?!月|装|小时|还是|[有是]?几|的(?:[吗呢有多还]|$))"
    r"|(?<![a-z\d])[x×*] ?(?P<b>\d{1,4})(?![\d.a-z])"
    rf"|(?<![\w$£€¥#.'是才卖-])(?<!size )(?<!\ba )(?<!\ban )(?<!the )(?<!this )(?<!that )"
    rf"(?P<c>\d{{1,5}}|{'|'.join(_NUMBERS)})"
    r"(?: ?x\b| (?:pairs?|packs|boxes|bags|bottles|units|pcs|copies|sets|tins|jars|rolls)\b"
    r"|(?= [a-z])|(?=[,?!]| *\.? *$))"
    r"(?! (?:years?|months?|days?|weeks?|dollars|bucks|pack|piece|in\b(?! (?:the|size))))",
    re.ASCII,
)
_SUM = rf"[$£€¥]?(\d{{1,7}}(?:\.\d+)?k?|{NUMERAL})(?![\d.])(?: ?(?:元|块钱?|dollars|bucks|quid|euros?|usd))?"
_RANGE = re.compile(rf"(?:between |预算\D{{0,3}})?{_SUM} ?(?:-|~|到|至|to|and) ?{_SUM}(?:之间)?")
_LIMIT = re.compile(
    r"(?P<before>预算[^\d一二两三四五六七八九十]{0,3}|不超过|不到|低于|最多"
    r"|\b(?:under|below|less than|up to|max|no more than"
    r"|within|around|(?<!what )(?<!how )about"
    rf"|budget(?: is| of)?(?: around| about)?|spend|for(?= [$£€])) )?{_SUM}"
    r"(?P<after>以[内下]|之内|内|左右|上下|来块|多块|预算|的预算| (?:or less|budget|max|tops)|ish)?"
)
_NO_MONEY = re.compile(r"[a-z]| ?(?:[岁天年个人件码号]|years?|months?|days?|people|pieces)")
_IS_MONEY = re.compile(r"[$£€¥元块]|预算|budget|dollars|bucks|quid|euro|between|之间")


@dataclass(frozen=True)
class Budget:
    """In major units."""

    low: float
    high: float
    tokens: frozenset[int]


def quantities_in(text: Text, skip: Collection[int] = ()) -> dict[range, int]:
    """Each count by its tokens. A figure with a unit, or in `skip`, is no count."""
    counts = {}
    for found in _QUANTITY.finditer(text.plain):
        tokens, written = text.within(found), found["a"] or found["b"] or found["c"]
        if tokens and tokens.isdisjoint(skip) and not any(text.tokens[at].unit for at in tokens):
            counts[range(min(tokens), max(tokens) + 1)] = _NUMBERS.get(written) or int(number_of(written))
    return {span: count for span, count in counts.items() if count}


def prices_in(text: Text, product: Product) -> set[int]:
    """The figures that repeat one of its prices: 那个69的, "is $14 for one"."""
    prices = {float(to_major_units(each.price, product.currency)) for each in product.variants if each.price}
    counted = {span.start for span in quantities_in(text) if span[1:] or text.after(span.start)[:1] == " "}
    return {
        at
        for at, token in enumerate(text.tokens)
        if token.number in prices and not token.unit and at not in counted
    }


def budget_in(text: Text) -> Budget | None:
    def is_a_sum(found: re.Match[str]) -> bool:
        tokens = text.within(found)
        is_counted = any(span[1:] and span.start in tokens for span in quantities_in(text))
        return all(text.tokens[at].unit in ("", "k") for at in tokens) and not (
            is_counted or _NO_MONEY.match(text.plain, found.end())
        )

    for found in _RANGE.finditer(text.plain):
        if _IS_MONEY.search(found[0]) and is_a_sum(found) and _sum(found[1]) < _sum(found[2]):
            return Budget(_sum(found[1]), _sum(found[2]), frozenset(text.within(found)))
    for found in _LIMIT.finditer(text.plain):
        around = f"{found['before'] or ''} {found['after'] or ''}"
        if around.strip() and is_a_sum(found) and (found[2][0].isdigit() or len(found[2]) > 1):
            is_rough = re.search("左右|上下|来块|多块|around|about|ish", around)
            stretch = ABOUT if is_rough and not re.search("内|以下|less|max|tops", around) else 0
            return Budget(0, _sum(found[2]) * (1 + stretch), frozenset(text.within(found)))
    return None


def _sum(written: str) -> float:
    return number_of(written.removesuffix("k")) * (1000 if written.endswith("k") else 1)
