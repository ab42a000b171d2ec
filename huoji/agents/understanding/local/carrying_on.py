"""Readings of a message that means little alone, and carries on from what was said before."""

from huoji.agents.dialogue.commands import AskForPerson, Clarify, Command, SetSlots, SmallTalk, StartFlow
from huoji.agents.understanding import cues, goods
from huoji.agents.understanding.clauses import is_question
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.agents.understanding.local.request import LIKELY, Request
from huoji.agents.understanding.numbers import visible_orders
from huoji.shop.orders.view import OrderView
from huoji.shop.tickets.model import Ticket

_LEANING = (Label.REMARK, Label.FOLLOW_UP)
_ONLY_STAFF_CAN = (Label.CHANGE_ORDER, Label.HURRY, Label.PRICE_PROTECTION)


async def offer_taken_up(request: Request) -> list[Command]:
    """Asked "would you like to exchange it?", people answer with the details rather than with a yes."""
    asked, label = request.context.dialogue.question, request.prediction.label
    options = [each for each in (asked.options if asked else ()) if request.flows[each.flow].slots]
    if not (asked and options):
        return []
    named = next((each for each in options if request.flow and each.flow == request.flow.name), None)
    gives_the_order = request.numbers.orders and not is_question(request.text)
    is_another = request.flow and request.prediction.sure and label != Label.ORDER_STATUS
    if asked.kind == "offer":  # to have staff look into it, which takes more than a remark
        return [options[0]] if named or label == Label.FOLLOW_UP else []
    is_pressing = asked.kind == "suggestion" and label == Label.FOLLOW_UP
    carries_on = (_leans_back(request) and not is_pressing) or (gives_the_order and not is_another)
    if not (carries_on or (named and (asked.kind == "clarify" or not is_question(request.text)))):
        return []
    option = named or options[0]
    if asked.kind == "suggestion" and not named and _needs_asking(option, request):
        return [*request.numbers.for_later, Clarify(options=(_continued(option, request),))]
    slots = request.numbers.slots
    return [*request.numbers.commands, option, SetSlots(flow=option.flow, text=request.text, slots=slots)]


def _needs_asking(option: StartFlow, request: Request) -> bool:
    """A suggestion followed a general question, which asked for nothing."""
    is_refund = request.flows[option.flow].intent == Intent.REFUND
    return not request.numbers.orders or (is_refund and cues.has("supposes", option.text))


def _continued(option: StartFlow, request: Request) -> StartFlow:
    slots = option.slots | request.numbers.slots
    return option.model_copy(update={"text": f"{option.text}\n{request.text}", "slots": slots})


async def for_the_person(request: Request) -> list[Command]:
    """Straight after asking for a person, people say what it is about."""
    facts, label = request.context.facts, request.prediction.label
    if not (facts.handed_off and facts.last_flow == AskForPerson().flow) or is_question(request.text):
        return []
    is_for_staff = label in _ONLY_STAFF_CAN and not (facts.order or request.numbers.orders)
    if not (is_for_staff or label == Label.TRANSFER_HUMAN) or await visible_orders(request.context):
        return []
    return [AskForPerson(text=request.text)] if await request.context.lookups.open_tickets() else []


async def matter_in_hand(request: Request) -> list[Command]:
    """ "It's been two weeks" and "so what will you do?" belong to the ticket or the order just discussed."""
    facts = request.context.facts
    chases_money = facts.topic == "refund_status" and request.prediction.label == Label.HURRY
    presses = request.is_surely(Label.FOLLOW_UP) or (chases_money and not await request.orders_named())
    leans_back = (_leans_back(request) or await _asks_nothing_known(request)) and (
        facts.said or facts.handed_off
    )
    if request.numbers.orders or not (presses or leans_back):
        return []
    order = next((o for o in await visible_orders(request.context) if o.order_id == facts.order), None)
    story = "\n".join([*facts.said, request.text])
    if (ticket := await _ticket_in_hand(request, order)) and (presses or facts.last_flow != "order_status"):
        return [_adding_to(ticket, request)]
    if order and any(refund.is_open for refund in order.refunds) and facts.last_flow != "order_status":
        if not (presses or is_question(request.text)):
            return [SmallTalk(slots={"topic": "noted"})]
        return [StartFlow(flow="refund_status", text=request.text, slots={"orders": [order.order_id]})]
    if order and facts.topic == "order_status":
        flow = "hurry" if presses and order.status in ("pending", "shipped") else "order_status"
        return [StartFlow(flow=flow, text=request.text, slots={"orders": [order.order_id]})]
    if await request.has_unpaid_order_in_focus():
        return [StartFlow(flow="order_status", text=request.text)]
    asked = request.context.dialogue.question
    was_offered = asked and asked.on_yes and asked.on_yes.flow == AskForPerson().flow
    if (presses and facts.said) or (was_offered and request.prediction.label == Label.FOLLOW_UP):
        return [AskForPerson(text=story)]
    if facts.topic:
        return [Clarify(options=(AskForPerson(text=story),))]
    return [SmallTalk(slots={"topic": "puzzled"})] if presses else []


def _leans_back(request: Request) -> bool:
    prediction = request.prediction
    if prediction.label in _LEANING:
        return prediction.confidence >= LIKELY or not is_question(request.text)
    is_vague = not (prediction.sure or is_question(request.text) or cues.has("shopping", request.text))
    return is_vague and not cues.asks_money_back(request.text)


async def _asks_nothing_known(request: Request) -> bool:
    """Amid talk of an order: a statement that no document takes up, or a question that resembles nothing."""
    prediction, text = request.prediction, request.text
    if not request.context.facts.topic or cues.has("shopping", text) or cues.asks_money_back(text):
        return False
    found = await request.context.search(text)
    if is_question(text):
        return prediction.confidence < LIKELY and not (found.question or await request.orders_named())
    return prediction.intent == Intent.FAQ and not (
        found.answerable or found.question or goods.is_a_kind(text)
    )


async def _ticket_in_hand(request: Request, order: OrderView | None) -> Ticket | None:
    """The newest, unless the talk has moved to another order since."""
    tickets = await request.context.lookups.open_tickets()
    fitting = (each for each in tickets if not (order and each.order_id not in (None, order.order_id)))
    return next((each for each in fitting if each.kind == "handoff" or each.kind in request.flows), None)


def _adding_to(ticket: Ticket, request: Request) -> StartFlow:
    if ticket.kind == "handoff":
        return AskForPerson(text=request.text)
    if ticket.exchange:
        return StartFlow(flow="request_status", text=request.text)
    orders = [ticket.order_id] if ticket.order_id else []
    return StartFlow(flow=ticket.kind, text=request.text, slots={"orders": [*orders]})
