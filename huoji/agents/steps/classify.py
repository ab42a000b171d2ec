"""Turns the customer's words into requests."""

import asyncio
from contextlib import suppress

from huoji import clock
from huoji.agents import prompts, short_answers
from huoji.agents.actions.tickets import EVERYDAY_REQUESTS
from huoji.agents.intent.clauses import is_question
from huoji.agents.intent.labels import INTENT_OF, Intent, Label, Reading
from huoji.agents.models import ModelUnavailable
from huoji.agents.state import Request
from huoji.agents.turn import Turn
from huoji.knowledge_base.text import words

ABOUT_AN_ORDER = {Label.ORDER_STATUS, Label.REFUND, Label.REFUND_STATUS, Label.COMPLAINT, *EVERYDAY_REQUESTS}
SECOND_OPINION_SECONDS = 3
_NEVER_DETAILS = {
    *(Label.ORDER_STATUS, Label.REFUND, Label.REFUND_STATUS, Label.TRANSFER_HUMAN, Label.BACK_TO_BOT),
    *(Label.GREETING, Label.THANKS, Label.GOODBYE, Label.ACKNOWLEDGE, Label.ABOUT_BOT, *EVERYDAY_REQUESTS),
}


async def classify(turn: Turn) -> None:
    readings = [reading for text in turn.texts for reading in await turn.kit.classifier.read(text)]
    turn.notes["readings"] = [{"label": r.label, "confidence": round(r.confidence, 2)} for r in readings]
    whole = "\n".join(turn.texts)
    shop = turn.kit.shop
    numbers, proof = tuple(shop.orders.numbers.find(whole)), shop.identity.find_proof(whole)
    if turn.asked and turn.asked.what == "details" and _are_details(turn.asked.request, readings):
        turn.requests.append(turn.asked.request.model_copy(update={"text": whole}))
        return
    requests = [await _request(turn, reading) for reading in readings]
    for request in requests:
        if request.label in ABOUT_AN_ORDER:
            request.orders = request.orders or numbers
        request.proof = proof
    turn.requests += _without_padding(turn, requests)


def _are_details(filed: Request, readings: list[Reading]) -> bool:
    """An address or a tax number resembles nothing, so all counts that is not plainly something else."""
    return not any(
        is_question(reading.text)
        or short_answers.is_no(reading.text)
        or (reading.sure and reading.label in _NEVER_DETAILS and reading.label != filed.label)
        for reading in readings
    )


async def _request(turn: Turn, reading: Reading) -> Request:
    numbers = tuple(turn.kit.shop.orders.numbers.find(reading.text))
    request = Request(
        label=reading.label,
        text=reading.text,
        orders=numbers,
        confidence=reading.confidence,
        sure=reading.sure,
    )
    if numbers and (_is_bare_number(turn, request) or request.label == Label.ORDER_STATUS):
        request.label, request.sure = Label.ORDER_STATUS, True
    elif not request.sure and (label := await _second_opinion(turn, reading.text)):
        request.label, request.sure = label, True
    return request


def _is_bare_number(turn: Turn, request: Request) -> bool:
    rest = words(turn.kit.shop.orders.numbers.without(request.text))
    return bool(request.orders) and all(word.isdigit() for word in rest)


async def _second_opinion(turn: Turn, text: str) -> Label | None:
    """Only a cheaper model is asked. The main one decides as the agent, which costs no extra call."""
    if turn.kit.models and turn.kit.has_small_model and turn.can_ask_model:
        with suppress(ModelUnavailable, TimeoutError, ValueError):
            async with asyncio.timeout(min(SECOND_OPINION_SECONDS, clock.seconds_until(turn.model_deadline))):
                answer = await turn.kit.models.complete(prompts.SECOND_OPINION, text, small=True)
            return Label(answer.strip(" \n.`\"'").lower())
    return None


def _without_padding(turn: Turn, requests: list[Request]) -> list[Request]:
    """Beside a real request, 在吗 needs no answer of its own, and a lone order number is only its subject."""
    real = [r for r in requests if INTENT_OF[r.label] != Intent.CHITCHAT or r.label == Label.BACK_TO_BOT]
    if len(real) > 1:
        real.sort(key=lambda request: request.label == Label.BACK_TO_BOT)  # the answer first
    if any(r.label in ABOUT_AN_ORDER and not _is_bare_number(turn, r) for r in real):
        real = [r for r in real if not _is_bare_number(turn, r)]
    return real or requests[-1:]
