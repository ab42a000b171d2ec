"""Decides whether a model's words may go out, and which passages they rest on."""

import re
from collections.abc import Sequence
from dataclasses import replace

from huoji.agents.dependencies import Persona
from huoji.agents.prompts import LANGUAGE_NAMES
from huoji.agents.responses.grounding import Passage, Verdict, check_reply
from huoji.agents.understanding.intents.labels import Intent
from huoji.agents.understanding.model.documents import Documents, distinct, heading
from huoji.agents.understanding.model.products import ProductFacts
from huoji.agents.understanding.model.turn import ModelTurn, Reply
from huoji.knowledge_base.findings import Hit
from huoji.live import Live
from huoji.text.language import detect_language

LONGEST_REPLY = 3000
FOUND_FOR_THE_MESSAGE, FOUND_FOR_A_SENTENCE, MOST_SENTENCES = 8, 3, 4
_SENTENCE = re.compile(r"[^。！？!?\n]{8,}?(?:[。！？!?\n]|\. |$)")


class Refused(Exception):
    """Its text is the reason, worded for the model."""


class Reviewer:
    def __init__(self, persona: Live[Persona], documents: Documents, products: ProductFacts) -> None:
        self._persona = persona
        self._documents = documents
        self._products = products

    async def review(self, written: str, turn: ModelTurn) -> Reply:
        """Raises `Refused`."""
        text, cited = turn.passages.take_citations(written)
        self._check_form(text, turn)
        named = await self._products.named_in(turn.context, text, *turn.evidence.tool_results)
        turn.evidence = replace(turn.evidence, products=[*dict.fromkeys([*turn.evidence.products, *named])])
        # Whatever else search found is there too: a figure may belong to one of those.
        hits = distinct([*cited, *turn.found[:FOUND_FOR_THE_MESSAGE]])
        verdict = _check(text, hits, turn)
        if verdict.fault and verdict.fault.kind not in ("human", "action", "status"):
            for query in dict.fromkeys([text, *_SENTENCE.findall(text)[:MOST_SENTENCES]]):
                hits = distinct([*hits, *await self._documents.search(query, FOUND_FOR_A_SENTENCE)])
            verdict = _check(text, hits, turn)
        if verdict.fault:
            raise Refused(verdict.fault.reason)
        drawn_on = [hit for hit in hits if hit.id in verdict.sources]
        return Reply(text, cited or drawn_on or await _translated_source(text, turn))

    def _check_form(self, text: str, turn: ModelTurn) -> None:
        language = turn.context.language
        if not re.search(r"\w", text):
            raise Refused("It says nothing.")
        if len(text) > LONGEST_REPLY:
            raise Refused("It is too long.")
        if self._persona.current.blocks(text):
            raise Refused("It has a word that the shop does not allow.")
        if detect_language(text, language) != language:
            raise Refused(f"It is not in {LANGUAGE_NAMES[language]}.")


def _check(text: str, hits: Sequence[Hit], turn: ModelTurn) -> Verdict:
    passages = [Passage(hit.id, hit.text, heading(hit)) for hit in hits]
    return check_reply(text, replace(turn.evidence, passages=passages))


async def _translated_source(text: str, turn: ModelTurn) -> list[Hit]:
    """A translation shares no words with its passage, so search's answer stands for it."""
    found = await turn.context.search(turn.message.text)
    asked = any(each.intent == Intent.FAQ for each in turn.message.predictions)
    if not (asked and found.answerable) or text.endswith(("?", "？")):
        return []
    return [hit for hit in found.hits[:1] if detect_language(hit.text, None) != turn.context.language]
