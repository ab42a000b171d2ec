"""Weighs the classifier's reading by what the conversation is about."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flows
from huoji.agents.understanding.clauses import is_question
from huoji.agents.understanding.intents.labels import IntentPrediction, Label

SURE = 0.55
EXPECTED, UNEXPECTED = 2.5, 0.3
_ABOUT_THE_PARCEL = (Label.ORDER_STATUS, Label.HURRY, Label.NOT_RECEIVED, Label.CHANGE_ORDER)


def weigh(prediction: IntentPrediction, context: Context, flows: Flows) -> IntentPrediction:
    """Labels that start the same flow count together, since confusing them does no harm."""
    priors = {
        **_priors(context),
        **({Label.RETURN_SENT: UNEXPECTED**2} if is_question(prediction.text) else {}),
    }
    weights = {label: chance * priors.get(label, 1) for label, chance in prediction.probabilities.items()}
    total = sum(weights.values())
    chances = {label: weight / total for label, weight in weights.items()}
    together: defaultdict[object, float] = defaultdict(float)
    for label, chance in chances.items():
        together[flows.for_label(label) or label] += chance
    label = max(chances, key=lambda each: (together[flows.for_label(each) or each], chances[each]))
    confidence = together[flows.for_label(label) or label]
    return replace(
        prediction, label=label, confidence=confidence, sure=confidence >= SURE, probabilities=chances
    )


def _priors(context: Context) -> Mapping[Label, float]:
    facts, top = context.facts, context.dialogue.top
    priors = {
        Label.DONT_HAVE: EXPECTED if top and top.awaiting else 1,
        Label.BACK_TO_BOT: 1 if facts.handed_off else UNEXPECTED,
    }
    if top and top.proposal:  # they may ask about its terms, but have sent nothing back
        priors |= {Label.RETURN_SENT: UNEXPECTED, Label.REFUND_STATUS: EXPECTED}
    elif facts.last_flow in ("refund", "refund_status", "return_sent"):
        priors |= dict.fromkeys((Label.REFUND_STATUS, Label.RETURN_ADDRESS, Label.RETURN_SENT), EXPECTED)
    elif facts.last_flow not in (None, "order_status"):
        priors[Label.REQUEST_STATUS] = EXPECTED
    if facts.order and facts.last_flow in (None, facts.topic):
        priors |= dict.fromkeys(_ABOUT_THE_PARCEL, EXPECTED) | {Label.OUT_OF_SCOPE: UNEXPECTED}
    return priors
