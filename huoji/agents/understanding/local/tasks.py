"""Readings of a message that asks for something to be done. Each gives nothing if it does not apply."""

from collections.abc import Sequence

from huoji.agents.dialogue.commands import (
    AskForPerson,
    AskQuestion,
    Cancel,
    CannotAnswer,
    Clarify,
    Command,
    GiveProof,
    SetSlots,
    Slots,
    StartFlow,
    Suggest,
)
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow, Flows
from huoji.agents.understanding import cues, order_references, short_answers
from huoji.agents.understanding.clauses import clauses_of, is_question
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.agents.understanding.local.request import FEW_WORDS, LIKELY, Request, flows_named
from huoji.agents.understanding.local.weighing import ABOUT_THE_PARCEL, SURE
from huoji.agents.understanding.numbers import visible_orders
from huoji.agents.understanding.open_flow import answer_to_open_flow, details_slot
from huoji.agents.understanding.rules import MAX_ORDERS, returned_parcel
from huoji.shop.orders.view import OrderView
from huoji.text.normalizing import words

BEYOND_DOUBT = 0.7
ASKED_BEFORE_BUYING = ("dispatch_time", "delivery_time", "courier")
"""Standard questions that those who have no order ask in the same words."""
_PROPOSING = {"refund": "money_back", "exchange": "swaps"}
"""The flows that only propose, and the cue of asking for each."""


async def person(request: Request) -> list[Command]:
    if not request.is_surely(Label.TRANSFER_HUMAN):
        return []
    return [*request.numbers.for_later, AskForPerson(text=request.text, slots=request.numbers.slots)]


async def reference(request: Request) -> list[Command]:
    """A ticket's or a refund's reference asks how it stands."""
    if not (references := request.entities.references) or request.prediction.label == Label.WITHDRAW:
        return []
    return [StartFlow(flow="request_status", text=request.text, slots={"references": [*references]})]


async def parcel_sent_back(request: Request) -> list[Command]:
    if is_question(request.text) or request.prediction.label == Label.INVOICE:  # a tax number
        return []
    if sent := await returned_parcel(request.entities, request.context):
        return [sent]
    tracking = [number for number in request.entities.tracking if not await _is_own_order(number, request)]
    if not (tracking and request.is_surely(Label.RETURN_SENT)):
        return []
    orders = [number for number in request.entities.orders if number != tracking[-1]]
    start = StartFlow(
        flow="return_sent", text=request.text, slots={"tracking": tracking[-1], "orders": [*orders]}
    )
    return [*request.numbers.commands, start]


async def _is_own_order(number: str, request: Request) -> bool:
    return bool(order_references.numbered([number], await visible_orders(request.context)))


async def without_a_number(request: Request) -> list[Command]:
    """Someone who opens with "I've lost my order number" wants the order."""
    text, contact = request.text, request.entities.contact
    if not request.is_surely(Label.DONT_HAVE) or request.context.facts.order:
        return []
    if not (contact or cues.has("order_number", text)):
        return []
    proof = [GiveProof(value=contact)] if contact else []
    return [*proof, StartFlow(flow="order_status", text=text), CannotAnswer(text=text)]


async def taking_back(request: Request) -> list[Command]:
    if not (request.is_surely(Label.WITHDRAW) or await _turns_the_proposal_down(request)):
        return []
    text = request.text
    flows = (
        ["refund"] if cues.has("denial", text) else [flow.name for flow in flows_named(text, request.flows)]
    )
    own, dialogue = await visible_orders(request.context), request.context.dialogue
    has_refund = dialogue.frame_of("refund") or _has_open_refund(own)
    is_for_another = dialogue.top and not request.flows[dialogue.top.flow].read_only
    if flows == ["refund"] and not has_refund and dialogue.top and is_for_another:
        return [SetSlots(flow=dialogue.top.flow, text=text)]  # "size 44, I don't want a refund"
    named = order_references.mentioned(text, own)
    orders = request.numbers.orders or tuple(order.order_id for order in named)
    return [*request.numbers.for_later, Cancel(text=text, flows=tuple(flows), orders=orders)]


async def _turns_the_proposal_down(request: Request) -> bool:
    """A no with its reason, and not one that goes on to say what is wanted in its place."""
    text, asked = request.text, request.context.dialogue.question
    if not (asked and asked.proposal and short_answers.opens_with_no(text)) or is_question(text):
        return False
    is_a_request = request.flow and request.prediction.sure
    corrects = cues.asks_money_back(text) or any(cues.has(cue, text) for cue in ("swaps", "only", "variant"))
    is_long = len(words(text)) > FEW_WORDS
    return is_long and not (is_a_request or corrects or request.numbers or await request.orders_named())


def _has_open_refund(orders: Sequence[OrderView]) -> bool:
    return any(refund.is_open for order in orders for refund in order.refunds)


async def answer(request: Request) -> list[Command]:
    return await answer_to_open_flow(request.prediction, request.entities, request.context, request.flows)


async def general_question(request: Request) -> list[Command]:
    """It has a request's words, but asks what the shop does. It gets the rule, with the action on offer."""
    flow, text = request.flow, request.text
    if flow and await _is_rather_a_standard_question(request):
        look_up = Suggest(option=request.start(request.flows["order_status"]))
        return [AskQuestion(text=text), *([look_up] if request.prediction.label in ABOUT_THE_PARCEL else [])]
    if not (flow and flow.has_policy and await _is_general(flow, request)):
        return []
    may_be_a_wish = (
        request.prediction.sure and cues.has("possibility", text) and not cues.has("supposes", text)
    )
    if may_be_a_wish and not (await request.context.search(text)).answerable:
        return [Clarify(options=(request.start(flow),))]
    return [AskQuestion(text=text), Suggest(option=request.start(flow))]


async def _is_rather_a_standard_question(request: Request) -> bool:
    """With no order in sight, 什么时候发货 asks what the shop does, however much it resembles a look-up."""
    flow, text, context = request.flow, request.text, request.context
    if not (flow and (flow.read_only or flow.name == "hurry")):
        return False
    if request.numbers.orders or context.facts.topic or cues.is_about_own_order(text):
        return False
    found, own = await context.search(text), await visible_orders(context)
    if found.question in ASKED_BEFORE_BUYING and (found.answerable or context.facts.shopping.asks):
        return not any(order.status in ("pending", "shipped") for order in own)
    is_known = found.answerable and found.question is not None
    return is_known and flow.read_only and request.prediction.confidence < BEYOND_DOUBT and not own


async def own_parcel(request: Request) -> list[Command]:
    """From someone who is waiting for the goods that they name, it asks about that order."""
    if request.prediction.intent != Intent.FAQ or cues.has("supposes", request.text):
        return []
    named = order_references.clearly_named(request.text, await visible_orders(request.context))
    if not any(order.status in ("pending", "shipped") for order in named) or cues.has(
        "shopping", request.text
    ):
        return []
    is_asked = (await request.context.search(request.text)).question in (
        *ASKED_BEFORE_BUYING,
        "split_shipment",
    )
    return await start(request.flows["order_status"], request) if is_asked else []


async def _is_general(flow: Flow, request: Request) -> bool:
    text, supposes = request.text, cues.has("supposes", request.text)
    if request.numbers.orders or not (is_question(text) or supposes):
        return False
    if cues.is_about_own_order(text) or await details_slot(flow, text, request.context):
        return False
    if request.prediction.sure and supposes:
        return is_question(text) or not (request.context.facts.topic or cues.has("bids", text))
    if request.prediction.sure and (request.context.facts.topic or await request.names_own_goods()):
        return False
    # For their own order a proposal's terms are the best answer, and they commit the customer to nothing.
    return not (flow.name in _PROPOSING and await request.means_own_order())


async def task(request: Request) -> list[Command]:
    """On an unsure reading only a look-up runs. Anything else is asked about first."""
    if (flow := request.flow) is None:
        return []
    prediction, numbers = request.prediction, request.numbers
    top, topic = request.context.dialogue.top, request.context.facts.topic
    if prediction.sure or (flow.read_only and (numbers.orders or topic == flow.name)):
        return await start(flow, request)
    if flow.name not in _PROPOSING and await details_slot(flow, request.text, request.context):
        return await start(flow, request)  # a whole address leaves no doubt
    if top and top.flow == flow.name and top.proposal:
        return [SetSlots(flow=flow.name, text=request.text)]
    is_theirs = bool(numbers.orders) or await request.names_own_goods() or _points_at_focus(request)
    if (
        is_theirs
        and flow.name in _PROPOSING
        and cues.has(_PROPOSING[flow.name], cues.without("denial", request.text))
    ):
        return await start(flow, request)
    of_the_parcel = sum(prediction.probabilities[label] for label in ABOUT_THE_PARCEL)
    is_own = is_theirs or cues.is_about_own_order(request.text) or of_the_parcel >= SURE
    if not is_own and (await request.context.search(request.text)).answerable:
        on_offer = [Suggest(option=request.start(flow))] if flow.slots and not flow.read_only else []
        return [AskQuestion(text=request.text), *on_offer]
    if flow.read_only and prediction.confidence >= LIKELY:
        return await start(flow, request)
    if of_the_parcel >= LIKELY and flow.intent == Intent.ORDER_QUERY:
        return await start(request.flows["order_status"], request)  # whichever it is, this is the first step
    is_a_guess = prediction.confidence < LIKELY and await request.is_of_awaited_goods()
    if is_a_guess or await request.has_unpaid_order_in_focus():
        return await start(request.flows["order_status"], request)
    options = request.options()
    return [*numbers.for_later, Clarify(options=options)] if options else []


def _points_at_focus(request: Request) -> bool:
    facts = request.context.facts
    return facts.order in facts.orders and order_references.points_back(request.text)


async def start(flow: Flow, request: Request) -> list[Command]:
    """One look-up for each order that is named; any other flow asks which is meant."""
    orders = [[*request.numbers.orders]]
    if flow.read_only and request.numbers.orders:
        orders = [[number] for number in request.numbers.orders[:MAX_ORDERS]]
    elif not request.numbers.orders and request.context.dialogue.frame_of(flow.name):
        named = await request.orders_named()  # it may be for other goods this time
        orders = [[named[0].order_id]] if len(named) == 1 else orders
    faulty: Slots = {"faulty": True} if request.prediction.label == Label.FAULTY else {}
    starts = (
        StartFlow(flow=flow.name, text=request.text, slots=faulty | ({"orders": [*each]} if each else {}))
        for each in orders
    )
    return [*request.numbers.commands, *starts, *await _question_beside(flow, request)]


async def refund_denied(
    text: str, commands: Sequence[Command], context: Context, flows: Flows
) -> list[Command]:
    """Whatever else 不退了，换M码 asks for, it stops the refund that is proposed or was just confirmed."""
    if not cues.has("denial", text) or cues.asks_money_back(text):
        return []
    started = [flows[each.flow] for each in commands if isinstance(each, StartFlow)]
    if not started or any(flow.intent == Intent.REFUND for flow in started):
        return []
    # Another remedy takes the place of a proposal by itself, and inherits its items.
    is_left_open = context.dialogue.frame_of("refund") and not any(flow.is_remedy for flow in started)
    is_made = any(flow.slots for flow in started) and _has_open_refund(await visible_orders(context))
    return [Cancel(text=text, flows=("refund",))] if is_left_open or is_made else []


async def _question_beside(flow: Flow, request: Request) -> list[Command]:
    """ "It stopped heating, is it under warranty?" is a report, and also a question that has an answer."""
    clauses = [request.text[each.start : each.end] for each in clauses_of(request.text)]
    if flow.intent != Intent.COMPLAINT or len(clauses) < 2 or not is_question(last := clauses[-1]):
        return []
    found = await request.context.search(last)
    is_known = found.answerable and found.question is not None and not cues.asks_money_back(last)
    return [AskQuestion(text=last, slots={"aside": True})] if is_known else []
