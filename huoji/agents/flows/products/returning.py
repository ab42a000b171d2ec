"""Whether a product could be sent back. A rule for other goods is no answer."""

import re
from dataclasses import replace

from huoji.agents.dialogue.results import Result
from huoji.agents.flows.products.turn import Answer, Turn
from huoji.agents.flows.question import Question, unanswered
from huoji.agents.responses import products as words
from huoji.agents.responses.parts import Message
from huoji.agents.understanding.products.index import Found
from huoji.agents.understanding.products.mentions import mentions_in
from huoji.agents.understanding.products.text import scan
from huoji.agents.understanding.products.thesaurus import GOODS
from huoji.agents.understanding.products.variants import Selection
from huoji.knowledge_base.extract import statements
from huoji.knowledge_base.findings import Hit
from huoji.knowledge_base.knowledge import KnowledgeBase
from huoji.knowledge_base.standard.library import questions
from huoji.shop.refunds.service import Refunds

_FIRST_CLAUSE = re.compile(r"[^，；;(（]*")
_IS_AN_EXCEPTION = re.compile(r"除|其[他它余]|\b(?:except\w*|exclud\w+|other|apart|but)\b", re.IGNORECASE)


class Returning:
    def __init__(self, knowledge: KnowledgeBase, question: Question, refunds: Refunds) -> None:
        self._knowledge = knowledge
        self._question = question
        self._refunds = refunds

    async def answer(self, turn: Turn) -> Answer:
        context, products = turn.context, [each.product for each in turn.enquiry.selections]
        if all(self._is_final_sale(each) for each in turn.enquiry.selections):
            title = words.Series([*map(words.title, products)])
            return Answer(Result([Message("products.final_sale", product=title)]))
        own = turn.index.found(each.id for each in products)
        for hit in await self._candidates(turn):
            if hit.pinned or hit.notice:
                return Answer(self._question.quote(context, turn.words, hit))
            if not _is_of_other_goods(hit.label, own, turn) and (rule := self._rule(hit, own, turn)):
                return Answer(self._question.quote(context, turn.words, replace(hit, answer=rule)))
        return Answer(unanswered(context, turn.words))

    def _is_final_sale(self, selection: Selection) -> bool:
        product, variants = selection.product, selection.variants or selection.product.variants
        return all(self._refunds.is_final_sale(f"{product.name} {each.label}", each.sku) for each in variants)

    async def _candidates(self, turn: Turn) -> list[Hit]:
        """The answer to their words, and then all that state the shop's rule."""
        lookups, usual = turn.context.lookups, questions()["return_policy"].title[turn.context.language]
        theirs, general = await lookups.search(turn.words, ""), await lookups.search(usual, "")
        is_a_rule = theirs.question or any(hit.pinned or hit.notice for hit in theirs.hits[:1])
        best = [
            each.hits[0]
            for each in ([theirs, general] if is_a_rule else [general, theirs])
            if each.answerable
        ]
        return [*best, *(hit for hit in general.hits if hit.answering)]

    def _rule(self, hit: Hit, own: Found, turn: Turn) -> str:
        """What would be quoted, with the sentences on these goods and without those on others."""
        quoted = self._knowledge.extract(turn.words, hit)
        said = statements(quoted)
        kept = [
            each
            for each in statements(hit.answer or hit.text)
            if (each in said or not own.isdisjoint(_goods_in(each, turn) or ()))
            and not _is_of_other_goods(each, own, turn)
        ]
        return quoted if kept == said else _joined(kept)


def _joined(sentences: list[str]) -> str:
    return "".join(each if each.endswith(tuple("。！？")) else f"{each} " for each in sentences).strip()


def _goods_in(sentence: str, turn: Turn) -> Found | None:
    """The shop's products of the kinds that it names. None if it names no goods."""
    text, index = scan(sentence), turn.index
    kinds = [index.heads.get(idea.key, frozenset()) for idea in text.ideas if idea.key[0] == GOODS]
    named = [*kinds, *(each.found for each in mentions_in(text, index) if each.is_sure)]
    return frozenset().union(*named) if named else None


def _is_of_other_goods(sentence: str, own: Found, turn: Turn) -> bool:
    opening = _FIRST_CLAUSE.match(sentence)
    if not opening or _IS_AN_EXCEPTION.search(sentence) or _goods_in(opening[0], turn) is None:
        return False
    return own.isdisjoint(_goods_in(sentence, turn) or ())
