"""Price, stock, and which colours or sizes there are."""

import re
from collections.abc import Sequence
from dataclasses import replace

from huoji.agents.dialogue.results import Result
from huoji.agents.flows.products.restock import offer_to_notify
from huoji.agents.flows.products.turn import Answer, Turn, paragraph
from huoji.agents.responses import products as words
from huoji.agents.responses.parts import Message, Part
from huoji.agents.responses.products import Joined, Series
from huoji.agents.understanding.products.facts import Fact, answering, facts_of, fit, written_of
from huoji.agents.understanding.products.text import scan
from huoji.agents.understanding.products.variants import (
    Selection,
    colour_options,
    is_yes,
    size_option,
    values_of,
    variants_with,
)
from huoji.shop.products.cards import card_of
from huoji.shop.products.demand import Demand
from huoji.shop.products.model import Variant
from huoji.shop.products.service import Products
from huoji.shop.products.stock import nearest_in_stock

MOST_LISTED, MOST_NEAREST, MOST_FACTS = 6, 2, 3
_AS_BEFORE = re.compile(r"\b(?:that|this|same|my) (?:size|colou?r)\b|[这那同]个?(?:尺?码|颜?色)")


class Availability:
    def __init__(self, products: Products, demand: Demand) -> None:
        self._products = products
        self._demand = demand

    async def answer(self, turn: Turn) -> Answer:
        results = [self._of(selection, turn) for selection in turn.enquiry.selections]
        say = [part for result in results for part in result.say]
        return Answer(replace(results[0], say=say, effects=[e for each in results for e in each.effects]))

    def _of(self, selection: Selection, turn: Turn) -> Result:
        product, variants, asks = selection.product, selection.variants, turn.enquiry.asks
        if selection.lacking or not variants:
            return Result(paragraph(*_not_offered(selection)))
        card = card_of(product, selection.variant)
        if "options" in asks:
            return Result(
                paragraph(*_options(selection, turn), prices(selection) if "price" in asks else None),
                card=card,
            )
        stock = self._products.stock(*variants)
        as_of = Message("products.stock.as_of", moment=stock.as_of) if stock.as_of else None
        if stock.level == "sold_out":
            out = Message("products.stock.sold_out", product=words.title_of(selection))
            said = [prices(selection), Message("products.stock.now_out")] if "price" in asks else [out]
            return Result(
                paragraph(*said, self._instead(selection, turn), as_of),
                ask=offer_to_notify(selection),
                effects=[self._demand.sold_out(turn.context.key, product, selection.variant)],
            )
        if asks.isdisjoint({"stock", "introduce"}):
            return Result(paragraph(prices(selection)), card=card)
        facts = _in_brief(selection, turn) if "introduce" in asks else answering("预售", selection)
        shown = selection.variant and selection.variant.sku and self._products.options.show_skus
        flags = [
            name
            for name in selection.said
            if all(map(is_yes, selection.options[name])) and product.options[name][1:]
        ]
        sentences = [
            *(Message("products.some_versions", name=name) for name in flags),
            *_in_stock(selection, stock.level),
            Message("products.stock.count", count=stock.count) if stock.count else None,
            prices(selection)
            if "price" in asks and len({each.price for each in variants}) > 1
            else _price_too(selection),
            words.also(facts) if facts else None,
            Message("products.sku", sku=variants[0].sku) if shown else None,
            as_of,
        ]
        return Result(paragraph(*sentences), card=card)

    def _instead(self, selection: Selection, turn: Turn) -> Part | None:
        if nearest := _nearest(selection, selection.variants[0]):
            return nearest
        others = turn.index.products(turn.index.instead_of(selection.product))[:MOST_NEAREST]
        return (
            Message("products.stock.instead", products=Series([*map(words.priced, others)]))
            if others
            else None
        )


def _in_brief(selection: Selection, turn: Turn) -> list[Fact]:
    """What they ask about, and its description."""
    written = sorted(
        (each for each in facts_of(selection) if not each.values), key=lambda each: bool(each.name)
    )
    asked = [each for each in answering(turn.enquiry.about, selection) if each in written]
    return [*dict.fromkeys((*asked, *written))][:MOST_FACTS]


def prices(selection: Selection) -> Part:
    product, title = selection.product, words.title_of(selection)
    if (price := words.price(product, selection.variants)) is None:
        return Message("products.price.unknown", product=title)
    if len({variant.price for variant in selection.variants}) == 1:
        return Message("products.price.is", product=title, price=price)
    if each := price_list(selection):
        return Message("products.price.each", product=title, prices=each)
    return Message(
        "products.price.depends", product=title, price=price, options=Series([*selection.open_options])
    )


def price_list(selection: Selection) -> Part | None:
    """By the one option that sets the price, if there is one. None if the list would be long."""
    variants, names = (
        [each for each in selection.variants if each.price is not None],
        [*selection.open_options],
    )
    deciding = [
        [name]
        for name in names
        if len({(each.options.get(name), each.price) for each in variants})
        == len({each.options.get(name) for each in variants})
    ]
    by = next(iter(deciding), names)
    rows = {tuple(map(each.options.get, by)): each for each in variants}.values()
    alike: dict[object, list[Variant]] = {}
    for each in rows:
        alike.setdefault((each.price, each.price_to), []).append(each)
    listed = [
        Message(
            "products.price.of",
            label=Series([words.label_of(each, by) for each in group], "products.or"),
            price=words.price(selection.product, group),
        )
        for group in alike.values()
    ]
    is_short = len(listed) <= MOST_LISTED and len(rows) <= (2 * MOST_LISTED if deciding else MOST_LISTED)
    return Joined(listed, "products.pause") if is_short else None


def _price_too(selection: Selection) -> Part | None:
    variants = [each for each in selection.variants if each.availability != "sold_out"]
    price = words.price(selection.product, variants)
    return Message("products.price.too", price=price) if price else None


def _in_stock(selection: Selection, level: str) -> list[Part | None]:
    title, options = words.title_of(selection), selection.open_options
    there = [each for each in selection.variants if each.in_stock]
    if (
        there
        and len(there) < len(selection.variants)
        and len(there) <= (MOST_FACTS if len(options) > 1 else 2 * MOST_LISTED)
    ):
        labels = Series([words.label_of(each, options) for each in there])
        return [
            Message("products.stock.some", product=title, values=labels),
            _sold_out(selection, options) if len(options) == 1 else None,
        ]
    choices = {
        name: values for name, values in values_of(there or selection.variants).items() if name in options
    }
    if there and choices:
        return [
            Message(f"products.stock.{level}", product=title),
            Message("products.choices", options=words.choices_of(choices)),
        ]
    return [Message(f"products.stock.{level}", product=title)]


def _sold_out(selection: Selection, names: Sequence[str] | dict[str, list[str]]) -> Part | None:
    """The values in which nothing is left."""
    gone = [
        words.value_of(name, value)
        for name in names
        for value in values_of(selection.variants).get(name, ())
        if all(
            each.availability == "sold_out" for each in selection.variants if each.options.get(name) == value
        )
    ]
    return Message("products.some_out", values=Series(gone)) if gone else None


def _options(selection: Selection, turn: Turn) -> list[Part | None]:
    product, text = selection.product, scan(_AS_BEFORE.sub(" ", turn.enquiry.text.plain))
    asked = {name for name in product.options if fit(text, Fact("", name), loosely=False)}
    if any(word in text.plain for word in ("色", "colo", "shade")):
        asked |= set(colour_options(product))
    if any(word in text.plain for word in ("码", "size")) and (sized := size_option(product)):
        asked.add(sized)
    # "Other colours?" means in the size that they chose before.
    given = set(selection.options) if asked and "others" in turn.enquiry.stated else selection.said
    kept = {name: values for name, values in selection.options.items() if name in given - asked}
    wider = Selection(product, kept)
    options = {
        name: values for name, values in values_of(wider.variants).items() if name in asked or not asked
    }
    colours = [fact for fact in written_of(product) if scan(fact.text).colours and not asked]
    written = words.quoted(product, colours[:1]) if colours else None
    if not options:
        return [Message("products.no_options", product=words.title(product)), written]
    said = Message("products.options", product=words.title(product, kept), options=words.choices_of(options))
    return [said, _sold_out(wider, options), written]


def _not_offered(selection: Selection) -> list[Part | None]:
    product = selection.product
    if not selection.lacking:
        wanted = Variant(options={name: values[0] for name, values in selection.options.items()})
        return [
            Message("products.stock.no_such", product=words.title(product, selection.options)),
            _nearest(selection, wanted),
        ]
    wanted_words = Series(
        [
            each.upper() if (len(each) < 5 and "x" in each) or len(each) == 1 else each
            for each in selection.lacking.values()
        ],
        "products.or",
    )
    offered = values_of(variants_with(product, selection.options) or product.variants)
    if options := {name: offered[name] for name in selection.lacking if name in offered}:
        choices = words.choices_of(options)
        return [
            Message(
                "products.stock.lacking", product=words.title(product), wanted=wanted_words, options=choices
            )
        ]
    colours = [fact for fact in written_of(product) if scan(fact.text).colours][:1]
    unlisted = Message("products.stock.not_listed", product=words.title(product), wanted=wanted_words)
    return [unlisted, words.quoted(product, colours) if colours else None]


def _nearest(selection: Selection, wanted: Variant) -> Part | None:
    """Another colour is nearer than another size."""
    product, sized = selection.product, size_option(selection.product)

    def distance(variant: Variant) -> tuple[int, bool]:
        differing = [
            name for name, values in selection.options.items() if variant.options.get(name) not in values
        ]
        return len(differing), sized in differing

    nearest = sorted(nearest_in_stock(product, wanted), key=distance)[:MOST_NEAREST]
    labels = [
        Message("products.advice.value", label=words.label_of(each), price=price)
        if (price := words.price(product, [each]))
        else words.label_of(each)
        for each in nearest
    ]
    return Message("products.stock.nearest", values=Series(labels)) if labels else None
