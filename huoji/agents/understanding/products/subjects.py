"""Which goods a message is about: those it names, those in focus, or some that the shop does not sell."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from huoji.agents.understanding.products.amounts import prices_in
from huoji.agents.understanding.products.index import NOTHING, Found
from huoji.agents.understanding.products.mentions import Mention, by_description, by_its_noun
from huoji.agents.understanding.products.naming import Naming
from huoji.agents.understanding.products.parse import (
    AS_AN_OBJECT,
    BETWEEN,
    CHOOSING,
    FOLLOWS_UP,
    FOR_SALE,
    MOST_CHOICES,
    Parse,
    Subject,
    Unsold,
)
from huoji.agents.understanding.products.text import Text
from huoji.agents.understanding.products.thesaurus import GOODS
from huoji.agents.understanding.products.unsold import UnsoldReader
from huoji.agents.understanding.products.variants import Selection, select, values_of
from huoji.shop.money import to_major_units

MOST_READ = 24
"""Among this many products of a kind, those with the colour or size that is asked for are found."""
_BOTH = re.compile(
    r"\b(?:both|together|the two|all that|the lot)\b|两[个样款件种]|[这那]俩|都要|一起|[一总]共"
)


class SubjectReader:
    def __init__(self, parse: Parse) -> None:
        self._parse = parse
        self._unsold = UnsoldReader(parse)

    def read(self, chosen: Found = NOTHING) -> tuple[list[Subject], Unsold | None]:
        parse = self._parse
        mentions = [
            replace(each, found=each.found & chosen or each.found) for each in Naming(parse).mentions()
        ]
        may_name_another = not parse.in_focus or "price" in parse.asks or FOLLOWS_UP.search(parse.text.plain)
        if may_name_another and not (mentions or parse.asks & CHOOSING):
            mentions = self._loosely_named()
        if all(len(each.span) == 1 for each in mentions) and (mistyped := self._mistyped()):
            mentions = [mistyped]
        subjects = self._subjects(mentions) or self._unnamed()
        if "total" in parse.asks and (more := self._named_by_value(subjects)):
            mentions = sorted([*mentions, *more], key=lambda each: each.span.start)
            subjects = self._subjects(mentions)
        rest = parse.rest(subjects)
        if not parse.asks & (FOR_SALE | CHOOSING | {"compare"}):
            is_asked_for = not (mentions or parse.asks) and self._is_only_goods(rest)
            return subjects, self._unsold.unknown_goods(rest, beside_others=False) if is_asked_for else None
        for place, mention in enumerate(mentions):
            narrowed, unsold = self._unsold.qualified(replace(mention, found=subjects[place].found), rest)
            if unsold:
                return [each for each in subjects if each is not subjects[place]], unsold
            subjects[place] = self._subject(narrowed, subjects[place].reach)
        return subjects, self._unsold.unknown_goods(parse.rest(subjects), beside_others=bool(mentions))

    def _loosely_named(self) -> list[Mention]:
        parse, rest = self._parse, self._parse.rest([])
        if described := by_description(parse.text, rest, parse.index):
            return [described]
        found = by_its_noun(parse.text, rest, parse.index, is_to_buy=bool(parse.asks & FOR_SALE))
        return [found] if found and not AS_AN_OBJECT.search(parse.text.before(found.span.start)) else []

    def _subjects(self, mentions: Sequence[Mention]) -> list[Subject]:
        return [*map(self._subject, mentions, self._reaches(mentions))]

    def _unnamed(self) -> list[Subject]:
        """What a message is about when it names nothing."""
        parse, index = self._parse, self._parse.index
        whole = range(len(parse.text.keys))
        only = index.everything if len(index.everything) == 1 else NOTHING
        found = parse.in_focus or only or self._by_value()
        subjects = [self._subject(Mention(found, range(0)), whole)] if found else []
        means_two = parse.asks & {"total", "compare"} and _BOTH.search(parse.text.plain)
        is_settled = (
            parse.counts
            or parse.focus.basket
            or any(each.said for one in subjects for each in one.selections)
        )
        if means_two and len(parse.in_focus) == 1 and not is_settled:
            for product, options in parse.focus.earlier:
                if (other := index.found([product])) and other != found:
                    selection = select("", index.products(other)[0], options)
                    return [Subject(other, [selection]), *subjects]
        return subjects

    def _is_only_goods(self, rest: set[int]) -> bool:
        """那螺丝刀呢 and "socks?" name goods and nothing else."""
        text = self._parse.text
        asks = FOLLOWS_UP.search(text.plain) or (text.plain.endswith("?") and not self._parse.in_focus)
        return bool(asks) and any(set(term.span) == rest and term.key[0] == GOODS for term in text.ideas)

    def _named_by_value(self, subjects: Sequence[Subject]) -> list[Mention]:
        """A count of an option that one product alone has, in a list of goods: 两罐二段."""
        parse = self._parse
        rest = parse.rest([each for each in subjects if each.span])
        return [
            Mention(found, term.span)
            for term in parse.text.terms
            if rest.issuperset(term.span)
            and term.span.start - 1 in parse.counts
            and len(found := parse.index.valued.get(term.key, NOTHING)) == 1
            and not any(found <= each.found for each in subjects)
        ][:1]

    def _mistyped(self) -> Mention | None:
        """Half of a two-character noun, beside an option that one such product has: 蜜桃唇油, for 唇釉."""
        parse, text, index = self._parse, self._parse.text, self._parse.index
        rest, found = parse.rest([]), []
        halves = NOTHING.union(*(index.half_nouns.get(text.keys[at], NOTHING) for at in rest))
        for product in index.products(halves)[:MOST_CHOICES]:
            selection = select(text, product, skip=parse.used)
            is_telling = selection.said and selection.used - {at for each in text.colours for at in each.span}
            for span in text.stretches(rest - selection.used) if is_telling else ():
                is_a_word = any(idea.span == span for idea in text.ideas)
                own = index.found([product.id])
                is_half = len(span) == 2 and own <= index.half_nouns.get(text.keys[span.start], NOTHING)
                found += [Mention(own, span)] * (is_half and not is_a_word)
        return found[0] if len(found) == 1 else None

    def _by_value(self) -> Found:
        """Those with an option that is all that the message names, such as a lipstick's shade."""
        rest = self._parse.rest([])
        terms = [
            term
            for term in self._parse.text.terms
            if rest.issuperset(term.span) and term.key in self._parse.index.valued
        ]
        if not (terms and self._parse.asks & FOR_SALE) or rest - {at for term in terms for at in term.span}:
            return NOTHING
        return self._parse.index.everything.intersection(
            *(self._parse.index.valued[term.key] for term in terms)
        )

    def _reaches(self, mentions: Sequence[Mention]) -> Iterator[range]:
        """Options and counts go with the name that they stand beside."""
        text, start = self._parse.text, 0
        for first, second in pairwise(mentions):
            joint = BETWEEN.search(
                text.plain, text.tokens[first.span[-1]].end, text.tokens[second.span.start].start
            )
            between = range(first.span.stop, second.span.start + 1)
            pause = next((at for at in between if not text.adjoins(at - 1)), first.span.stop)
            cut = next(at for at in between if text.tokens[at].start >= joint.start()) if joint else pause
            yield range(start, cut)
            start = cut
        if mentions:
            yield range(start, len(text.keys))

    def _subject(self, mention: Mention, reach: range) -> Subject:
        text = self._parse.text
        values = {at for term in text.colours for at in term.span}
        values |= {at for at in mention.span if text.tokens[at].number is not None}
        skip = self._parse.used | (set(range(len(text.keys))) - set(reach))
        skip |= set(mention.span) - (set() if mention.is_exact else values)
        asks_a_fact = not self._parse.asks and self._parse.rest([Subject(mention.found, (), mention.span)])
        carries = (
            not mention.span
            or asks_a_fact
            or self._parse.asks & {"notify", "restock", "total", "link", "buy"}
        )
        is_few = len(mention.found) <= MOST_READ
        selections = [
            select(
                text,
                product,
                {name: [value] for name, value in mention.variant.options.items()}
                if mention.variant
                else self._parse.focus.options
                if carries and product.id in self._parse.focus.products
                else None,
                skip=skip,
            )
            for product in self._parse.index.products(mention.found)[: MOST_READ if is_few else MOST_CHOICES]
        ]
        selections = [_at_the_price(each, text) for each in selections]
        # "The harness in XS" is the one that comes in XS, and "the $69 one" the one at that price.
        fitting = [each for each in selections if each.said and each.variants and not each.lacking]
        fitting = fitting or [each for each in selections if prices_in(text, each.product)]
        if not fitting and self._parse.asks & {"restock", "notify"}:
            fitting = [
                each for each in selections if any(one.availability == "sold_out" for one in each.variants)
            ]
        if fitting and len(fitting) < len(selections) == len(mention.found):
            return Subject(
                self._parse.index.found(each.product.id for each in fitting),
                fitting[:MOST_CHOICES],
                mention.span,
                reach,
            )
        return Subject(mention.found, selections[:MOST_CHOICES], mention.span, reach)


def _at_the_price(selection: Selection, text: Text) -> Selection:
    """298那个 is the variant that costs that."""
    product = selection.product
    sums = {text.tokens[at].number for at in prices_in(text, product) - selection.used}
    variants = [
        each
        for each in product.variants
        if each.price and float(to_major_units(each.price, product.currency)) in sums
    ]
    if selection.said or not 0 < len(variants) < len(product.variants):
        return selection
    options = {
        name: values for name, values in values_of(variants).items() if values != product.options[name]
    }
    return replace(selection, options=options, said=frozenset(options))
