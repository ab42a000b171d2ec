"""All that one message asks about goods, read against the catalogue and the conversation so far."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from huoji.agents.dialogue.state import Facts, Shopping
from huoji.agents.understanding.products.amounts import Budget, budget_in, quantities_in
from huoji.agents.understanding.products.asks import asks_in
from huoji.agents.understanding.products.index import ProductIndex
from huoji.agents.understanding.products.mentions import exact_mentions, mentions_in
from huoji.agents.understanding.products.subjects import CHOOSING, FOLLOWS_UP, Subject, SubjectReader, Unsold
from huoji.agents.understanding.products.text import Text, scan
from huoji.agents.understanding.products.thesaurus import TOPIC, thesaurus
from huoji.agents.understanding.products.variants import Selection, size_option
from huoji.messages import Page
from huoji.shop.products.sizes.measurements import Measurements, parse_measurements
from huoji.shop.products.sizes.units import ANY_MEASURE

BULK = 20
"""From this many, an order is one for staff to quote."""
_WOULD_BUY = re.compile(
    r"(?:[要买订定拍来拿购]\D{0,6}|\b(?:need|want|order|buy|get|for|take|supply)(?: [a-z]+)? )$"
)
_BODY = re.compile(ANY_MEASURE)
_OF_A_VARIANT = frozenset({"price", "stock", "total", "link", "picture"})
# The first is meant, though the words of the others are there too.
_OUTWEIGHS = {
    "stop_notifying": "notify restock stock",
    "notify": "restock stock have sells",
    "restock": "stock have sells",
    "bulk": "price total promotion haggle sells have stock",
    "haggle": "price promotion sells have cheapest recommend which total",
    "promotion": "stock have sells browse which",
    "size": "recommend which have sells how_to",
    "options": "browse have sells stock which others",
    "compare": "browse have which recommend",
    "total": "price sells",
    "safety": "have how_to size",
    "picture": "have sells",
    "link": "have sells",
    "buy": "how_to sells",
    "recommend": "how_to browse",
    "cheapest": "price which recommend",
    "dearest": "price which recommend",
}


@dataclass(frozen=True)
class Enquiry:
    text: Text
    asks: frozenset[str]
    """Names from vocabulary/asks.toml, and `fact` for any other question about a product."""
    subjects: Sequence[Subject] = ()
    about: str = ""
    """The words that nothing else explains: the fact that is asked for, or what the goods are wanted for."""
    unsold: Unsold | None = None
    budget: Budget | None = None
    quantities: Mapping[range, int] = field(default_factory=dict)
    measurements: Measurements = field(default_factory=dict)
    stated: frozenset[str] = frozenset()
    """The asks whose words it has. The others are implied."""

    @property
    def is_named(self) -> bool:
        return any(subject.span for subject in self.subjects)

    @property
    def selections(self) -> list[Selection]:
        return [selection for subject in self.subjects for selection in subject.selections]

    @property
    def gives_options(self) -> bool:
        return any(each.said or each.lacking for each in self.selections)

    @property
    def is_only_a_name(self) -> bool:
        says_more = self.stated - {"which"} or self.about or self.gives_options or self.measurements
        return self.is_named and len(self.selections) == 1 and not says_more

    @property
    def topics(self) -> set[str]:
        return {term.key for term in scan(self.about).ideas if term.key[0] == TOPIC}

    def quantities_of(self, subject: Subject) -> list[int]:
        return [count for span, count in self.quantities.items() if span.start in subject.reach]


def focus_of(facts: Facts, index: ProductIndex, page: Page | None = None) -> Shopping:
    """A page that they have just opened, or a later question to the documents, may name another product."""
    focus = facts.shopping
    if page and (address := page.url or page.title) != focus.page and (found := index.on_page(page)):
        ids = tuple(each.id for each in index.products(found))
        return focus.but(products=ids, options={}, asks=(), page=address)
    if facts.questions and (latest := facts.questions[-1]) != focus.question:
        named = [each.found for each in mentions_in(scan(latest), index) if each.is_sure]
        if named and named[0].isdisjoint(index.found(focus.products)):
            return focus.but(
                products=tuple(each.id for each in index.products(named[0])), options={}, asks=()
            )
    return focus


def read_enquiry(words: str, index: ProductIndex, focus: Shopping, chosen: str = "") -> Enquiry:
    """`chosen` is the product that they picked when asked which they meant."""
    text = scan(words)
    focus = focus.but(products=(chosen,), options={}) if chosen else focus
    titles = {at for mention in exact_mentions(text, index) for at in mention.span}
    stated = asks_in(text, titles)
    measurements = _measurements(text, index, focus, is_asked="size" in stated)
    budget = None if measurements or "haggle" in stated else budget_in(text)
    asks = _meant({*stated, *["recommend"] * bool(budget)})
    used = {at for name, tokens in stated.items() if name != "policy" for at in tokens}
    used |= budget.tokens if budget else set()
    counts = {} if measurements else quantities_in(text, titles | used)
    reader = SubjectReader(text, index, focus, asks, used, {at for span in counts if span[1:] for at in span})
    subjects, unsold = reader.read(index.found([chosen]))
    rest = reader.rest(subjects)
    # 30片 and 42 are counts only if they are not options.
    options = {at for subject in subjects for each in subject.selections for at in each.used}
    counts = {span: count for span, count in counts.items() if span.start not in options}
    rest -= {at for span in counts for at in span}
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
    return _completed(enquiry, focus)


def _meant(asks: set[str]) -> set[str]:
    for ask, others in _OUTWEIGHS.items():
        if ask in asks:
            asks -= set(others.split())
    return asks - {"policy", "placed"}


def _measurements(text: Text, index: ProductIndex, focus: Shopping, *, is_asked: bool) -> Measurements:
    """Figures are a body's only in talk of sizes, or where they plainly are."""
    found = _parsed(text.plain, focus.measure)
    if is_asked or not found or "size" in focus.asks:
        return found
    if {"height", "weight"} <= found.keys() or (
        _BODY.search(text.plain) and found.keys() - {"length", "weight"}
    ):
        return found if index.catalogue.charts or focus.products or len(found) > 1 else {}
    is_sized = any(map(size_option, index.products(index.found(focus.products))))
    of_someone = re.search(r"我|体重|\b(?:my|i'?m|i am|he|she|weighs?)\b", text.plain)
    return found if is_sized and (of_someone or len(text.keys) < 3) else {}


_parsed = lru_cache(64)(parse_measurements)


def _are_options(text: Text, subjects: Sequence[Subject]) -> bool:
    chosen = {at for subject in subjects for each in subject.selections if each.said for at in each.used}
    return all(at in chosen for at, token in enumerate(text.tokens) if token.number is not None)


def _completed(enquiry: Enquiry, focus: Shopping) -> Enquiry:
    """Adds what goes without saying."""
    asks, subjects, about = set(enquiry.asks), enquiry.subjects, enquiry.about
    counts = enquiry.quantities.values()
    if enquiry.measurements:
        asks = _meant(asks | {"size"}) if "recommend" not in asks or "which" in asks or subjects else asks
    elif (subjects or asks) and "haggle" not in asks and _is_bulk(enquiry):
        asks = _meant(asks | {"bulk"})
    elif subjects and counts and (max(counts) > 1 or len(counts) > 1 or "adds" in asks):
        asks = (
            _meant(asks | {"total"})
            if asks <= {"price", "sells", "adds", "buy"} and (asks or not about)
            else asks
        )
    elif "adds" in asks and enquiry.is_named and focus.basket:
        asks = _meant(asks | {"total"})
    if "which" in asks:
        is_between = len(subjects) > 1 or any(
            len(v) > 1 for s in enquiry.selections for v in s.options.values()
        )
        choice = "compare" if is_between else "browse" if "browse" in asks and not about else "recommend"
        asks = asks - {"which", "recommend", "browse"} | {choice}
    if "others" in asks and asks & {"have", "sells", "stock", "browse"}:
        asks = asks - {"stock"} | {"recommend"}
    if "arrives" in asks and any(each.is_sold_out for each in enquiry.selections):
        asks = _meant(asks | {"restock"})
    elif "arrives" in asks:  # It is in stock, so they ask about delivery.
        return replace(enquiry, asks=frozenset())
    asks -= {"adds", "others", "arrives"}
    if enquiry.unsold and not asks:
        asks = {"stock"}
    if asks & {"have", "sells"}:
        asks = asks - {"have", "sells"} | _having(enquiry, asks)
    if "browse" in asks and enquiry.is_named and len(enquiry.selections) == 1 and not about:
        asks = asks - {"browse"} | {"introduce"}
    if not (asks or subjects) and enquiry.topics and _is_only_topics(about):
        asks = {"fact"}
    if asks & CHOOSING:
        is_of_one = len(subjects) == 1 and len(subjects[0].found) == 1 and "browse" in asks and about
        asks = asks - {"browse"} | {"fact"} if is_of_one and enquiry.topics else asks - {"stock", "price"}
    elif subjects and not enquiry.unsold and asks and asks <= _OF_A_VARIANT | {"options"} and enquiry.topics:
        asks |= set() if "options" in asks else {"fact"}
    if asks or not subjects:
        return replace(enquiry, asks=frozenset(asks))
    return _without_an_ask(enquiry, focus)


def _is_only_topics(about: str) -> bool:
    text = scan(about)
    return len({at for idea in text.ideas if idea.key[0] == TOPIC for at in idea.span}) == len(text.keys)


def _is_bulk(enquiry: Enquiry) -> bool:
    """A large count of what they would buy, and not of what a box holds."""
    return any(
        count >= BULK
        and (_WOULD_BUY.search(enquiry.text.before(span.start)) or (span[1:] and "price" in enquiry.asks))
        for span, count in enquiry.quantities.items()
    )


def _having(enquiry: Enquiry, asks: set[str]) -> set[str]:
    """What 有…吗 and "do you have…" come to."""
    if asks & (CHOOSING | {"price", "stock", "introduce"}):
        return set()
    if enquiry.unsold:
        return {"stock" if enquiry.unsold.is_goods else "fact"}
    several = any(len(subject.found) > 1 for subject in enquiry.subjects)
    if enquiry.is_named and several:
        return {"recommend" if enquiry.about else "browse"}
    wants_another = (
        re.search(r"的(?:[吗么嘛不没?]|$)|\b(?:ones?|any\w*)\b", enquiry.text.plain) or "sells" in asks
    )
    if enquiry.about and not enquiry.gives_options:
        if enquiry.is_named:
            return {"stock" if "sells" in asks and not enquiry.topics else "fact"}
        return {"recommend" if wants_another or not enquiry.subjects else "fact"}
    return {"stock"} if enquiry.subjects else set()


def _without_an_ask(enquiry: Enquiry, focus: Shopping) -> Enquiry:
    """A question about a fact, or a few words that carry the last question on."""
    earlier = frozenset(focus.asks)
    if enquiry.about and (enquiry.topics or not enquiry.gives_options):
        allergens = {parent for topic in enquiry.topics for parent in thesaurus().ancestors(topic)}
        asks = {"safety" if "?过敏原" in allergens else "fact"}
        # Whether it runs small is asked in order to pick a size.
        asks |= {"size"} if "?版型" in enquiry.topics and focus.measurements else set()
        return replace(enquiry, asks=frozenset(asks))
    again = earlier - CHOOSING - {"compare", "bulk", "haggle", *["notify"] * (not focus.is_choosing)}
    if again and enquiry.is_named and (focus.is_choosing or FOLLOWS_UP.search(enquiry.text.plain)):
        return replace(enquiry, asks=again, about=focus.about)
    differs = any(variant.attributes for each in enquiry.selections for variant in each.variants)
    if enquiry.gives_options and differs and "fact" in earlier and FOLLOWS_UP.search(enquiry.text.plain):
        return replace(enquiry, asks=earlier, about=focus.about)
    if enquiry.gives_options:
        return replace(enquiry, asks=earlier & _OF_A_VARIANT or frozenset({"stock"}))
    return replace(
        enquiry, asks=frozenset({"introduce"} if enquiry.is_named or not enquiry.text.keys else ())
    )
