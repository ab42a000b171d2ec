"""Checks a reading that touches a refund or a complaint against what the words really say."""

import re
from dataclasses import replace

from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flows
from huoji.agents.understanding import cues, order_references
from huoji.agents.understanding.clauses import is_question
from huoji.agents.understanding.intents.labels import Intent, IntentPrediction, Label
from huoji.agents.understanding.local.request import FEW_WORDS, LIKELY, WORTH_ASKING, flows_named
from huoji.agents.understanding.local.weighing import SURE
from huoji.agents.understanding.numbers import visible_orders
from huoji.text.normalizing import words

PLAIN = 0.85
_SENTENCE = re.compile(r"[.!。！\n]")
_EASILY_CONFUSED = (Label.REFUND, Label.WITHDRAW, Label.CHANGE_ORDER, Label.INVOICE)


async def reconsider(prediction: IntentPrediction, context: Context, flows: Flows) -> IntentPrediction:
    """A refund is read only in words that ask for one, and giving up on an order is such words."""
    text, label = prediction.text, prediction.label
    if not prediction.sure and cues.has("complains", text) and not cues.demands_refund(text):
        return _as(prediction, Label.COMPLAINT)
    if _gives_a_reason(prediction, context):
        return _as(prediction, Label.REFUND)
    if overlooked := await _overlooked(prediction, context):
        return _as(prediction, overlooked)
    if label in _EASILY_CONFUSED and not cues.asks_money_back(text):
        return await _without_a_refund(prediction, context, flows)
    last = flows[context.facts.last_flow] if context.facts.last_flow else None
    if last and cues.has("gives_up", text) and prediction.intent in (Intent.CHITCHAT, Intent.REFUND):
        # After asking for an invoice, 不要了 is about the invoice.
        about_the_request = last.has_policy and last.intent != Intent.REFUND and len(words(text)) <= FEW_WORDS
        return _as(prediction, Label.WITHDRAW if about_the_request else Label.REFUND)
    own = await visible_orders(context)
    if label == Label.CHANGE_ORDER and order_references.pointed_at(text, own):  # the goods themselves
        is_a_change = prediction.confidence >= PLAIN and not cues.has("keeps", text)
        return prediction if is_a_change else _as(prediction, Label.REFUND)
    is_open_to_doubt = not prediction.sure or label in (Label.RESHIP, Label.FAULTY, Label.WITHDRAW)
    is_open_to_doubt |= label == Label.ORDER_STATUS and not is_question(text)  # a story that ends in a number
    if (
        is_open_to_doubt
        and cues.demands_refund(text)
        and (cues.is_about_own_order(text) or not is_question(text))
    ):
        return _as(prediction, Label.REFUND)
    drops_own_goods = cues.asks_money_back(text) and order_references.clearly_named(text, own)
    if drops_own_goods and not (prediction.sure or is_question(text) or cues.has("swaps", text)):
        return _as(prediction, Label.REFUND)
    keeps_one_returns_another = (
        cues.has("denial", text) and cues.asks_money_back(text) and not prediction.sure
    )
    chance, says_so = prediction.probabilities[Label.REFUND], cues.asks_money_back(text)
    is_outweighed = label in (Label.REMARK, Label.WITHDRAW) and not cues.has("keeps", text)
    is_likely = (
        keeps_one_returns_another
        or (label == Label.REFUND and prediction.confidence >= LIKELY)
        or (is_outweighed and says_so and chance >= WORTH_ASKING)
    )
    return _as(prediction, Label.REFUND) if is_likely and not is_question(text) else prediction


def _gives_a_reason(prediction: IntentPrediction, context: Context) -> bool:
    """不喜欢 or "it came yesterday" adds to the refund that is proposed, which is then proposed again."""
    text, top = prediction.text, context.dialogue.top
    if not (top and top.flow == "refund" and top.proposal) or is_question(text) or cues.has("denial", text):
        return False
    if prediction.label in (Label.HURRY, Label.ORDER_STATUS):
        return cues.has("has_parcel", text)
    return prediction.label == Label.REFUND and not prediction.sure


async def _overlooked(prediction: IntentPrediction, context: Context) -> Label | None:
    """What a statement about their own goods asks for, where the names hid it from the classifier."""
    text = prediction.text
    is_unclear = not prediction.sure or (prediction.intent == Intent.FAQ and prediction.confidence < PLAIN)
    if not is_unclear or is_question(text):
        return None
    if not (own := await visible_orders(context)):
        return None
    if cues.has("too_many", text) and not cues.has("denial", text) and order_references.pointed_at(text, own):
        return Label.REFUND
    fault = cues.fault_in(" ".join(s for s in _SENTENCE.split(text) if not cues.has("hearsay", s)))
    asks_a_remedy = cues.asks_money_back(text) or cues.has("swaps", text)
    is_a_report = fault == "wrong" or (fault and cues.has("compensation", text))
    return Label.FAULTY if is_a_report and not asks_a_remedy else None


async def _without_a_refund(prediction: IntentPrediction, context: Context, flows: Flows) -> IntentPrediction:
    text = prediction.text
    if cues.has("denial", text):  # "so no returns?" asks for the rule
        asks = text.rstrip().endswith(("?", "？")) and context.dialogue.frame_of("refund") is None
        return _as(prediction, Label.FAQ if asks and len(words(text)) <= FEW_WORDS else Label.WITHDRAW)
    if cues.has("drops_extra", text):
        tickets = await context.lookups.open_tickets()
        asked_for = {*(ticket.kind for ticket in tickets), *(frame.flow for frame in context.dialogue.stack)}
        takes_back = any(flow.name in asked_for for flow in flows_named(text, flows))
        return _as(prediction, Label.WITHDRAW if takes_back else Label.CHANGE_ORDER)
    if prediction.label != Label.REFUND:
        return prediction
    return _as(prediction, Label.EXCHANGE) if cues.has("swaps", text) else replace(prediction, sure=False)


def _as(prediction: IntentPrediction, label: Label) -> IntentPrediction:
    return replace(prediction, label=label, confidence=max(prediction.confidence, SURE), sure=True)
