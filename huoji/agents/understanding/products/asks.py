"""What a message asks about goods. It may be several things at once."""

import re
import tomllib
from collections.abc import Collection
from functools import cache

from huoji.agents.dialogue.state import Shopping
from huoji.agents.understanding.clauses import is_question
from huoji.agents.understanding.products.index import ProductIndex
from huoji.agents.understanding.products.mentions import mentions_in
from huoji.agents.understanding.products.text import Text, scan
from huoji.agents.understanding.products.thesaurus import GOODS, VOCABULARY
from huoji.knowledge_base.standard.cues import names_in
from huoji.knowledge_base.standard.recogniser import recogniser

_ALSO_ASKS = re.compile(
    r"还是|几|多[少大高重宽厚]|[吧呢没]\W*$|不 "
    r"|\b(?:how|what|which|does|is it|are they|will it|can (?:i|it|you))\b"
)
_QUALIFIES = re.compile(r"够|免[邮运了吗]|(?<!-)\b(?:(?:it|that|be|still) free|enough|qualif\w+)\b")
# The first is meant, though the words of the others are there too.
_OUTWEIGHS = {
    "stop_notifying": "notify restock stock",
    "notify": "restock stock have sells",
    "stock": "how_to",
    "restock": "stock have sells",
    "bulk": "price total promotion haggle sells have stock",
    "haggle": "price promotion sells have cheapest recommend which total",
    "promotion": "stock have sells browse which",
    "size": "browse recommend which have sells how_to",
    "options": "browse have sells stock which others",
    "value": "promotion",
    "compare": "browse have which recommend price cheapest",
    "which": "total",
    "total": "price sells recommend",
    "safety": "have how_to size",
    "picture": "have sells",
    "link": "have sells",
    "buy": "how_to sells",
    "recommend": "how_to browse",
    "introduce": "browse have",
    "cheapest": "price which recommend",
    "dearest": "price which recommend",
}


def asks_in(text: Text, skip: Collection[int] = ()) -> dict[str, set[int]]:
    """Each name in vocabulary/asks.toml that the text has, and its tokens. Those in `skip` are a title's."""
    characters = list(text.plain)
    for token in (text.tokens[at] for at in skip):
        characters[token.start : token.end] = "□" * (token.end - token.start)
    plain = "".join(characters)
    goods = [set(idea.span) for idea in text.ideas if idea.key[0] == GOODS]

    def asks(match: re.Match[str]) -> bool:
        """The 退 of 退热贴 does not."""
        return not match[0] or not any(text.within(match) < each for each in goods)

    found = {name: [*filter(asks, pattern.finditer(plain))] for name, pattern in _patterns().items()}
    return {
        name: {at for match in matches if match[0] for at in text.within(match)} - set(skip)
        for name, matches in found.items()
        if matches
    }


def asks_the_postage_on_it(text: str, index: ProductIndex, focus: Shopping) -> bool:
    """On a total or on one named product, unless it names a place, which may have a rate of its own."""
    named = [each.found for each in mentions_in(scan(text), index) if each.is_sure]
    if names_in(text) or not ("total" in focus.asks or (named and all(len(each) == 1 for each in named))):
        return False
    goes_on = "postage" in focus.asks and _QUALIFIES.search(text.lower())
    return bool(goes_on) or "postage" in asks_in(scan(text)) or is_of_postage(text)


def is_of_postage(text: str) -> bool:
    return sure_question(text) in ("shipping_cost", "free_shipping")


def asks_something(text: str) -> bool:
    """Buyers seldom type a question mark."""
    return is_question(text) or bool(_ALSO_ASKS.search(text.lower()))


def sure_question(text: str) -> str:
    """The standard question that it surely asks, if any."""
    found = recogniser().recognise(text)
    return (found.sure and found.question) or ""


def meant(asks: set[str]) -> set[str]:
    """Without those that another outweighs, and those that are not the catalogue's."""
    for ask, others in _OUTWEIGHS.items():
        if ask in asks:
            asks -= set(others.split())
    return asks - {"policy", "placed", "value"}


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    asks = tomllib.loads((VOCABULARY / "asks.toml").read_text("utf-8"))
    # ASCII, so that a word ends where Chinese begins.
    return {name: re.compile("|".join(each), re.ASCII) for name, each in asks.items()}
