"""Finds the separate requests in one message.

Grammar says where a message may be cut; the classifier says whether both sides ask for something.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from itertools import pairwise

from huoji.agents.understanding.clauses import Clause, Joint, clauses_of, is_question, leans_back
from huoji.agents.understanding.intents.features import ORDER_NUMBER, plain, without_contact
from huoji.agents.understanding.intents.labels import Intent, IntentPrediction, Label

MAX_REQUESTS = 3
MAX_CLAUSES = 8  # More is a story, which is read as a whole.
_GENERAL = {Label.FAQ, Label.OUT_OF_SCOPE}
_GOING_ON = {Label.FAQ, Label.ORDER_STATUS, Label.HURRY}
_PAPERWORK = {Label.INVOICE, Label.CHANGE_ADDRESS}


async def separate_requests(
    text: str, classify: Callable[[str], Awaitable[IntentPrediction]]
) -> list[IntentPrediction]:
    """A reading for each request, or none at all if the message does not hold several."""
    clauses = clauses_of(text)
    if not 1 < len(clauses) <= MAX_CLAUSES:
        return []
    readings = await asyncio.gather(*(classify(text[clause.start : clause.end]) for clause in clauses))
    cuts = _cuts(clauses, readings)[: MAX_REQUESTS - 1]
    if not cuts:
        return []
    spans = pairwise([0, *cuts, len(clauses)])
    parts = [text[clauses[first].start : clauses[after - 1].end] for first, after in spans]
    return await asyncio.gather(*map(classify, parts))


def _cuts(clauses: Sequence[Clause], readings: Sequence[IntentPrediction]) -> list[int]:
    """The clauses that open a further request. A reason or a greeting stays with its neighbour."""
    requests = [position for position, reading in enumerate(readings) if _is_request(reading)]
    cuts = []
    for first, second in pairwise(requests):
        cut = max(range(first + 1, second + 1), key=lambda position: clauses[position].joint)
        if _are_separate(readings[first], readings[second], clauses[cut].joint):
            cuts.append(cut)
    return cuts


def _is_request(reading: IntentPrediction) -> bool:
    if not without_contact(reading.text):
        return False
    if reading.label in _GENERAL:
        return reading.sure or is_question(reading.text)
    if reading.label is Label.SMALLTALK:
        return is_question(reading.text)  # or it would drown the real question beside it
    if reading.label in (Label.BACK_TO_BOT, Label.WITHDRAW):
        return reading.sure
    if not any(map(str.isalpha, plain(reading.text))):
        return False  # An order number only says what its neighbour is about.
    return (reading.sure or is_question(reading.text)) and reading.intent not in (
        Intent.CHITCHAT,
        Intent.COMPLAINT,
    )


def _are_separate(first: IntentPrediction, second: IntentPrediction, joint: Joint) -> bool:
    labels = {first.label, second.label}
    if not labels & _GENERAL and all(ORDER_NUMBER in plain(one.text) for one in (first, second)):
        return True
    if Label.BACK_TO_BOT in labels:  # "no need for a person, just tell me..."
        return len(labels) == 2 and Label.TRANSFER_HUMAN not in labels
    if Label.WITHDRAW in labels:  # "I do want it, where is it?"
        return first.label is Label.WITHDRAW and second.sure and second.label in _GOING_ON
    if joint is Joint.ALSO:
        return len(labels) == 2 or labels <= _GENERAL
    if labels & _GENERAL:
        if leans_back(second.text):
            return False
        general = [one for one in (first, second) if one.label in _GENERAL]
        if joint is Joint.AND:
            return second in general or is_question(first.text)
        return len(labels) == 2 and all(one.sure and is_question(one.text) for one in general)
    # Of two remarks on one order, the first is usually the reason for the second: "it is late, cancel it".
    is_background = first.label is Label.ORDER_STATUS and not is_question(first.text)
    return len(labels) == 2 and bool(labels & _PAPERWORK) and Label.REFUND not in labels and not is_background
