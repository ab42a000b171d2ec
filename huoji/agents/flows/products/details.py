"""Facts about a product, its link and picture, and whether it is safe."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from huoji.agents.dialogue.commands import AskForPerson
from huoji.agents.dialogue.results import Result
from huoji.agents.flows.products.documents import Documents, Note
from huoji.agents.flows.products.sizes import chart_cells
from huoji.agents.flows.products.turn import Answer, Turn, paragraph, showing
from huoji.agents.responses import products as words
from huoji.agents.responses.parts import Message, Part
from huoji.agents.responses.products import Joined
from huoji.agents.understanding.products.asks import asks_in
from huoji.agents.understanding.products.enquiry import Enquiry
from huoji.agents.understanding.products.facts import (
    Fact,
    answering,
    facts_of,
    fit,
    in_the_same_column,
    resembling,
    written_of,
)
from huoji.agents.understanding.products.mentions import mentions_in
from huoji.agents.understanding.products.text import scan
from huoji.agents.understanding.products.thesaurus import WHO
from huoji.agents.understanding.products.variants import Selection
from huoji.knowledge_base.findings import Hit
from huoji.shop.products.cards import card_of
from huoji.shop.products.model import Product

SHORT_DESCRIPTION, MOST_DESCRIBED, MOST_ON_SAFETY = 320, 2, 3  # the first in bytes
_GOES_WITH = re.compile(
    r"[配装接套]|通用|兼容|用[在于]|\b(?:fits?|works?|go(?:es)?|use|compatible|into|onto|attach)\b"
)
_ABOUT_SAFETY = "过敏 致敏 安全 无毒 禁忌 allergy allergen safe toxic"


class Details:
    def __init__(self, documents: Documents) -> None:
        self._documents = documents

    async def fact(self, turn: Turn) -> Answer:
        """From the catalogue, unless a document says more of this very product or it is a matter of how."""
        enquiry = turn.enquiry
        if together := _going_together(turn):
            return Answer(Result(together))
        found = _found(turn, answering)
        if not found and (cells := chart_cells(turn)):
            return Answer(Result([cells]))
        best = max((fit(scan(enquiry.about), fact) for _, facts in found for fact in facts), default=0)
        product, is_of_how = enquiry.selections[0].product, "how_to" in enquiry.asks
        # One word in common, such as 送人, does not make a question about greeting cards the catalogue's.
        is_partial = found and 2 * best < len(scan(enquiry.about).keys)
        if is_partial and (terms := await self._documents.on_its_terms(turn)):
            return terms
        if len(enquiry.selections) == 1 or not found or (is_partial and len(enquiry.subjects) == 1):
            note = await self._documents.note_on_it(turn, enquiry.selections[0], better_than=best)
            better_than = None if is_of_how or not found else best
            written = await self._documents.about(turn, product, better_than=better_than)
            if note and (not written or _is_better(note, written.result.sources[0], enquiry)):
                return self._documents.quoting(turn, note)
            if written:
                return written
        found = found or _found(turn, partial(in_the_same_column, index=turn.index))
        if not (found or await self._documents.of_the_shop(turn)):
            found = _found(turn, resembling)
        if not found:
            if written := await self._documents.in_passing(turn):
                return written
            if described := _described(turn):
                return await self._documents.perhaps(turn, product, described)
            return await self._documents.unknown(turn, product, _admission(turn))
        if len(enquiry.subjects) == 1 and not all(facts for _, facts in found):  # "Do any of them fold?"
            having = [(each, facts) for each, facts in found if facts]
            return Answer(
                Result([words.quoted(*each) for each in having]), showing([each for each, _ in having])
            )
        said = [
            words.quoted(each, facts)
            if facts
            else Message("products.fact.unknown", product=words.title(each))
            for each, facts in found
        ]
        return Answer(Result(said))

    async def safety(self, turn: Turn) -> Answer:
        """Only the shop's words on this product and this very worry answer it. Anything less is for staff."""
        selections, about = turn.enquiry.selections, turn.enquiry.about
        worry = _worry(about)
        stated = [(each, _on_the_worry(each, worry)) for each in selections]
        if "recommend" in turn.enquiry.asks:  # They look for one that is safe, and not for a word on each.
            stated = [(each, facts) for each, facts in stated if facts] or stated
        if all(facts for _, facts in stated):
            quotes = (words.quoted(each.product, facts) for each, facts in stated)
            return Answer(Result(paragraph(*quotes, Message("products.fact.careful"))))
        selection = next(each for each, facts in stated if not facts)
        product = selection.product
        asked = replace(turn, enquiry=replace(turn.enquiry, about=worry))
        if written := await self._documents.about(asked, product, better_than=0):
            return written
        contents = [fact for fact in facts_of(selection) if fit(scan("成分"), fact) or "含" in fact.text][:2]
        say = paragraph(
            words.quoted(product, contents) if contents else None,
            Message("products.fact.for_staff", product=words.title(product)),
        )
        carried = [each for each in about.split(" , ") if each not in scan(turn.words).plain]
        question = " ".join([f"{product.name}:", turn.words, *carried])
        return Answer(Result(say, then=[AskForPerson(text=question, slots={"reason": "no_answer"})]))

    async def link(self, turn: Turn) -> Answer:
        selection, asks = turn.enquiry.selections[0], turn.enquiry.asks
        title, card = words.title_of(selection), card_of(selection.product, selection.variant)
        kind = "picture" if "picture" in asks else "link"
        if card and (url := (kind == "picture" and card.picture) or card.url):
            return Answer(Result([Message(f"products.{kind}", product=title, url=url)], card=card))
        lacking = Message(f"products.no_{kind}", product=title)
        if written := await self._documents.general(turn, "how_to_order" if kind == "link" else ""):
            say = [*[lacking] * ("buy" not in asks), *written.result.say]
            return Answer(replace(written.result, say=say))
        return await self._documents.unknown(turn, selection.product, lacking)


def _is_better(note: Note, passage: Hit, enquiry: Enquiry) -> bool:
    """Its own line is better than a passage, unless they need all the steps."""
    is_on_the_point = note.hit.id == passage.id or fit(scan(enquiry.about), Fact(note.text), loosely=False)
    return bool(note.is_named and is_on_the_point and (note.is_labelled or "how_to" not in enquiry.asks))


def _found(turn: Turn, find: Callable[[str, Selection], list[Fact]]) -> list[tuple[Product, list[Fact]]]:
    """For each product, or nothing if none has an answer."""
    about, found = turn.enquiry.about, []
    for selection in turn.enquiry.selections:
        facts = find(about, selection)
        # A short description may answer the rest of the question in other words.
        description = [each for each in facts_of(selection) if not each.name]
        is_short = sum(len(each.text.encode()) for each in description) <= SHORT_DESCRIPTION // 2
        if facts and is_short and not all(find(part, selection) for part in about.split(" , ")):
            facts = sorted(dict.fromkeys((*facts, *description)), key=lambda each: each.is_of_title)
        found.append((selection.product, facts))
    return found if any(facts for _, facts in found) else []


def companions(turn: Turn) -> list[Product]:
    """Other goods of the shop's that they ask whether it goes with."""
    enquiry, index = turn.enquiry, turn.index
    if "fact" not in enquiry.asks or not _GOES_WITH.search(enquiry.text.plain):
        return []
    own = index.found(each.product.id for each in enquiry.selections)
    named = (each.found - own for each in mentions_in(scan(enquiry.about), index))
    return index.products(next((each for each in named if len(each) == 1), ()))


def _going_together(turn: Turn) -> list[Part]:
    """What each of the two says that it fits, if the one that is asked about says so."""
    if not (others := companions(turn)) or len(turn.enquiry.selections) != 1:
        return []
    stated = [
        (each, [fact for fact in written_of(each) if fit(scan("兼容"), fact, loosely=False)])
        for each in (turn.enquiry.selections[0].product, *others)
    ]
    return [words.quoted(each, facts) for each, facts in stated if facts] if stated[0][1] else []


def _admission(turn: Turn) -> Part:
    title = words.Series([words.title(each.product) for each in turn.enquiry.selections])
    if unsold := turn.enquiry.unsold:
        return Message("products.fact.nor_sold", product=title, words=unsold.words)
    return Message("products.fact.unknown", product=title)


def _described(turn: Turn) -> Part | None:
    """A short description may answer in other words, which the buyer can judge."""
    described = [
        (each.product, [fact for fact in facts_of(each) if fact.name not in each.product.options])
        for each in turn.enquiry.selections
    ]
    lengths = [sum(len(fact.text.encode()) for fact in facts) for _, facts in described]
    is_short = len(described) <= MOST_DESCRIBED and all(0 < each <= SHORT_DESCRIPTION for each in lengths)
    if turn.enquiry.unsold or not is_short:
        return None
    return Joined([*(words.quoted(*each) for each in described), Message("products.fact.no_more")])


def _on_the_worry(selection: Selection, worry: str) -> list[Fact]:
    """Being dishwasher safe says nothing of being safe."""
    facts = [fact for fact in facts_of(selection) if fit(scan(worry), fact, loosely=False)]
    if worry == _ABOUT_SAFETY:
        facts = [fact for fact in facts if "safety" in asks_in(scan(f"{fact.name} {fact.text}"))]
    title = Fact(selection.product.name, is_of_title=True)
    return facts[:MOST_ON_SAFETY] or [title] * bool(fit(scan(worry), title, loosely=False))


def _worry(about: str) -> str:
    """The allergen or the condition, without who has it: "for kids" does not answer "a child with asthma"."""
    text = scan(about)
    who = {at for term in text.ideas if term.key in WHO for at in term.span}
    acts = {
        at
        for at, key in enumerate(text.keys)
        if key in ("吃", "喝", "用", "人", "eat", "dog", "cat", "pet", "free")
    }
    phrases = {at for term in text.ideas for at in term.span}
    rest = set(range(len(text.keys))) - who - acts - (text.fillers - phrases)
    return " , ".join(map(text.said, text.stretches(rest or who))) or _ABOUT_SAFETY
