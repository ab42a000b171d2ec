"""Answers in code: what needs no model, and everything when there is none."""

from collections.abc import Awaitable, Callable

from huoji.agents.actions import afterwards, answers, complaints, orders, refunds, tickets
from huoji.agents.state import Request
from huoji.agents.steps.retrieve import is_likely_action
from huoji.agents.turn import Turn
from huoji.agents.understanding.intents.clauses import is_question
from huoji.agents.understanding.intents.labels import INTENT_OF, Intent, Label

ACTIONS: dict[Label, Callable[[Turn, Request], Awaitable[None]]] = {
    Label.ORDER_STATUS: orders.order_query,
    Label.REFUND: refunds.refund_check,
    Label.REFUND_STATUS: refunds.refund_status,
    Label.REQUEST_STATUS: afterwards.request_status,
    Label.WITHDRAW: afterwards.withdraw,
    Label.TRANSFER_HUMAN: tickets.transfer_human,
    Label.BACK_TO_BOT: tickets.back_to_bot,
    Label.COMPLAINT: complaints.complain,
    **dict.fromkeys(tickets.EVERYDAY_REQUESTS, tickets.file_request),
}


async def direct(turn: Turn) -> None:
    """Leaves in `turn.requests` those that a model would answer better."""
    requests, turn.requests = turn.requests, []
    turn.intent = turn.intent or (INTENT_OF[requests[0].label] if requests else None)
    for request in requests:
        if not turn.model_tried and turn.can_ask_model and await _is_for_the_model(turn, request):
            turn.requests.append(request)
        else:
            await _deal_with(turn, request)


async def _is_for_the_model(turn: Turn, request: Request) -> bool:
    identity = turn.kit.shop.identity
    for number in request.orders:
        if turn.in_group or not await identity.order(turn.visitor, number):
            return False  # a model has nothing to add to a request for proof
    if request.label == Label.OUT_OF_SCOPE and turn.kit.own_tools:
        return True
    if request.label in (Label.FAQ, Label.SMALLTALK):
        return True
    return not request.sure and not is_likely_action(request)


async def _deal_with(turn: Turn, request: Request) -> None:
    persona, label = turn.kit.persona, request.label
    if label in ACTIONS and (request.sure or request.orders or is_likely_action(request)):
        await _quote_rules_first(turn, request)
        await ACTIONS[label](turn, request)
    elif INTENT_OF[label] == Intent.CHITCHAT and not request.orders:
        turn.say(
            "chat.acknowledge" if label in ACTIONS else f"chat.{label}", shop=persona.shop, name=persona.name
        )
    else:
        await _answer_from_documents(turn, request)


async def _quote_rules_first(turn: Turn, request: Request) -> None:
    """With no order in sight, 能退吗 may be a question about the rules as much as a request."""
    in_sight = request.orders or turn.state.focus or turn.visitor.is_linked
    if request.label == Label.REFUND and not in_sight and is_question(request.text):
        found = await answers.search(turn, request.text)
        if found.answerable:
            answers.quote(turn, request.text, found.hits[0])


async def _answer_from_documents(turn: Turn, request: Request) -> None:
    found = await answers.search(turn, request.text)
    if request.orders:
        await orders.order_query(turn, request.model_copy(update={"label": Label.ORDER_STATUS}))
    if found.answerable:
        answers.quote(turn, request.text, found.hits[0])
    elif not request.orders:
        if request.label in ACTIONS:  # too unsure to trouble staff with, so the customer decides
            turn.offer_request(request.model_copy(update={"sure": True}))
        answers.admit_ignorance(turn, request, found.near)
