"""What a message asks without saying so. Each step takes the asks so far and gives them back."""

import re
from dataclasses import replace

from huoji.agents.dialogue.state import Shopping
from huoji.agents.understanding.products.asks import asks_something, meant, sure_question
from huoji.agents.understanding.products.enquiry import Enquiry
from huoji.agents.understanding.products.facts import answering
from huoji.agents.understanding.products.parse import CHOOSING, FOLLOWS_UP
from huoji.agents.understanding.products.ranges import figures_in, fitting, ranges_of
from huoji.agents.understanding.products.text import scan
from huoji.agents.understanding.products.thesaurus import MEASURED, TOPIC, WHO, thesaurus
from huoji.agents.understanding.products.variants import main_option, packs_for

BULK = 20
"""From this many, an order is one for staff to quote."""
_WOULD_BUY = re.compile(
    r"(?:[要买订定拍来拿购]\D{0,6}"
    r"|\b(?:need|want|order|buy|get|take|supply|(?:price|quote|much|deal) (?:for|on))(?: [a-z]+)? )$"
)
_SUMS = re.compile(r"加|[+]|\b(?:plus|for)\b")
_SUPPOSES = re.compile(r"如果|要是|[只就光单]买|\b(?:if|only|just)\b")
_WISHES = re.compile(r"[要想找].*的|\b(?:need|want|after|looking)\b")
_CONTAINS = re.compile(r"[含有带无加放]|\b(?:free|contain\w*|any|has|have|without|no|in (?:it|them|th\w+))\b")
_OF_A_VARIANT = frozenset({"price", "stock", "total", "postage", "link", "picture"})
_ABOUT_ITS_VARIANTS = frozenset({"compare", "options", "price", "size"})
_EITHER = re.compile(r"还是|\bor\b")
MOST_COMPARED = 4
_RECOGNISED = {"price": "price", "stock": "stock", "restock": "restock", "variants": "options"}
"""Standard questions, for the wordings that the patterns miss."""


def completed(enquiry: Enquiry, focus: Shopping) -> Enquiry:
    asks = _from_figures(enquiry, set(enquiry.asks), focus)
    if "arrives" in asks and not any(each.is_sold_out for each in enquiry.selections):
        return replace(enquiry, asks=frozenset())  # It is in stock, so they ask about delivery.
    looks_further = "which" in asks or {"others", "recommend"} <= asks
    if looks_further and "fact" in focus.asks and not enquiry.about:  # "So which ones can?"
        enquiry = replace(enquiry, about=focus.about)
    asks = _from_topics(enquiry, _from_having(enquiry, _from_choice(enquiry, asks, focus)))
    if asks or not enquiry.subjects:
        return replace(enquiry, asks=frozenset(asks))
    return _without_an_ask(enquiry, focus)


def _from_figures(enquiry: Enquiry, asks: set[str], focus: Shopping) -> set[str]:
    """Measurements ask for a size, a large count for a quote, and several goods for their total."""
    subjects, counts = enquiry.subjects, enquiry.quantities.values()
    is_bare = not (asks or enquiry.about) and (counts or _SUPPOSES.search(enquiry.text.plain))
    if "postage" in asks or ((asks & {"adds", "total"} or is_bare) and "postage" in focus.asks):
        is_of_a_basket = asks & {"price", "total", "adds"} or counts or is_bare or "total" in focus.asks
        return (
            meant(asks - {"stock"} | {"total", "postage"})
            if subjects and is_of_a_basket
            else asks - {"postage"}
        )
    if enquiry.measurements:
        return meant(asks | {"size"}) if "recommend" not in asks or "which" in asks or subjects else asks
    if asks <= {"which", "recommend", "buy"} and _has_a_value_for_the_figure(enquiry):
        return {"size"}
    if (subjects or asks) and "haggle" not in asks and _is_bulk(enquiry):
        return meant(asks | {"bulk"})
    if subjects and counts and (max(counts) > 1 or len(counts) > 1 or "adds" in asks):
        only_orders = asks <= {"price", "sells", "adds", "buy", "stock"} and (asks or not enquiry.about)
        return meant(asks - {"stock"} | {"total"}) if only_orders else asks
    is_a_sum = "price" in asks and (
        (len(subjects) > 1 and _SUMS.search(enquiry.text.plain)) or any(map(packs_for, enquiry.selections))
    )
    adds = "adds" in asks and enquiry.is_named and (focus.basket or "price" in focus.asks)
    return meant(asks | {"total"}) if is_a_sum or adds else asks


def _has_a_value_for_the_figure(enquiry: Enquiry) -> bool:
    """The shop says which variant is for which age or weight, and they give one."""
    if len(enquiry.selections) != 1:
        return False
    if enquiry.gives_options:  # They ask whether that one will do.
        return fitting(ranges_of(enquiry.selections[0].product), figures_in(scan(enquiry.about))) is not None
    units = {unit for unit, _ in figures_in(enquiry.text)}
    return bool(units) and any(each.unit in units for each in ranges_of(enquiry.selections[0].product))


def _from_choice(enquiry: Enquiry, asks: set[str], focus: Shopping) -> set[str]:
    if "which" in asks:
        browses = "browse" in asks and not enquiry.about
        choice = "compare" if _is_between_a_few(enquiry, focus) else "browse" if browses else "recommend"
        asks = asks - {"which", "recommend", "browse"} | {choice}
    if "others" in asks and asks & {"have", "sells", "stock", "browse"}:
        asks = asks - {"stock"} | {"recommend"}
    if "browse" in asks and enquiry.is_named and enquiry.topics and len(enquiry.selections) > 1:
        asks = asks - {"browse"} | {"recommend"}
    if "arrives" in asks:
        asks = meant(asks | {"restock"})
    return asks - {"adds", "others", "arrives"}


def _is_between_a_few(enquiry: Enquiry, focus: Shopping) -> bool:
    """Those that they name, or those in view when they ask which is lighter or better value."""
    selections = enquiry.selections
    if len(enquiry.subjects) > 1 or any(
        len(values) > 1 for each in selections for values in each.options.values()
    ):
        return True
    if len(selections) == 1 and (enquiry.is_named or not _ABOUT_ITS_VARIANTS.isdisjoint(focus.asks)):
        name = main_option(selections[0].product)
        if name and len(selections[0].product.options[name]) <= MOST_COMPARED:
            return True
    in_view = len(selections) if len(selections) != 1 else len(selections[0].product.variants)
    is_measured = bool(enquiry.topics & MEASURED) or "value" in enquiry.stated
    is_open = not (enquiry.about or enquiry.is_named or enquiry.asks & {"browse", "recommend"})
    were_compared = "compare" in focus.asks and {each.product.id for each in selections} <= set(focus.shown)
    return 1 < in_view <= MOST_COMPARED and (
        is_measured or ((is_open or were_compared) and len(selections) > 1)
    )


def _from_having(enquiry: Enquiry, asks: set[str]) -> set[str]:
    if enquiry.unsold and not asks:
        return {"stock"}
    if asks & {"have", "sells"}:
        asks = asks - {"have", "sells"} | _having(enquiry, asks)
    if "browse" in asks and enquiry.is_named and len(enquiry.selections) == 1 and not enquiry.about:
        return asks - {"browse"} | {"introduce"}
    return asks


def _from_topics(enquiry: Enquiry, asks: set[str]) -> set[str]:
    subjects, topics = enquiry.subjects, enquiry.topics
    if not (asks or subjects) and topics and _is_only_topics(enquiry.about):
        return {"fact"}
    if asks & CHOOSING:
        is_of_one = len(subjects) == 1 and len(subjects[0].found) == 1 and "browse" in asks
        return asks - {"browse"} | {"fact"} if is_of_one and topics else asks - {"stock", "price"}
    asks_a_fact_too = (
        subjects and topics - WHO and not enquiry.unsold and asks and asks <= _OF_A_VARIANT - {"total"}
    )
    return asks | {"fact"} if asks_a_fact_too else asks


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
    if asks & (CHOOSING | {"price", "stock", "introduce", "compare"}):
        return set()
    if enquiry.unsold:
        return {"stock" if enquiry.unsold.is_goods else "fact"}
    several = any(len(subject.found) > 1 for subject in enquiry.subjects)
    if enquiry.is_named and several:
        return {"recommend" if enquiry.about else "browse"}
    wants_another = (
        re.search(r"的(?:[吗么嘛不没?]|$)|\b(?:ones?|any\w*)\b", enquiry.text.plain) or "sells" in asks
    )
    if enquiry.gives_options and "sells" not in asks and _is_in_its_facts(enquiry):
        return {"fact"}
    if enquiry.about and not enquiry.gives_options:
        if enquiry.is_named:
            is_asked_for = "sells" in asks or enquiry.text.before(enquiry.subjects[0].span.start).endswith(
                "有"
            )
            return {"fact" if not is_asked_for else "introduce" if enquiry.topics else "stock"}
        if wants_another or (enquiry.topics and not enquiry.subjects):
            return {"recommend"}
        return {"fact"} if enquiry.subjects else set()
    return {"stock"} if enquiry.subjects else set()


def _is_in_its_facts(enquiry: Enquiry) -> bool:
    options = {name for each in enquiry.selections for name in each.product.options}
    facts = (fact for each in enquiry.selections for fact in answering(enquiry.about, each))
    return asks_something(enquiry.text.plain) and any(
        not fact.is_of_title and fact.name not in options for fact in facts
    )


def _without_an_ask(enquiry: Enquiry, focus: Shopping) -> Enquiry:
    """A question about a fact, or a few words that carry the last question on."""
    earlier = frozenset(focus.asks)
    if _EITHER.search(enquiry.text.plain) and any(
        values[1:] for each in enquiry.selections for values in each.listed.values()
    ):
        return replace(enquiry, asks=frozenset({"compare"}))
    if (
        enquiry.about
        and not enquiry.topics
        and (recognised := _RECOGNISED.get(sure_question(enquiry.text.plain)))
    ):
        return replace(enquiry, asks=frozenset({recognised}))
    asks_more = (
        len(scan(enquiry.about).words) > 1
        and asks_something(enquiry.text.plain)
        and not FOLLOWS_UP.search(enquiry.text.plain)
    )
    if enquiry.about and (
        enquiry.topics - WHO or not enquiry.gives_options or asks_more or _is_in_its_facts(enquiry)
    ):
        # A wish, or a remark on those that were just shown, asks which of them suits it.
        remarks = earlier & (CHOOSING | {"compare"}) and not (
            enquiry.is_named or asks_something(enquiry.text.plain)
        )
        if len(enquiry.selections) > 1 and (remarks or _WISHES.search(enquiry.text.plain)):
            return replace(enquiry, asks=frozenset({"recommend"}))
        allergens = {parent for topic in enquiry.topics for parent in thesaurus().ancestors(topic)}
        asks = {"safety" if "?过敏原" in allergens and _CONTAINS.search(enquiry.text.plain) else "fact"}
        # Whether it runs small is asked in order to pick a size.
        asks |= {"size"} if "?版型" in enquiry.topics and focus.measurements else set()
        return replace(enquiry, asks=frozenset(asks))
    again = earlier - CHOOSING - {"sells", "compare", "bulk", "haggle", *["notify"] * (not focus.is_choosing)}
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
