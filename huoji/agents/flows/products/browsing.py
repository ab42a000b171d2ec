"""What the shop sells, and what it does not."""

from collections.abc import Sequence

from huoji.agents.dialogue.results import Result
from huoji.agents.flows.products.documents import Documents
from huoji.agents.flows.products.turn import Answer, Turn, paragraph, showing
from huoji.agents.responses import products as words
from huoji.agents.responses.parts import Message, Part
from huoji.agents.responses.products import MOST_VALUES, Series
from huoji.agents.understanding.products.facts import wanted
from huoji.agents.understanding.products.index import NOTHING, Found, ProductIndex
from huoji.agents.understanding.products.subjects import MOST_READ
from huoji.agents.understanding.products.text import scan
from huoji.agents.understanding.products.thesaurus import GOODS, TOPIC, thesaurus
from huoji.shop.products.demand import Demand
from huoji.shop.products.model import Product

MOST_LISTED, MOST_SIMILAR = 6, 3


class Browsing:
    def __init__(self, documents: Documents, demand: Demand) -> None:
        self._documents = documents
        self._demand = demand

    async def browse(self, turn: Turn) -> Answer:
        if not turn.enquiry.is_named:
            if turn.enquiry.about and (written := await self._documents.general(turn)):
                return written
            return Answer(
                Result(paragraph(whole_range(turn.index), Message("products.range_of.invite"))), showing([])
            )
        found = frozenset().union(*(subject.found for subject in turn.enquiry.subjects))
        selections = turn.enquiry.selections
        if len(found) <= MOST_READ and all(each.lacking for each in selections):
            wished = Series([*selections[0].lacking.values()])
            none = Message("products.range_of.none_in", wanted=wished)
            return Answer(Result([none]), showing(turn.index.products(found)))
        listed = _first(found, turn.index, MOST_LISTED)
        key = "found" if len(listed) == len(found) else "found_many"
        said = Message(f"products.range_of.{key}", count=len(found), products=_priced(listed))
        return Answer(Result(paragraph(said, Message("products.range_of.invite"))), showing(listed))

    async def not_sold(self, turn: Turn) -> Answer:
        """Unless a description or a document has it: 肉桂 may be in a gift box, and gift cards in the FAQ."""
        index, unsold = turn.index, turn.enquiry.unsold
        assert unsold
        if written := await self._documents.naming(turn, unsold.words, is_a_noun=True):
            return written
        noun = scan(unsold.words)
        keys = [key for key, _, _ in wanted(noun) if len(key) > 1]
        # What is microwave safe is no microwave, and of 新鲜松茸 only the noun counts.
        topics = {at for idea in noun.ideas if idea.key[0] == TOPIC for at in idea.span}
        own = [key for key, span, _ in wanted(noun) if len(key) > 1 and topics.isdisjoint(span)]
        mentioning = index.everything.intersection(*map(index.having, own)) if own else frozenset()
        # What cares for shoes mentions them, and is none.
        kinds = {
            kind for idea in noun.ideas if idea.key[0] == GOODS for kind in thesaurus().ancestors(idea.key)
        }
        mentioning &= NOTHING.union(*(index.heads.get(kind, NOTHING) for kind in kinds)) or index.everything
        nearest = [
            unsold.similar & index.having(key) for key in keys if not unsold.similar <= index.having(key)
        ]
        similar = _first(mentioning or next(filter(None, nearest), unsold.similar), index, MOST_SIMILAR)
        instead = (
            Message("products.range_of.similar", products=_priced(similar)) if similar else whole_range(index)
        )
        result = Result(
            paragraph(Message("products.range_of.not_sold", words=unsold.words), instead),
            effects=[self._demand.not_sold(turn.context.key, unsold.words)],
        )
        return Answer(result, showing(similar) | {"asks": ("sells",)})


def whole_range(index: ProductIndex) -> Part:
    count, kinds = len(index.everything), index.categories
    if count <= MOST_VALUES + 3:
        return Message(
            "products.range_of.all",
            products=Series([words.title(each) for each in index.catalogue.products], most=count),
        )
    examples = Series([words.title(each) for each in index.examples[:MOST_LISTED]])
    if len(kinds) > 1:
        return Message(
            "products.range_of.kinds",
            kinds=Series([kind.rpartition(">")[2].strip() for kind in kinds]),
            products=examples,
        )
    return Message(
        "products.range_of.many", count=count, products=Series([words.title(each) for each in index.examples])
    )


def _first(found: Found, index: ProductIndex, count: int) -> list[Product]:
    """Those in stock come first."""
    return [*index.products(found & index.in_stock), *index.products(found - index.in_stock)][:count]


def _priced(products: Sequence[Product]) -> Part:
    return Series([words.priced(each) for each in products])
