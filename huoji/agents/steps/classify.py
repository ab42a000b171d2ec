"""Turns the customer's words into requests."""

import asyncio
from contextlib import suppress
from itertools import takewhile

from huoji import clock
from huoji.agents import prompts, references
from huoji.agents.actions import access
from huoji.agents.models import ModelUnavailable
from huoji.agents.state import Awaited, Request
from huoji.agents.turn import Turn
from huoji.agents.understanding import short_answers
from huoji.agents.understanding.intents.clauses import is_question
from huoji.agents.understanding.intents.labels import (
    ABOUT_AN_ORDER,
    INTENT_OF,
    Intent,
    IntentPrediction,
    Label,
)
from huoji.shop.orders.numbers import order_key
from huoji.text.normalizing import words

SECOND_OPINION_SECONDS = 3
PLAINLY_A_QUESTION = 0.9
_MAY_BE_DETAILS = {Label.FAQ, Label.COMPLAINT, Label.SMALLTALK, Label.OUT_OF_SCOPE}


async def classify(turn: Turn) -> None:
    readings = [reading for text in turn.texts for reading in await turn.kit.classifier.read(text)]
    turn.notes["readings"] = [{"label": r.label, "confidence": round(r.confidence, 2)} for r in readings]
    whole = "\n".join(turn.texts)
    shop = turn.kit.shop
    numbers, proof = tuple(shop.orders.numbers.find(whole)), shop.identity.find_proof(whole)
    if (
        turn.asked
        and _are_details(turn.asked, readings)
        and not await _is_for_another(turn, turn.asked, readings)
    ):
        filed = turn.asked.request
        turn.requests.append(filed.model_copy(update={"text": whole, "orders": filed.orders or numbers}))
        return
    if turn.asked and _is_still_to_come(turn.asked, readings):
        turn.requests.append(turn.asked.request)
        return
    requests = [await _request(turn, reading) for reading in readings]
    for request in requests:
        if request.label in ABOUT_AN_ORDER:
            request.orders = request.orders or numbers
        request.proof = proof
    turn.requests += _without_padding(turn, requests)


def _are_details(asked: Awaited, readings: list[IntentPrediction]) -> bool:
    """An address or a tax number resembles nothing, so all counts that is not plainly something else."""
    label = asked.request.label
    if asked.what != "details" and (asked.what, label) != ("order", Label.COMPLAINT):
        return False
    just_asked = asked.what == "details" and not asked.lapsed
    return not any(
        is_question(reading.text)
        or short_answers.is_no(reading.text)
        or reading.label == Label.WITHDRAW
        or (reading.label == Label.FAQ and reading.confidence >= PLAINLY_A_QUESTION and not just_asked)
        or (reading.sure and reading.label not in {label, *_MAY_BE_DETAILS})
        for reading in readings
    )


async def _is_for_another(turn: Turn, asked: Awaited, readings: list[IntentPrediction]) -> bool:
    """The same request for another order.

    A flat's number or a bank account can look like an order's, so it must be their own, or begin with
    the same letters as the one that was filed.
    """
    shop, filed = turn.kit.shop, {order_key(number) for number in asked.request.orders}
    series = tuple(letters for key in filed if (letters := "".join(takewhile(str.isalpha, key))))
    for reading in readings:
        if asked.what == "details" and reading.sure and reading.label == asked.request.label:
            for key in set(map(order_key, shop.orders.numbers.find(reading.text))) - filed:
                if key.startswith(series) or await shop.identity.order(turn.visitor, key):
                    return True
    return False


def _is_still_to_come(asked: Awaited, readings: list[IntentPrediction]) -> bool:
    """To 好的 or 不记得了 the question is put again, with a way out."""
    needs_it = (
        asked.what in ("order", "proof") and asked.request.label != Label.COMPLAINT and not asked.lapsed
    )
    return needs_it and all(
        reading.sure and reading.label == Label.ACKNOWLEDGE and not references.has_number(reading.text)
        for reading in readings
    )


async def _request(turn: Turn, reading: IntentPrediction) -> Request:
    numbers = tuple(turn.kit.shop.orders.numbers.find(reading.text))
    if not numbers and not turn.in_group and references.has_number(reading.text):
        own = await access.own_orders(turn)
        numbers = tuple(order.order_id for order in references.numbered(reading.text, own))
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
