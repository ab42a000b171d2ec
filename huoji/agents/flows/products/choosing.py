"""Recommending goods for a use or a budget. Every reason given is the shop's own words."""

from collections.abc import Sequence
from decimal import Decimal

from huoji.agents.dialogue.results import Result
from huoji.agents.flows.products.browsing import whole_range
from huoji.agents.flows.products.documents import Documents
from huoji.agents.flows.products.picking import Picking
from huoji.agents.flows.products.turn import Answer, Turn, paragraph, showing
from huoji.agents.responses import products as words
from huoji.agents.responses.parts import Message, Part, Verbatim
from huoji.agents.responses.products import Joined
from huoji.agents.understanding.products.facts import Fact, facts_of, fit
from huoji.agents.understanding.products.index import MOST_SHOWN, Found
from huoji.agents.understanding.products.ranges import figures_in
from huoji.agents.understanding.products.text import scan
from huoji.agents.understanding.products.variants import Selection, select, values_of
from huoji.agents.understanding.products.wishes import VAGUE_WISHES, matching, ruled_out
from huoji.shop.money import to_major_units
from huoji.shop.products.cards import card_of
from huoji.shop.products.model import Product, Variant

MOST_RECOMMENDED = 3


class Choosing:
    def __init__(self, documents: Documents, picking: Picking) -> None:
        self._documents = documents
        self._picking = picking

    async def recommend(self, turn: Turn) -> Answer:
        if (turn.enquiry.is_named or "which" in turn.enquiry.stated) and (
            variant := await self._picking.pick(turn)
        ):
            return variant
        enquiry, index = turn.enquiry, turn.index
        pool = _pool(turn)
        if unwanted := pool & ruled_out(enquiry, index):
            pool -= unwanted
        suited = matching(enquiry, index, pool)
        is_unmet = not (suited or unwanted) and enquiry.about and not enquiry.budget
        if (
            is_unmet
            and not enquiry.is_named
            and (written := await self._documents.naming(turn, enquiry.about))
        ):
            return written
        if (
            is_unmet
            and "recommend" not in enquiry.stated
            and (terms := await self._documents.of_the_shop(turn))
        ):
            return terms
        if not pool:
            return Answer(Result([Message("products.advice.no_others")]))
        if not (suited or enquiry.budget) and pool is index.everything and len(pool) > MOST_RECOMMENDED:
            unmet = Message("products.advice.nothing_for_it") if enquiry.about else None
            return Answer(Result(paragraph(unmet, whole_range(index), Message("products.range_of.ask_more"))))
        for candidates in (suited, pool):
            if picks := _affordable(turn, candidates)[:MOST_RECOMMENDED]:
                if enquiry.budget and enquiry.topics & VAGUE_WISHES:  # Anything may be a present.
                    picks = [*picks, *_affordable(turn, pool - candidates)][:MOST_RECOMMENDED]
                is_unmet = is_unmet and not any(each.said for each, _ in picks)
                opening = "fits" if candidates is suited else "no_match" if is_unmet else "some"
                return _listed(opening, picks, turn)
        cheapest = index.catalogue.products[min(suited or pool, key=index.prices.__getitem__)]
        key = "over_budget" if enquiry.budget else "none_in_stock"
        return Answer(
            Result([Message(f"products.advice.{key}", product=words.priced(cheapest))]), showing([cheapest])
        )

    async def by_price(self, turn: Turn) -> Answer:
        """The cheapest or the dearest: of several products, or of one product's variants."""
        enquiry, index = turn.enquiry, turn.index
        ask, pick = ("cheapest", min) if "cheapest" in enquiry.asks else ("dearest", max)
        pool = _pool(turn)
        pool = matching(enquiry, index, pool) or pool
        priced = [place for place in pool & index.in_stock or pool if index.prices[place]]
        if not priced:
            return await self._documents.as_any_question(turn)
        # An option that they name, such as a weight, may change the order.
        ends = sorted(priced, key=index.prices.__getitem__, reverse=pick is max)[:MOST_SHOWN]
        selections = [_selection(turn, each) for each in index.products(ends)]
        offers = [
            (each.product, _on_sale(each)) for each in [one for one in selections if one.said] or selections
        ]
        product, variants = pick(offers, key=lambda offer: pick(each.price or 0 for each in offer[1]))
        best = pick(each.price or 0 for each in variants)
        alike = [each for each in variants if (each.price or 0) == best]
        options = {name: values for name, values in values_of(alike).items() if len(values) == 1}
        said = Message(
            f"products.advice.{ask}", product=words.title(product, options), price=words.price(product, alike)
        )
        return Answer(Result([said], card=card_of(product)), {"products": (product.id,), "options": options})


def _listed(opening: str, picks: Sequence[tuple[Selection, list[Variant]]], turn: Turn) -> Answer:
    lines = [_line(each, variants, turn.enquiry.about) for each, variants in picks]
    said = Joined([Message(f"products.advice.{opening}"), *lines], "products.new_line")
    products = [each.product for each, _ in picks]
    return Answer(Result([said], card=card_of(products[0]) if len(picks) == 1 else None), showing(products))


def _pool(turn: Turn) -> Found:
    """The kind that they name, or else the kind that was being talked about."""
    enquiry, index = turn.enquiry, turn.index
    found = frozenset().union(*(subject.found for subject in enquiry.subjects))
    wants_others = "others" in enquiry.stated
    if enquiry.is_named:
        return found - index.found(turn.focus.products) if wants_others and len(found) > 1 else found
    if enquiry.gives_options and found < index.found(turn.focus.products):  # "Which of them comes in 40?"
        return found
    if (
        len(found) > 1
        and not wants_others
        and (
            not enquiry.about
            or not (enquiry.stated or enquiry.budget)
            or "which" in enquiry.stated
            or matching(enquiry, index, found)
        )
    ):
        return found
    kind = found.union(*(index.like(product) for product in index.products(found)[:MOST_RECOMMENDED]))
    if wants_others and found:
        # For an age or a weight, another kind that suits it is better than this kind that does not.
        suited = (
            matching(enquiry, index, index.everything - found) if figures_in(scan(enquiry.about)) else None
        )
        return (suited & kind or suited) if suited else kind - found
    is_within = enquiry.gives_options or (
        matching(enquiry, index, kind) if enquiry.about else len(kind) > 1 or not enquiry.budget
    )
    return kind if kind and is_within else index.everything


def _selection(turn: Turn, product: Product) -> Selection:
    known = (each for each in turn.enquiry.selections if each.product is product and each.said)
    return next(known, None) or select(turn.enquiry.about, product)


def _on_sale(selection: Selection) -> list[Variant]:
    """Those that have a price and are in stock, if any are."""
    variants = selection.variants or [*selection.product.variants]
    priced = [each for each in variants if each.price is not None] or variants
    return [each for each in priced if each.availability != "sold_out"] or priced


def _affordable(turn: Turn, found: Found) -> list[tuple[Selection, list[Variant]]]:
    """With the variants that are in stock and in the budget. With a budget, the dearest come first."""
    index, budget, picks = turn.index, turn.enquiry.budget, []
    places = found & index.in_stock

    def is_within(price: int | None, product: Product) -> bool:
        return not budget or (
            price is not None
            and Decimal(budget.low) <= to_major_units(price, product.currency) <= Decimal(budget.high)
        )

    products = index.dearest(places, budget.high) if budget else index.products(places)
    for product in products:
        selection = _selection(turn, product)
        variants = [
            each
            for each in selection.variants or product.variants
            if each.availability != "sold_out" and is_within(each.price, product)
        ]
        if variants:
            picks.append((selection, variants))
        if len(picks) == MOST_RECOMMENDED:
            break
    return picks


def _line(selection: Selection, variants: Sequence[Variant], about: str) -> Part:
    product = selection.product
    written = [fact for fact in facts_of(selection) if not fact.values]
    reasons = [fact for fact in written if fit(scan(about), fact, loosely=False)][:2]
    facts = [*dict.fromkeys((*written[:1], *reasons))]
    narrowed = {
        name: values
        for name, values in values_of(variants).items()
        if len(values) == 1 < len(product.options[name])
    }
    facts += [
        Fact(words_, name, (words_,))
        for name, (words_,) in narrowed.items()
        if len(variants) == 1 or name in selection.said
    ]
    if not facts:
        return Message("products.advice.bare", product=words.priced(product, variants))
    said: list[Part] = [words.fact_words(fact) for fact in facts] or [Verbatim("")]
    return Message(
        "products.advice.line",
        product=words.priced(product, variants),
        facts=Joined(said, "products.semicolon"),
    )
