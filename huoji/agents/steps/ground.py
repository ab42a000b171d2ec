"""Decides whether the model's words go out. Whatever it leaves in `turn.requests` is answered directly."""

import re

from huoji.agents.actions import answers
from huoji.agents.prompts import NO_ANSWER
from huoji.agents.responses.grounding.claims import promises_terms, unfounded_claim
from huoji.agents.responses.grounding.facts import unfounded_fact
from huoji.agents.steps.agent import passages_of
from huoji.agents.tools import CODE_SPEAKS
from huoji.agents.turn import Attempt, Turn
from huoji.agents.understanding.intents.labels import INTENT_OF, Intent, Label
from huoji.knowledge_base.findings import Hit
from huoji.text.language import detect_language
from huoji.text.normalizing import content_words

MAX_PROSE = 3000
DRAWS_ON = 0.5
"""The share of a reply's words that a text must hold to count as where the reply came from."""
REWORDS, ENOUGH_WORDS = 0.2, 12
"""Even a free rewording of that many words keeps this share."""
_FIGURE = re.compile(r"\d+(?![.)]? [A-Z]|\d)")  # and not the number of a list's item


async def ground(turn: Turn) -> None:
    if (attempt := turn.attempt) is None:
        return
    fork, prose = attempt.fork, attempt.prose
    tools_spoke = len(fork.paragraphs) > len(turn.paragraphs)
    fault = "a tool has the word" if CODE_SPEAKS in fork.done else _fault(attempt)
    if fault is None:
        fork.paragraphs = turn.paragraphs  # the prose stands in for what the look-ups said
        turn.adopt(fork)
        turn.say_text(prose, markdown=True)
        if sources := _sources(turn, prose):
            answers.credit(turn, turn.requests[-1].text, sources)
        turn.requests = []
        return
    turn.notes["refused"] = {"why": fault, "prose": prose[:MAX_PROSE]}
    if tools_spoke:
        turn.adopt(fork)
        turn.requests = [
            r for r in turn.requests if r.label == Label.FAQ and r.sure and _answerable(turn, r.text)
        ]
    elif NO_ANSWER in prose:
        for request in turn.requests:
            answers.admit_ignorance(turn, request, turn.findings[request.text].near)
        turn.requests = []


def _fault(attempt: Attempt) -> str | None:
    turn, prose = attempt.fork, attempt.prose
    if not prose or NO_ANSWER in prose:
        return "no answer"
    if len(prose) > MAX_PROSE:
        return "too long"
    if turn.kit.persona.blocks(prose):
        return "a blocked word"
    passages = (" ".join((*hit.headings, hit.text)) for hit in passages_of(turn))
    evidence = "\n".join((*passages, attempt.tool_results))
    if fact := unfounded_fact(prose, evidence):
        return f"not in the evidence: {fact}"
    if claim := unfounded_claim(prose, evidence, [order.status for order in turn.shown]):
        return f"only code may say: {claim}"
    return None if _is_supported(attempt, f"{evidence}\n{attempt.recalled}") else "nothing supports it"


def _is_supported(attempt: Attempt, known: str) -> bool:
    turn, prose = attempt.fork, attempt.prose
    if turn.shown or "own tool" in turn.done:
        return True
    if all(INTENT_OF[request.label] == Intent.CHITCHAT for request in turn.requests):
        return not promises_terms(prose)
    if not (best := [found.hits[0] for found in turn.findings.values() if found.answerable]):
        return _overlap(prose, known) >= DRAWS_ON
    if len(content_words(prose)) < ENOUGH_WORDS:
        return True  # one short sentence has too few words to judge by
    language = detect_language(prose, None)
    if language != turn.language:
        return False
    if language in {detect_language(hit.text, None) for hit in best}:
        return _overlap(prose, known) >= REWORDS
    # A translation shares no words with a rule, but it keeps some of its figures.
    return len(_FIGURE.findall(best[0].text)) < 2 or bool(
        set(_FIGURE.findall(prose)) & set(_FIGURE.findall(known))
    )


def _answerable(turn: Turn, question: str) -> bool:
    return question in turn.findings and turn.findings[question].answerable


def _sources(turn: Turn, prose: str) -> list[Hit]:
    """The passage that the prose follows most closely; across languages, the best that search found."""
    best = [found.hits[0] for found in turn.findings.values() if found.answerable]
    followed = [hit for hit in passages_of(turn) if _overlap(prose, hit.text) >= DRAWS_ON]
    if followed and not any(hit in followed for hit in best):
        return followed[:1]
    return best


def _overlap(prose: str, text: str) -> float:
    said = content_words(prose)
    return len(said & content_words(text)) / len(said) if said else 0
