"""Weighs the classifier's reading by the words' form, the goods that they name, and the talk so far."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flows
from huoji.agents.understanding import cues, order_references
from huoji.agents.understanding.clauses import is_question
from huoji.agents.understanding.intents.labels import IntentPrediction, Label
from huoji.agents.understanding.local.request import flows_named
from huoji.shop.orders.view import OrderView

SURE = 0.55
EXPECTED, UNEXPECTED = 2.5, 0.3
ABOUT_THE_PARCEL = (Label.ORDER_STATUS, Label.HURRY, Label.NOT_RECEIVED)
_ABOUT_THE_MONEY = (Label.REFUND, Label.REFUND_STATUS, Label.RETURN_SENT, Label.RETURN_ADDRESS)
_MONEY_FLOWS = ("refund", "refund_status", "return_sent")
_COURTESIES = (Label.THANKS, Label.GOODBYE, Label.ACKNOWLEDGE)
_CHANGES = (Label.CHANGE_ORDER, Label.CHANGE_ADDRESS, Label.EXCHANGE, Label.REFUND)
_USUAL_AT: Mapping[str, Sequence[Label]] = {
    "pending": (Label.ORDER_STATUS, Label.HURRY, *_CHANGES),
    "shipped": (*ABOUT_THE_PARCEL, Label.REFUND, Label.FAULTY),
    "delivered": (Label.REFUND, Label.EXCHANGE, Label.FAULTY, Label.RESHIP, Label.PRICE_PROTECTION),
    "cancelled": (Label.REFUND_STATUS,),
    "refunded": (Label.REFUND_STATUS,),
}

Evidence = Iterator[tuple[Sequence[Label], float]]
"""Labels, and how much likelier something makes them."""


def weigh(
    prediction: IntentPrediction, context: Context, flows: Flows, own: Sequence[OrderView]
) -> IntentPrediction:
    """Labels that start the same flow count together, since confusing them does no harm."""
    text, facts, weights = prediction.text, context.facts, dict(prediction.probabilities)
    named = order_references.clearly_named(text, own) or order_references.described(text, own)
    in_focus = [order for order in own if facts.topic and order.order_id == facts.order]
    for labels, factor in (
        *_of_form(text, context),
        *_of_subject(text, flows),
        *_of_shopping(text, context, is_named=bool(named)),
        *_of_goods(named, in_focus),
        *_of_refunds(own, context),
        *_of_talk(context),
    ):
        weights |= {label: weights[label] * factor for label in labels}
    total = sum(weights.values())
    chances = {label: weight / total for label, weight in weights.items()}
    group = {
        label: _COURTESIES if label in _COURTESIES else flows.for_label(label) or label for label in chances
    }
    together: defaultdict[object, float] = defaultdict(float)
    for label, chance in chances.items():
        together[group[label]] += chance
    label = max(chances, key=lambda each: (together[group[each]], chances[each]))
    confidence = together[group[label]]
    return replace(
        prediction, label=label, confidence=confidence, sure=confidence >= SURE, probabilities=chances
    )


def _of_form(text: str, context: Context) -> Evidence:
    if not (cues.has("money", text) or context.facts.last_flow in _MONEY_FLOWS):
        yield (Label.REFUND_STATUS,), UNEXPECTED
    if not (cues.has("posted", text) or context.facts.last_flow in _MONEY_FLOWS):
        yield (Label.RETURN_SENT,), UNEXPECTED**2
    if not (context.dialogue.question or cues.has("order_number", text)):
        yield (Label.DONT_HAVE,), UNEXPECTED
    fault = None if cues.has("hearsay", text) else cues.fault_in(text)
    if fault == "wrong":
        yield (Label.FAULTY,), EXPECTED**2
    elif fault and not (is_question(text) or cues.asks_money_back(text) or cues.has("swaps", text)):
        yield (Label.FAULTY, Label.RESHIP) if fault == "missing" else (Label.FAULTY,), EXPECTED
    elif not fault and (cues.has("no_fault", text) or cues.has("unused", text)):
        yield (Label.FAULTY,), UNEXPECTED**2
    asked = context.dialogue.question
    if asked and asked.kind == "offer" and (cues.has("bids", text) or not is_question(text)):
        yield (Label.FOLLOW_UP,), EXPECTED**2
    if is_question(text):
        yield (Label.RETURN_SENT, Label.REMARK), UNEXPECTED**2
        yield (Label.WITHDRAW, Label.ACKNOWLEDGE), UNEXPECTED
        yield (Label.INJURY,), 1 if cues.has("injury", text) or cues.has("after_use", text) else UNEXPECTED
    elif cues.asks_money_back(text):
        yield _ABOUT_THE_MONEY, EXPECTED
        yield (Label.REMARK,), UNEXPECTED


def _of_subject(text: str, flows: Flows) -> Evidence:
    """Someone who speaks of their own address, or of a swap, likely wants that seen to."""
    if not cues.is_about_own_order(text):
        return
    if flows["change_address"] in flows_named(text, flows) and not cues.has("sends_back", text):
        yield (Label.CHANGE_ADDRESS,), EXPECTED
    elif cues.has("swaps", text):
        yield (Label.EXCHANGE,), EXPECTED


def _of_shopping(text: str, context: Context, *, is_named: bool) -> Evidence:
    """With no order in the talk, a size or a bare noun is more likely about what they may buy."""
    facts = context.facts
    if facts.topic or facts.order or is_named or context.dialogue.top or cues.has("received", text):
        return
    if not (cues.has("swaps", text) or cues.has("has_parcel", text)):
        yield (Label.EXCHANGE,), UNEXPECTED
    if (facts.shopping.asks or facts.questions) and not cues.is_about_own_order(text):
        yield (*ABOUT_THE_PARCEL, Label.CHANGE_ORDER, Label.RESHIP, Label.COMPLAINT, Label.FAULTY), UNEXPECTED


def _of_goods(named: Sequence[OrderView], in_focus: Sequence[OrderView]) -> Evidence:
    """Someone who names goods that they have bought is likely to mean that order."""
    if named:
        yield [*{label for order in named for label in _USUAL_AT[order.status]}], EXPECTED
        yield (Label.OUT_OF_SCOPE, Label.SMALLTALK, Label.GREETING, *_COURTESIES), UNEXPECTED
    stages = {order.status for order in named or in_focus}
    if stages == {"pending"}:
        yield (Label.FAULTY, Label.RESHIP, Label.INJURY, Label.RETURN_SENT), UNEXPECTED
    if stages == {"delivered"}:
        yield (Label.HURRY, Label.CHANGE_ORDER), UNEXPECTED


def _of_refunds(own: Sequence[OrderView], context: Context) -> Evidence:
    facts, top = context.facts, context.dialogue.top
    is_owed = any(order.refunds or order.status in ("cancelled", "refunded") for order in own)
    if own and not (is_owed or top):
        yield (Label.REFUND_STATUS,), UNEXPECTED
    if facts.topic == "refund_status":
        yield (Label.REFUND_STATUS,), EXPECTED
        yield (Label.ORDER_STATUS, Label.RETURN_ADDRESS), UNEXPECTED
    if facts.topic in ("refund", "exchange") and not (top or facts.said):  # it was just dropped, or confirmed
        yield (Label.REQUEST_STATUS,), EXPECTED


def _of_talk(context: Context) -> Evidence:
    facts, top, asked = context.facts, context.dialogue.top, context.dialogue.question
    if top and top.awaiting:
        yield (Label.DONT_HAVE,), EXPECTED
    if not facts.handed_off:
        yield (Label.BACK_TO_BOT,), UNEXPECTED
    if not (facts.topic or facts.handed_off or top or (asked and asked.options)):
        yield (Label.REMARK,), UNEXPECTED if facts.said else UNEXPECTED**2
        yield (Label.FOLLOW_UP,), 1 if facts.said else UNEXPECTED
    if top and (top.proposal or top.awaiting in ("items", "variant")):
        yield (Label.WITHDRAW,), EXPECTED
    if top and top.proposal:  # they may ask about its terms, but have sent nothing back
        yield (Label.RETURN_SENT,), UNEXPECTED
        yield (Label.REFUND_STATUS,), EXPECTED
    elif facts.last_flow in _MONEY_FLOWS:
        yield (Label.REFUND_STATUS, Label.REQUEST_STATUS, Label.RETURN_ADDRESS, Label.RETURN_SENT), EXPECTED
    elif facts.last_flow not in (None, "order_status"):
        yield (Label.REQUEST_STATUS,), EXPECTED
    if facts.order and facts.last_flow in (None, facts.topic) and facts.topic != "refund_status":
        is_looking = facts.topic in (None, "order_status")
        yield ABOUT_THE_PARCEL if is_looking else (Label.ORDER_STATUS,), EXPECTED
        yield (Label.ORDER_STATUS,), 1.5 if is_looking else 1
        yield (Label.FOLLOW_UP,), EXPECTED if facts.topic == "order_status" else 1
        yield (Label.OUT_OF_SCOPE,), UNEXPECTED
