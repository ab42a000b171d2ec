"""The shop's documents, where the catalogue does not answer."""

from dataclasses import replace

from huoji.agents.dialogue.results import Result
from huoji.agents.flows.products.turn import Answer, Turn
from huoji.agents.flows.question import Question, unanswered
from huoji.agents.responses.parts import Message, Part
from huoji.agents.understanding import goods
from huoji.agents.understanding.products.facts import Fact, fit, wanted
from huoji.agents.understanding.products.index import NOTHING, Found
from huoji.agents.understanding.products.mentions import mentions_in
from huoji.agents.understanding.products.text import scan
from huoji.knowledge_base.findings import Findings, Hit
from huoji.knowledge_base.knowledge import KnowledgeBase
from huoji.knowledge_base.standard.library import questions
from huoji.shop.products.model import Product

CLEAR_MARGIN = 0.1


class Documents:
    def __init__(self, knowledge: KnowledgeBase, question: Question) -> None:
        self._knowledge = knowledge
        self._question = question

    async def as_any_question(self, turn: Turn) -> Answer:
        """Just as if the shop had no catalogue."""
        return Answer(await self._question.run(turn.context))

    async def general(self, turn: Turn, standard: str = "") -> Answer | None:
        """The answer to the message, or else to that standard question."""
        found = await turn.context.lookups.search(turn.words, "")
        if found.answerable and not _is_a_size_chart(found.hits[0], turn):
            return Answer(self._question.quote(turn.context, turn.words, found.hits[0]))
        return await self.standard(turn, standard) if standard else None

    async def of_the_shop(self, turn: Turn) -> Answer | None:
        """A standard question about the shop is not the catalogue's, even if the shop has not answered it."""
        found = await turn.context.lookups.search(turn.words, "")
        if _is_about_the_shop(found) and not (found.hits and _is_a_size_chart(found.hits[0], turn)):
            return await self.as_any_question(turn)
        return None

    async def standard(self, turn: Turn, question: str) -> Answer | None:
        """The answer to a standard question, however the message put it."""
        asked = questions()[question].phrasings[turn.context.language][0]
        found = await turn.context.lookups.search(asked, "")
        return Answer(self._question.quote(turn.context, asked, found.hits[0])) if found.answerable else None

    async def postage(self, turn: Turn) -> Answer:
        unknown = Answer(Result([Message("products.total.no_postage")], missed=True))
        return await self.standard(turn, "shipping_cost") or unknown

    async def naming(self, turn: Turn, words: str, *, is_a_noun: bool = False) -> Answer | None:
        """An answer that speaks of these very words, such as a service that the catalogue does not list."""
        found = await turn.context.lookups.search(turn.words, "")
        if not found.answerable or _is_a_size_chart(found.hits[0], turn):
            return None
        hit = found.hits[0]
        has_them = _has_the_noun(hit, words) if is_a_noun else _speaks_of(hit, words, strictly=True)
        if _is_about_the_shop(found) or has_them:
            return Answer(self._question.quote(turn.context, turn.words, found.hits[0]))
        return None

    async def saying(self, turn: Turn, words: str) -> Answer | None:
        """An answer that has these words in it."""
        found = await turn.context.lookups.search(turn.words, "")
        is_there = found.answerable and _speaks_of(found.hits[0], words, strictly=True)
        return Answer(self._question.quote(turn.context, turn.words, found.hits[0])) if is_there else None

    async def about(self, turn: Turn, product: Product, *, by_name: bool = False) -> Answer | None:
        """Never what is written of another product. `by_name`, only what names this one."""
        enquiry, own = turn.enquiry, turn.index.found([product.id])
        with_name = f"{product.name} {enquiry.about if 'safety' in enquiry.asks else turn.words}"
        for asked in (turn.words, with_name):
            found = await turn.context.lookups.search(asked, "" if enquiry.is_named else product.name)
            if not found.answerable or _is_a_size_chart(found.hits[0], turn):
                continue
            hit = found.hits[0]
            heading = self._named(" , ".join((hit.title, *hit.headings, hit.label)), turn)
            named = heading or self._named(self._knowledge.extract(asked, hit), turn)
            is_general = asked == turn.words and _is_about_the_shop(found) and not by_name
            is_its_own = not own.isdisjoint(named) if named or by_name else True
            is_plain = bool(named) or found.margin >= CLEAR_MARGIN
            is_trusted = asked == turn.words and is_plain and not (enquiry.topics or by_name)
            if is_general or (
                is_its_own and (is_trusted or _speaks_of(hit, enquiry.about, strictly=by_name))
            ):
                return Answer(self._question.quote(turn.context, asked, found.hits[0]))
        return None

    async def unknown(self, turn: Turn, product: Product, admission: Part) -> Answer:
        """Records the question with the product's name, and offers a person."""
        if terms := await self.of_the_shop(turn):
            return terms
        asked = turn.words if turn.enquiry.is_named else f"{product.name} {turn.words}"
        result: Result = unanswered(turn.context, asked)
        return Answer(replace(result, say=[admission]))

    def _named(self, words: str, turn: Turn) -> Found:
        return NOTHING.union(*(each.found for each in mentions_in(scan(words), turn.index) if each.is_sure))


def _is_a_size_chart(hit: Hit, turn: Turn) -> bool:
    """Its rows are no answer. Size advice reads them."""
    headers = (chart.sizes[0].cells for chart in turn.index.catalogue.charts)
    return any(all(f"{header}:" in hit.text for header in each) for each in headers if each)


def _is_about_the_shop(found: Findings) -> bool:
    return found.question is not None and not questions()[found.question].per_product


def _has_the_noun(hit: Hit, words: str) -> bool:
    """A passage about babies does not speak of baby cots."""
    noun = scan(words)
    keys = {key for key, span, _ in wanted(noun) if span.stop == len(noun.keys)}
    return any(not keys.isdisjoint(scan(piece.text).offered) for piece in _pieces(hit))


def _pieces(hit: Hit) -> list[Fact]:
    text = " ".join((*hit.headings, hit.text))
    return [Fact(text[start : start + 500]) for start in range(0, len(text), 450)]


def _speaks_of(hit: Hit, words: str, *, strictly: bool = False) -> bool:
    """A product's name alone makes a passage seem to answer."""
    text = " ".join((*hit.headings, hit.text))
    is_foreign = words.isascii() != hit.text.isascii()
    if not words or any(fit(scan(words), piece, loosely=not strictly) for piece in _pieces(hit)):
        return True
    ideas = goods.ideas(words)
    return not strictly and bool(ideas & goods.ideas(text) or (is_foreign and not ideas))
