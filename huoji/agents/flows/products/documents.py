"""The shop's documents, where the catalogue does not answer."""

import re
from dataclasses import dataclass, replace

from huoji.agents.dialogue.results import Result, offer_person
from huoji.agents.flows.products.turn import Answer, Turn
from huoji.agents.flows.question import Question, unanswered
from huoji.agents.responses.parts import Message, Part
from huoji.agents.understanding import goods
from huoji.agents.understanding.clauses import is_question
from huoji.agents.understanding.products.facts import Fact, fit, wanted, written_of
from huoji.agents.understanding.products.index import NOTHING, Found
from huoji.agents.understanding.products.mentions import mentions_in
from huoji.agents.understanding.products.text import Text, scan
from huoji.agents.understanding.products.thesaurus import GOODS, is_idea, thesaurus
from huoji.agents.understanding.products.variants import Selection, select
from huoji.knowledge_base.extract import statements
from huoji.knowledge_base.findings import Findings, Hit
from huoji.knowledge_base.knowledge import KnowledgeBase
from huoji.knowledge_base.sentences import split_sentences
from huoji.knowledge_base.standard.library import questions
from huoji.shop.products.model import Product
from huoji.shop.products.postage import PostageRule, postage_rule
from huoji.text.masking import mask

CLEAR_MARGIN = 0.1
TELLING_BYTES = 5
_LABEL = re.compile(r"[^:：,，.。]{1,30}(?=[:：])")
_MEASURES = re.compile(r"(?<![\d.$£€])\d+(?: (?:oz|ml))? $")
"""What follows is a measure, as in "20 cups", and no product."""
_OF_SELLING = re.compile(
    r"[卖售买有做]|提供|\b(?:sell|sold|stock|carry|offer|buy|available|have|make|do)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Note:
    """A sentence or a row of a document."""

    text: str
    hit: Hit
    is_named: bool
    """It names the product itself. Otherwise its heading does."""

    @property
    def is_labelled(self) -> bool:
        """As "Wool: dry clean only" is, which says all that there is for wool."""
        return bool(_LABEL.match(self.text))

    @property
    def is_a_row(self) -> bool:
        """Only rows are reworded."""
        return self.text not in self.hit.text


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

    async def on_its_terms(self, turn: Turn) -> Answer | None:
        """The same, only where the shop has plainly answered it."""
        found = await turn.context.lookups.search(turn.words, "")
        is_plain = _is_about_the_shop(found) and found.answerable and found.margin >= CLEAR_MARGIN
        return Answer(self._question.quote(turn.context, turn.words, found.hits[0])) if is_plain else None

    async def standard(self, turn: Turn, question: str) -> Answer | None:
        """The answer to a standard question, however the message put it."""
        asked = questions()[question].phrasings[turn.context.language][0]
        found = await turn.context.lookups.search(asked, "")
        return Answer(self._question.quote(turn.context, asked, found.hits[0])) if found.answerable else None

    async def postage(self, turn: Turn) -> Answer:
        unknown = Answer(Result([Message("products.total.no_postage")], missed=True))
        return await self.standard(turn, "shipping_cost") or unknown

    async def postage_rule(self, turn: Turn) -> PostageRule | None:
        asked = questions()["shipping_cost"].phrasings[turn.context.language][0]
        found = await turn.context.lookups.search(asked, "")
        return postage_rule(found.hits[0].text) if found.answerable else None

    async def naming(self, turn: Turn, words: str, *, is_a_noun: bool = False) -> Answer | None:
        """An answer that speaks of these very words, such as a service that the catalogue does not list."""
        found = await turn.context.lookups.search(turn.words, "")
        chosen = next((each for each in found.hits if is_a_noun and _means_the_same(each.label, words)), None)
        if found.answerable and not _is_a_size_chart(hit := found.hits[0], turn):
            has_them = _has_the_noun(hit, words) if is_a_noun else _speaks_of(hit, words, strictly=True)
            chosen = hit if _is_about_the_shop(found) or has_them else chosen
        return Answer(self._question.quote(turn.context, turn.words, chosen)) if chosen else None

    async def saying(self, turn: Turn, words: str) -> Answer | None:
        """An answer that has these words in it."""
        found = await turn.context.lookups.search(turn.words, "")
        is_there = found.answerable and _speaks_of(found.hits[0], words, strictly=True)
        return Answer(self._question.quote(turn.context, turn.words, found.hits[0])) if is_there else None

    async def about(self, turn: Turn, product: Product, *, better_than: float | None = None) -> Answer | None:
        """Never what is written of another product.

        With `better_than`, only what names this one, and fits the question better than that.
        """
        enquiry, own = turn.enquiry, turn.index.found([product.id])
        with_name = f"{product.name} {enquiry.about if 'safety' in enquiry.asks else turn.words}"
        for asked in (turn.words, with_name):
            found = await turn.context.lookups.search(asked, "" if enquiry.is_named else product.name)
            if not found.answerable or _is_a_size_chart(found.hits[0], turn):
                continue
            hit = found.hits[0]
            heading = self._named(" , ".join((hit.title, *hit.headings, hit.label)), turn)
            named = heading or self._named(self._knowledge.extract(asked, hit), turn)
            if better_than is not None:
                closest = max(fit(scan(enquiry.about), piece, loosely=False) for piece in _pieces(hit))
                is_on_the_point = closest > better_than or (not enquiry.about and _has_its_values(hit, turn))
                answers = not own.isdisjoint(named) and is_on_the_point
            elif asked == turn.words and _is_about_the_shop(found):
                answers = True
            else:
                # A passage that names the product is found by that name, whatever was asked.
                by_its_name = named and enquiry.is_named and "how_to" not in enquiry.asks
                is_plain = found.margin >= (0 if named else CLEAR_MARGIN) and (named or not enquiry.topics)
                is_trusted = asked == turn.words and is_plain and not by_its_name
                answers = not (named and own.isdisjoint(named)) and (
                    is_trusted or _speaks_of(hit, enquiry.about)
                )
            if answers:
                return Answer(
                    self._question.quote(turn.context, asked, self._its_part(asked, hit, own, turn))
                )
        return None

    def _its_part(self, asked: str, hit: Hit, own: Found, turn: Turn) -> Hit:
        """Of a list with a label for each kind of goods, only this product's line."""
        lines = statements(self._knowledge.extract(asked, hit))
        labels = [_LABEL.match(line) for line in lines]
        kinds = [self._named(f"{label[0]}:", turn) if label else NOTHING for label in labels]
        its = [line for line, kind in zip(lines, kinds, strict=True) if own <= kind]
        is_by_kind = all(labels) and len(its) == 1 and any(kind and not own <= kind for kind in kinds)
        return replace(hit, answer=its[0]) if is_by_kind else hit

    async def in_passing(self, turn: Turn) -> Answer | None:
        """A sentence that has most of the words that they ask about, in a passage that search doubts."""
        enquiry = turn.enquiry
        about, own = scan(enquiry.about), turn.index.found(each.product.id for each in enquiry.selections)
        found = await turn.context.lookups.search(turn.words, "")
        for hit in (each for each in found.hits if not _is_a_size_chart(each, turn)):
            for sentence in statements(hit.answer or hit.text):
                named = self._named(sentence, turn) | self._named(hit.label, turn)
                if _has_most(sentence, about) and not (named and own.isdisjoint(named)):
                    return self.quoting(turn, Note(sentence, hit, is_named=bool(named)))
        return None

    async def notes(self, turn: Turn, product: Product) -> list[Note]:
        """What the passages nearest to the message say of this product, the most particular first."""
        found = await turn.context.lookups.search(f"{product.name} {turn.words}", "")
        own, notes = turn.index.found([product.id]), []
        for hit in found.hits:
            heading = self._named(f"{hit.label}:", turn) if hit.headings or hit.answer else NOTHING
            for sentence in [hit.answer] if hit.answer else statements(hit.text):
                named = self._named(sentence, turn)
                # Under a heading that is no word of any title, its sizes or colours show what is meant.
                by_values = hit is found.hits[0] and _lists_values(sentence, product)
                if not own.isdisjoint(meant := named or heading or (own if by_values else NOTHING)):
                    notes.append((len(meant), Note(sentence, hit, is_named=bool(named))))
                elif _is_of_its_material(sentence, product):
                    notes.append((len(turn.index.everything), Note(sentence, hit, is_named=True)))
        return [note for _, note in sorted(notes, key=lambda each: each[0])]

    async def note_on_it(self, turn: Turn, selection: Selection, *, better_than: float) -> Note | None:
        """The one sentence on this product that is about what they ask, such as its line under Care."""
        about, asked = scan(turn.enquiry.about), turn.enquiry.topics
        if not turn.enquiry.is_named:  # Other goods are then the point: "roomy enough for a jumper".
            asked |= {idea.key for idea in about.ideas} - scan(selection.product.name).offered

        def relevance(note: Note) -> float:
            text = scan(note.text)
            goods = {at for idea in text.ideas if idea.key[0] == GOODS for at in idea.span}
            goods -= {at for idea in text.ideas if idea.key in asked for at in idea.span}
            said = " , ".join(map(text.said, text.stretches(set(range(len(text.keys))) - goods)))
            # A heading covers all that is near its subject, and a question only what it asks.
            by_label = fit(about, Fact(note.hit.label), loosely=not is_question(note.hit.label))
            return fit(about, Fact(said)) or note.is_named * by_label / 2

        notes = [
            each
            for each in await self.notes(turn, selection.product)
            if not (each.is_a_row and _is_a_size_chart(each.hit, turn))
            and any(one in selection.variants for one in select(each.text, selection.product).variants)
        ]
        best = max(notes, key=relevance, default=None)
        return best if best and relevance(best) > better_than else None

    def quoting(self, turn: Turn, note: Note) -> Answer:
        return Answer(self._question.quote(turn.context, turn.words, replace(note.hit, answer=note.text)))

    async def unknown(self, turn: Turn, product: Product, admission: Part) -> Answer:
        """Records the question with the product's name, and offers a person."""
        if terms := await self.of_the_shop(turn):
            return terms
        return Answer(replace(unanswered(turn.context, _in_full(turn, product)), say=[admission]))

    async def perhaps(self, turn: Turn, product: Product, quotation: Part) -> Answer:
        """What may or may not answer it. The owner still sees the question, and a person is a button away."""
        if terms := await self.of_the_shop(turn):
            return terms
        asked = mask(_in_full(turn, product))
        result = unanswered(turn.context, asked)
        facts = turn.context.facts.with_question(asked)
        return Answer(replace(result, say=[quotation], ask=None, choices=[offer_person(asked)], facts=facts))

    def _named(self, words: str, turn: Turn) -> Found:
        """In a label before a colon, any word of a title names its product: "Wool: dry clean only"."""
        label = _LABEL.match(words)
        text = scan(words)
        sure = (
            each.found
            for each in mentions_in(text, turn.index)
            if each.is_sure and (each.is_exact or not _MEASURES.search(text.before(each.span.start)))
        )
        labelled = (each.found for each in mentions_in(scan(label[0] if label else ""), turn.index))
        return NOTHING.union(*labelled) or NOTHING.union(*sure)


def _in_full(turn: Turn, product: Product) -> str:
    return turn.words if turn.enquiry.is_named else f"{product.name} {turn.words}"


def _is_of_its_material(sentence: str, product: Product) -> bool:
    """By a label that is a material and no more: "Cotton: wash at 40"."""
    label = scan(found[0] if (found := _LABEL.match(sentence)) else "")
    kinds = {idea.key for idea in label.ideas if len(idea.span) == len(label.keys)}
    materials = {kind for kind in kinds if "?材质" in thesaurus().ancestors(kind)}
    return any(materials & scan(fact.text).offered for fact in written_of(product))


def _is_a_size_chart(hit: Hit, turn: Turn) -> bool:
    """Its rows are no answer. Size advice reads them."""
    headers = (chart.sizes[0].cells for chart in turn.index.catalogue.charts)
    return any(all(f"{header}:" in hit.text for header in each) for each in headers if each)


def _lists_values(sentence: str, product: Product) -> bool:
    return any(values[1:] for values in select(sentence, product).options.values())


def _has_its_values(hit: Hit, turn: Turn) -> bool:
    """Whether it speaks of any of the variants that they are choosing from."""
    return any(
        select(piece.text, each.product).said for each in turn.enquiry.selections for piece in _pieces(hit)
    )


def _is_about_the_shop(found: Findings) -> bool:
    return found.question is not None and not questions()[found.question].per_product


def _has_the_noun(hit: Hit, words: str) -> bool:
    """A passage about babies does not speak of baby cots, and advice on a machine does not offer one."""
    noun = scan(words)
    keys = {key for key, span, _ in wanted(noun) if span.stop == len(noun.keys)}
    said = (hit.label, *(each.text for each in split_sentences(hit.text)))
    on_selling = [*filter(_OF_SELLING.search, said), *[hit.label] * (not is_question(hit.label))]
    return any(not keys.isdisjoint(scan(each).offered) for each in on_selling)


def _means_the_same(heading: str, words: str) -> bool:
    """As "Gift cards?" does for vouchers."""
    whole = [
        {idea.key for idea in each.ideas if len(idea.span) == len(each.keys)}
        for each in map(scan, (heading, words))
    ]
    return bool(whole[0] & whole[1])


def _pieces(hit: Hit) -> list[Fact]:
    text = f"{hit.label} {hit.text}"
    return [Fact(text[start : start + 500]) for start in range(0, len(text), 450)]


def _has_most(sentence: str, asked: Text) -> bool:
    """Of the very words or phrases, and not only a short one such as "back"."""
    offered = scan(sentence).offered
    shared = {at for key, span, _ in wanted(asked) if key in offered and not is_idea(key) for at in span}
    phrases = (idea.span for idea in asked.ideas if idea.span[1:])
    shared.update(*(span for span in phrases if asked.said(span) in scan(sentence).plain))
    is_telling = sum(len(asked.keys[at].encode()) for at in shared) >= TELLING_BYTES
    return is_telling and 2 * len(shared) >= len(asked.keys) - len(asked.fillers)


def _speaks_of(hit: Hit, words: str, *, strictly: bool = False) -> bool:
    """A product's name alone makes a passage seem to answer."""
    text = f"{hit.label} {hit.text}"
    is_foreign = any(map(str.isalpha, words)) and words.isascii() != hit.text.isascii()
    if not words or any(fit(scan(words), piece, loosely=not strictly) for piece in _pieces(hit)):
        return True
    ideas = goods.ideas(words)
    return not strictly and bool(ideas & goods.ideas(text) or (is_foreign and not ideas))
