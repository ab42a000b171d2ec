"""Reads a message against the catalogue and the conversation so far."""

import re
from collections.abc import Sequence
from functools import lru_cache

from huoji.agents.dialogue.state import Shopping
from huoji.agents.understanding.products.amounts import budget_in, prices_in, quantities_in
from huoji.agents.understanding.products.asks import asks_in, asks_the_postage_on_it, meant
from huoji.agents.understanding.products.enquiry import Enquiry
from huoji.agents.understanding.products.implied import completed
from huoji.agents.understanding.products.index import ProductIndex
from huoji.agents.understanding.products.mentions import exact_mentions, mentions_in
from huoji.agents.understanding.products.parse import FOLLOWS_UP, Parse, Subject
from huoji.agents.understanding.products.subjects import SubjectReader
from huoji.agents.understanding.products.text import Text, scan
from huoji.agents.understanding.products.thesaurus import GOODS
from huoji.agents.understanding.products.variants import select, size_option
from huoji.shop.products.sizes.measurements import Measurements, parse_measurements
from huoji.shop.products.sizes.units import ANY_MEASURE

LONGEST_NOUN = 6
_BODY = re.compile(ANY_MEASURE)


def read_enquiry(words: str, index: ProductIndex, focus: Shopping, chosen: str = "") -> Enquiry:
    """`chosen` is the product that they picked when asked which they meant."""
    text = scan(words)
    focus = focus.but(products=(chosen,), options={}) if chosen else focus
    titles = {at for mention in exact_mentions(text, index) for at in mention.span}
    stated = asks_in(text, titles) or ({"sells": set()} if _asks_for_other_goods(text, index, focus) else {})
    if asks_the_postage_on_it(words, index, focus):
        stated = {"postage": set(), "total": set()} | stated
    reduced = stated.pop("promotion") if _only_describes(stated.get("promotion"), text, index) else set()
    measurements = _measurements(text, index, focus, is_asked="size" in stated)
    budget = None if measurements or "haggle" in stated else budget_in(text)
    asks = meant({*stated, *["recommend"] * bool(budget)})
    used = {at for name, tokens in stated.items() if name != "policy" for at in tokens}
    used |= reduced | (budget.tokens if budget else set())
    counts = {} if measurements else quantities_in(text, titles | used)
    parse = Parse(
        text, index, focus, frozenset(asks), used, {at for span in counts if span[1:] for at in span}
    )
    subjects, unsold = SubjectReader(parse).read(index.found([chosen]))
    rest = parse.rest(subjects)
    # 30片 and 42 are counts only if they are not options.
    options = {at for subject in subjects for each in subject.selections for at in each.used}
    prices = {
        at for subject in subjects for each in subject.selections for at in prices_in(text, each.product)
    }
    prices -= options | used
    counts = {span: count for span, count in counts.items() if span.start not in options | prices}
    rest -= {at for span in counts for at in span} | prices
    if prices and not (asks or rest):
        asks = {"price"}
    if measurements and "size" not in asks and _are_options(text, subjects):
        measurements = {}
    enquiry = Enquiry(
        text,
        frozenset(asks),
        subjects,
        " , ".join(map(text.said, text.stretches(rest))),
        unsold,
        budget,
        counts,
        measurements,
        frozenset(stated),
    )
    return completed(enquiry, focus)


def _only_describes(tokens: set[int] | None, text: Text, index: ProductIndex) -> bool:
    """As 特价 does in 特价毛巾多大, where the words stand before one product's name."""
    if not tokens or not text.adjoins(max(tokens)):
        return False
    start = max(tokens) + 1 + (text.keys[max(tokens) + 1] == "的")
    named = mentions_in(text, index, tokens)
    return any(each.is_sure and each.span.start == start and len(each.found) == 1 for each in named)


def _asks_for_other_goods(text: Text, index: ProductIndex, focus: Shopping) -> bool:
    """After "we don't sell that", a bare noun asks the same of something else."""
    words = set(range(len(text.keys))) - text.fillers
    asks = FOLLOWS_UP.search(text.plain) or text.plain.endswith("?") or text.plain.startswith("or ")
    if any(select(text, each).said for each in index.products(index.found(focus.products))[:1]):
        return False
    is_a_noun = 0 < len(words) <= LONGEST_NOUN and len([*text.stretches(words)]) == 1
    return bool("sells" in focus.asks and asks and is_a_noun) and all(
        idea.key[0] == GOODS for idea in text.ideas
    )


def _measurements(text: Text, index: ProductIndex, focus: Shopping, *, is_asked: bool) -> Measurements:
    """Figures are a body's only in talk of sizes, or where they plainly are."""
    # A lone figure is what was last measured, unless it comes with a product's name and may be its price.
    is_awaited = focus.measure not in focus.measurements or not any(
        each.is_sure for each in mentions_in(text, index)
    )
    found = _parsed(text.plain, focus.measure if is_awaited else None)
    if is_asked or not found or "size" in focus.asks:
        return found
    if {"height", "weight"} <= found.keys() or (
        _BODY.search(text.plain) and found.keys() - {"length", "weight"}
    ):
        return found if index.catalogue.charts or focus.products or len(found) > 1 else {}
    is_sized = any(map(size_option, index.products(index.found(focus.products))))
    of_someone = re.search(r"我|体重|\b(?:my|i'?m|i am|s?hes?|weighs?)\b", text.plain)
    return found if is_sized and (of_someone or len(text.keys) < 3) else {}


_parsed = lru_cache(64)(parse_measurements)


def _are_options(text: Text, subjects: Sequence[Subject]) -> bool:
    chosen = {at for subject in subjects for each in subject.selections if each.said for at in each.used}
    return all(at in chosen for at, token in enumerate(text.tokens) if token.number is not None)
