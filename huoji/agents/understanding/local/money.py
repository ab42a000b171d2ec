"""Checks a reading that touches a refund against what the words really say."""

from dataclasses import replace

from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flows
from huoji.agents.understanding import cues, order_references
from huoji.agents.understanding.clauses import is_question
from huoji.agents.understanding.intents.labels import Intent, IntentPrediction, Label
from huoji.agents.understanding.local.request import FEW_WORDS, LIKELY, flows_named
from huoji.agents.understanding.local.weighing import SURE
from huoji.agents.understanding.numbers import visible_orders
from huoji.text.normalizing import words

PLAIN = 0.85
_EASILY_CONFUSED = (Label.REFUND, Label.WITHDRAW, Label.CHANGE_ORDER, Label.INVOICE)


async def reconsider(prediction: IntentPrediction, context: Context, flows: Flows) -> IntentPrediction:
    """A refund is read only in words that ask for one, and giving up on an order is such words."""
    text, label = prediction.text, prediction.label
    if label in _EASILY_CONFUSED and not cues.asks_money_back(text):
        return await _without_a_refund(prediction, context, flows)
    last = flows[context.facts.last_flow] if context.facts.last_flow else None
    if last and cues.has("gives_up", text) and prediction.intent in (Intent.CHITCHAT, Intent.REFUND):
        # After asking for an invoice, 不要了 is about the invoice.
        about_the_request = last.has_policy and last.intent != Intent.REFUND and len(words(text)) <= FEW_WORDS
        return _as(prediction, Label.WITHDRAW if about_the_request else Label.REFUND)
    if label == Label.CHANGE_ORDER and order_references.pointed_at(text, await visible_orders(context)):
        return (
            _as(prediction, Label.REFUND) if prediction.confidence < PLAIN else prediction
        )  # the goods themselves
    is_open_to_doubt = not prediction.sure or label in (Label.RESHIP, Label.FAULTY)
    if (
        is_open_to_doubt
        and cues.demands_refund(text)
        and (cues.is_about_own_order(text) or not is_question(text))
    ):
        return _as(prediction, Label.REFUND)
    keeps_one_returns_another = (
        cues.has("denial", text) and cues.asks_money_back(text) and not prediction.sure
    )
    is_likely = keeps_one_returns_another or (label == Label.REFUND and prediction.confidence >= LIKELY)
    return _as(prediction, Label.REFUND) if is_likely and not is_question(text) else prediction


async def _without_a_refund(prediction: IntentPrediction, context: Context, flows: Flows) -> IntentPrediction:
    text = prediction.text
    if cues.has("denial", text):
        return _as(prediction, Label.WITHDRAW)
    if cues.has("drops_extra", text):
        tickets = await context.lookups.open_tickets()
        asked_for = {*(ticket.kind for ticket in tickets), *(frame.flow for frame in context.dialogue.stack)}
        takes_back = any(flow.name in asked_for for flow in flows_named(text, flows))
        return _as(prediction, Label.WITHDRAW if takes_back else Label.CHANGE_ORDER)
    return replace(prediction, sure=False) if prediction.label == Label.REFUND else prediction


def _as(prediction: IntentPrediction, label: Label) -> IntentPrediction:
    return replace(prediction, label=label, confidence=max(prediction.confidence, SURE), sure=True)
