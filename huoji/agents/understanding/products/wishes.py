"""Which products have what a buyer wants of them, by the shop's own words."""

from collections import Counter
from collections.abc import Iterator

from huoji.agents.understanding.products.enquiry import Enquiry
from huoji.agents.understanding.products.facts import wanted
from huoji.agents.understanding.products.index import NOTHING, Found, ProductIndex
from huoji.agents.understanding.products.parse import RULES_OUT
from huoji.agents.understanding.products.ranges import figures_in, is_for
from huoji.agents.understanding.products.text import scan
from huoji.agents.understanding.products.thesaurus import COLOUR, WHO, is_idea

VAGUE_WISHES = WHO | {"?送礼"}
"""A title seldom says whom it is for, so that counts for less than what it is for."""
_SIZES = "大小老幼"
"""小猫 is a 猫, but most words of two characters are no kind of their second."""
_FOR_WHOM, _FOR_WHAT, _IN_RANGE = 1, 2, 3


def matching(enquiry: Enquiry, index: ProductIndex, pool: Found) -> Found:
    """Those that have most of it. What all of them have does not count."""
    counts: Counter[int] = Counter()
    for found, weight in _wishes(enquiry, index, pool):
        if len(found) < len(pool) or len(pool) == 1:
            counts.update(dict.fromkeys(found, weight))
    most = max(counts.values(), default=0)
    return frozenset(place for place, count in counts.items() if count == most)


def ruled_out(enquiry: Enquiry, index: ProductIndex) -> Found:
    """Those with what they say that they do not want."""
    text = enquiry.text
    keys = (
        key
        for key, span, _ in wanted(text)
        if RULES_OUT.search(text.before(span.start)) and key[0] != COLOUR  # It may come in others.
    )
    return NOTHING.union(*(index.having(key) - index.lacking.get(key, NOTHING) for key in keys))


def _wishes(enquiry: Enquiry, index: ProductIndex, pool: Found) -> Iterator[tuple[Found, int]]:
    about, unwanted = scan(enquiry.about), enquiry.text.denied
    having: dict[int, Found] = {}
    for key, span, _ in wanted(about):
        without = index.lacking.get(key, NOTHING) & pool
        found = (index.having(key) & pool) - without
        if key in unwanted or (without and "safety" in enquiry.asks):
            # "No slipping" has the same idea as "non-slip".
            found = without or (found if is_idea(key) else NOTHING)
        having[span.start] = having.get(span.start, NOTHING) | found
    if not any(having.values()):  # a Chinese noun's last character is its kind: 水泥墙 is a 墙
        nouns = (
            word[-1]
            for word, tag in about.words.items()
            if tag.startswith("n") and (len(word) != 2 or about.keys[word.start] in _SIZES)
        )
        having = {at: index.described.get(about.keys[at], NOTHING) & pool for at in nouns}
    who = {at for idea in about.ideas if idea.key in VAGUE_WISHES for at in idea.span}
    yield from ((found, _FOR_WHOM if at in who else _FOR_WHAT) for at, found in having.items())
    for figure in figures_in(about):
        measured = index.products(pool & index.described.get(f"#{figure[0]}", NOTHING))
        yield index.found(each.id for each in measured if is_for(each, figure)), _IN_RANGE
