"""Products, or one product's variants, side by side on what differs."""

from collections.abc import Sequence

from huoji.agents.dialogue.results import Result
from huoji.agents.flows.products.documents import Documents
from huoji.agents.flows.products.picking import Picking
from huoji.agents.flows.products.turn import Answer, Turn, showing
from huoji.agents.responses import products as words
from huoji.agents.responses.parts import Message, Money, Part
from huoji.agents.responses.products import Joined
from huoji.agents.understanding.products.facts import Fact, facts_of, fit, written_of
from huoji.agents.understanding.products.index import NOTHING
from huoji.agents.understanding.products.text import Text, scan
from huoji.agents.understanding.products.thesaurus import MEASURED
from huoji.agents.understanding.products.variants import Selection, main_option, size_option
from huoji.agents.understanding.products.wishes import matching
from huoji.shop.products.model import Product

MOST_COMPARED, MOST_FACTS = 4, 6
_AMOUNTS = [{unit} for unit in ("", "g", "ml", "oz", "lb")]


class Comparing:
    def __init__(self, documents: Documents, picking: Picking) -> None:
        self._documents = documents
        self._picking = picking

    async def compare(self, turn: Turn) -> Answer:
        if "which" in turn.enquiry.stated and (variant := await self._picking.pick(turn)):
            return variant
        sides = _sides(turn)[:MOST_COMPARED]
        products = list({side.product.id: side.product for side in sides}.values())
        if len(products) == 1 and (
            written := await self._documents.about(
                turn, products[0], better_than=0 if len(sides) > 1 else None
            )
        ):
            return written
        if len(sides) < 2:
            return Answer(Result([Message("products.advice.with_what", product=words.title(products[0]))]))
        about = scan(turn.enquiry.about)
        facts = [_facts(side, is_a_variant=len(products) == 1) for side in sides]
        shared = set(facts[0]).intersection(*facts[1:])
        lines = [_line(side, _telling(own, shared, about)) for side, own in zip(sides, facts, strict=True)]
        is_unsaid = (
            len(turn.enquiry.about) > 1
            and len(products) > 1
            and "value" not in turn.enquiry.stated
            and not any(fit(about, fact) for own in facts for fact in own)
        )
        is_on_a_point = turn.enquiry.topics and not is_unsaid and "value" not in turn.enquiry.stated
        cheaper = None if is_on_a_point else _by_price(sides, turn)
        picked = _pick(turn, products)
        advice = [Message("products.advice.pick", product=words.title(each)) for each in picked]
        # A description is of all its variants, and may say how they differ.
        described = [fact for fact in written_of(products[0]) if not fact.name and len(products) == 1]
        closing = Joined(
            [
                cheaper,
                words.also(described[:MOST_FACTS]) if described else None,
                *advice,
                Message("products.advice.not_said") if is_unsaid else None,
            ]
        )
        remember = showing(products) if len(products) > 1 else {}
        remember |= {"products": (picked[0].id,)} if picked else {}
        return Answer(Result([Joined([*lines, closing], "products.new_line")]), remember)


def _pick(turn: Turn, products: Sequence[Product]) -> list[Product]:
    """The only one that has what they want. A word that it merely shares with them is no reason."""
    enquiry, index = turn.enquiry, turn.index
    pool = index.found(each.id for each in products)
    rules_one_out = any(pool & index.lacking.get(term.key, NOTHING) for term in scan(enquiry.about).terms)
    if "which" not in enquiry.stated or len(pool) < 2 or not (enquiry.topics - MEASURED or rules_one_out):
        return []
    suited = index.products(matching(enquiry, index, pool))
    return suited if len(suited) == 1 else []


def _sides(turn: Turn) -> list[Selection]:
    sides = turn.enquiry.selections
    if len(sides) != 1:
        return sides
    (only,) = sides
    several = {name: values for name, values in only.options.items() if len(values) > 1}
    earlier = turn.index.products(turn.index.found(turn.focus.products or turn.focus.shown))
    before = turn.focus.options if only.product.id in turn.focus.products else {}
    if not several:  # "How much more than the small one?"
        several = {
            name: [*before[name], *only.options[name]]
            for name in only.said
            if before.get(name, only.options[name]) != only.options[name]
        }
    if not several and "which" in turn.enquiry.stated:
        only = Selection(only.product)
    elif not several and (others := [Selection(each) for each in earlier if each is not only.product]):
        return [*others, only]
    options = several or only.open_options
    main = main_option(only.product)
    for name in sorted(options, key=lambda each: each != main):
        return [Selection(only.product, {**only.options, name: [value]}) for value in options[name]]
    return sides


def _facts(side: Selection, *, is_a_variant: bool) -> list[Fact]:
    options = side.product.options
    left_out = options.keys() if is_a_variant else {size_option(side.product)}
    return [fact for fact in facts_of(side) if fact.name not in left_out or len(options[fact.name]) == 1]


def _telling(facts: Sequence[Fact], shared: set[Fact], about: Text) -> list[Fact]:
    """Those on the point that they ask about, or else those that set it apart."""
    on_the_point = [fact for fact in facts if fit(about, fact, loosely=False)]
    return sorted(
        [fact for fact in on_the_point if fact not in shared]
        or (fact for fact in facts if fact not in shared),
        key=lambda fact: -fit(about, fact),
    )


def _by_price(sides: Sequence[Selection], turn: Turn) -> Part | None:
    asks_the_difference = ("compare" in turn.enquiry.stated or turn.enquiry.about) and not (
        "value" in turn.enquiry.stated or turn.enquiry.quantities
    )
    return (not asks_the_difference and _better_value(sides)) or _difference(sides)


def _better_value(sides: Sequence[Selection]) -> Part | None:
    """Of packs of one product that differ in a single figure, the cheapest for what it holds."""
    variants = [each for side in sides if (each := side.variant) and each.has_exact_price]
    if len(variants) != len(sides) or len({side.product.id for side in sides}) > 1:
        return None
    figures = [[token for token in scan(each.label).tokens if token.number] for each in variants]
    differing = [each for each in zip(*figures, strict=False) if len({token.key for token in each}) > 1]
    if len(differing) != 1 or {token.unit for token in differing[0]} not in _AMOUNTS:
        return None
    amounts = [float(token.key.removesuffix(token.unit)) for token in differing[0]]
    rates = [(each.price or 0) / amount for each, amount in zip(variants, amounts, strict=True)]
    best = words.title_of(sides[rates.index(min(rates))])
    return (
        Message("products.advice.better_value", product=best)
        if len(set(rates)) > 1 and len({each.price for each in variants}) > 1
        else None
    )


def _line(side: Selection, facts: Sequence[Fact]) -> Part:
    name = words.priced(side.product, side.variants, side.options)
    said = Joined([*map(words.fact_words, facts[:MOST_FACTS])], "products.semicolon")
    return (
        Message("products.advice.line", product=name, facts=said)
        if facts
        else Message("products.advice.bare", product=name)
    )


def _difference(sides: Sequence[Selection]) -> Part | None:
    prices = [{each.price if each.has_exact_price else None for each in side.variants} for side in sides]
    known = [price for each in prices if len(each) == 1 for price in each if price is not None]
    if not (len(sides) == len(known) == 2) or known[0] == known[1]:
        return None
    cheaper = sides[known.index(min(known))]
    amount = Money(max(known) - min(known), cheaper.product.currency)
    return Message(
        "products.advice.cheaper", product=words.title(cheaper.product, cheaper.options), amount=amount
    )
