"""What several items come to."""

from collections.abc import Sequence
from dataclasses import replace

from huoji.agents.dialogue.results import Result
from huoji.agents.flows.products.availability import Availability, price_list, prices
from huoji.agents.flows.products.documents import Documents
from huoji.agents.flows.products.offers import codes_in
from huoji.agents.flows.products.turn import Answer, Turn, paragraph
from huoji.agents.responses import products as words
from huoji.agents.responses.parts import Message, Money, Part
from huoji.agents.responses.products import Joined, Offer, Series
from huoji.agents.understanding.products.variants import Selection, packs_for, values_of
from huoji.shop.money import to_minor_units
from huoji.shop.products.offers import Offers
from huoji.shop.products.postage import PostageRule
from huoji.shop.products.service import Products
from huoji.shop.products.totals import Line, Total

MANY = 12
"""From this many of one thing, the shop's terms for large orders may lower the total."""
_Basket = list[tuple[Selection, int]]


class Totals:
    def __init__(
        self, offers: Offers, products: Products, availability: Availability, documents: Documents
    ) -> None:
        self._documents = documents
        self._offers = offers
        self._products = products
        self._availability = availability

    async def total(self, turn: Turn) -> Answer:
        if any(
            (each.lacking and not packs_for(each)) or not each.variants for each in turn.enquiry.selections
        ):
            return await self._availability.answer(turn)
        basket = [(_among_those_in_stock(each), count) for each, count in _basket(turn)]
        codes = tuple(dict.fromkeys((*turn.focus.codes, *codes_in(turn.words, self._offers))))
        remember: dict[str, object] = {
            "basket": tuple((each.product.id, dict(each.options), count) for each, count in basket),
            "codes": codes,
        }
        for selection, _ in basket:
            if len({each.price for each in selection.variants}) > 1:
                listed = price_list(selection) or words.price(selection.product, selection.variants)
                which: Part = Message(
                    "products.total.which", product=words.title_of(selection), prices=listed
                )
                which = Joined([_span(basket), which])
                focus = {
                    "products": (selection.product.id,),
                    "options": dict(selection.options),
                    "is_choosing": True,
                }
                return Answer(Result([which]), remember | focus)
        lines = [Line(each.product, each.variants[0], count) for each, count in basket]
        if (total := self._offers.total(lines, codes)) is None:
            return Answer(Result(paragraph(*(prices(each) for each, _ in basket))), remember)
        items = [
            Message(
                "products.total.line",
                product=words.title_of(each),
                price=Money(line.variant.price or 0, total.currency),
                count=count,
            )
            for (each, count), line in zip(basket, lines, strict=True)
        ]
        gone = [each for each, _ in basket if all(one.availability == "sold_out" for one in each.variants)]
        asks_postage = "postage" in turn.enquiry.asks
        is_free = any(each.promotion.free_postage for each in total.applied)
        rule = await self._documents.postage_rule(turn) if asks_postage and not is_free else None
        sentences = [
            Message("products.total.sum", lines=Series(items), amount=Money(total.subtotal, total.currency)),
            *self._promotions(total, asks_postage=asks_postage),
            _postage(total, rule) if rule else None,
            *(Message("products.total.out", product=words.title_of(each)) for each in gone),
            *(self._enough(each, count, turn) for each, count in basket if each not in gone),
        ]
        is_many = max(count for _, count in basket) >= MANY and "promotion" not in turn.enquiry.asks
        terms = await self._documents.standard(turn, "bulk_orders") if is_many else None
        written = terms.result if terms else Result()
        return Answer(Result([*paragraph(*sentences), *written.say], sources=written.sources), remember)

    def _enough(self, selection: Selection, count: int, turn: Turn) -> Part | None:
        stocks = [each.stock for each in selection.variants if each.availability != "preorder"]
        if not stocks or None in stocks or len(stocks) < len(selection.variants):
            return None
        title, left = words.title_of(selection), sum(filter(None, stocks))
        if left >= count:
            return Message("products.total.enough") if "stock" in turn.enquiry.stated else None
        shown = self._products.stock(*selection.variants).count
        return Message(
            f"products.total.{'only' if shown else 'too_few'}", product=title, count=shown or count
        )

    def _promotions(self, total: Total, *, asks_postage: bool) -> Sequence[Part]:
        currency, said = total.currency, []
        if reductions := [Offer(each.promotion, currency) for each in total.applied if each.saving]:
            saving, amount = Money(total.subtotal - total.amount, currency), Money(total.amount, currency)
            said.append(
                Message("products.total.reduced", offers=Series(reductions), saving=saving, amount=amount)
            )
        if total.gifts:
            said.append(Message("products.total.gift", gifts=Series(total.gifts)))
        if postage := [
            Offer(each.promotion, currency) for each in total.applied if each.promotion.free_postage
        ]:
            said.append(Message("products.total.free_postage", offers=postage[0]))
        for near in total.within_reach[:1]:
            if near.amount <= total.amount and not near.promotion.secret:
                key = "products.total.near" if near.amount else "products.total.near_count"
                offer = Offer(near.promotion, currency)
                said.append(
                    Message(key, amount=Money(near.amount, currency), count=near.quantity, offer=offer)
                )
        return said if postage or asks_postage else [*said, Message("products.total.postage")]


def _among_those_in_stock(selection: Selection) -> Selection:
    """Of two variants that their words fit, they can only mean the one that can be bought."""
    there = values_of([each for each in selection.variants if each.availability != "sold_out"])
    is_open = [name for name, values in selection.options.items() if values[1:] and name in there]
    return replace(selection, options={**selection.options, **{name: there[name] for name in is_open}})


def _postage(total: Total, rule: PostageRule) -> Part:
    """By the usual rule. The shop's own words follow, with any exceptions."""
    currency, free_from = total.currency, to_minor_units(rule.free_from, total.currency)
    if total.amount > free_from:
        return Message("products.total.postage_free", sum=Money(free_from, currency))
    if total.amount == free_from:  # "Over $50" may or may not include it.
        return Message("products.total.postage_border", sum=Money(free_from, currency))
    short = Money(free_from - total.amount, currency)
    if rule.fee is None:
        return Message("products.total.postage_short", short=short)
    fee = to_minor_units(rule.fee, currency)
    return Message(
        "products.total.postage_added",
        fee=Money(fee, currency),
        amount=Money(total.amount + fee, currency),
        short=short,
    )


def _span(basket: _Basket) -> Part | None:
    """The least and the most that it can come to."""
    if not all(one.has_exact_price for each, _ in basket for one in each.variants):
        return None
    low, high = (
        Money(
            sum(count * end(one.price or 0 for one in each.variants) for each, count in basket),
            basket[0][0].product.currency,
        )
        for end in (min, max)
    )
    return Message("products.total.between", low=low, high=high)


def _lines(selection: Selection, counts: Sequence[int]) -> _Basket:
    """Two values of one option are two lines: 5米和7.5米各一个."""
    if packs := packs_for(selection):
        return [packs]
    for name, values in selection.listed.items():
        if len(values) > 1:
            each = counts if len(counts) == len(values) else [counts[0]] * len(values)
            variants = (
                Selection(selection.product, {**selection.options, name: [value]}) for value in values
            )
            return list(zip(variants, each, strict=True))
    return [(selection, counts[0])]


def _basket(turn: Turn) -> _Basket:
    """Naming goods starts afresh, unless it adds to the last total or settles a part of it."""
    enquiry, catalogue = turn.enquiry, turn.index.catalogue
    earlier = [
        (Selection(product, options), count)
        for each, options, count in turn.focus.basket
        if (product := catalogue.product(each)) and Selection(product, options).variants
    ]
    if earlier and not (enquiry.is_named or enquiry.gives_options or enquiry.quantities):
        return earlier
    counts = {each.product.id: count for each, count in earlier} if "total" in turn.focus.asks else {}
    given = [
        line
        for subject in enquiry.subjects
        for each in subject.selections
        for line in _lines(each, enquiry.quantities_of(subject) or [counts.get(each.product.id, 1)])
    ]
    if "adds" in enquiry.stated and enquiry.is_named:
        in_focus = turn.index.products(turn.index.found(turn.focus.products))
        before = [(Selection(each, turn.focus.options), 1) for each in in_focus if len(in_focus) == 1]
        return [*(earlier or [one for one in before if one[0].product is not given[0][0].product]), *given]
    if counts and (turn.focus.is_choosing or not enquiry.is_named):
        changed = {each.product.id for each, _ in given}
        return [*(one for one in earlier if one[0].product.id not in changed), *given]
    return given
