"""What must reach staff whatever else a message says, and whoever else reads it."""

from huoji.agents.dialogue.commands import AskForPerson, StartFlow
from huoji.agents.understanding import cues
from huoji.agents.understanding.clauses import is_question
from huoji.agents.understanding.intents.labels import INTENT_OF, Intent, IntentPrediction, Label
from huoji.text.normalizing import words

LIKELY, SURELY = 0.5, 0.8
_HARMLESS = (Intent.FAQ, Intent.OUT_OF_SCOPE)
_IN_PASSING = (Label.CHANGE_ADDRESS, Label.ORDER_STATUS)
"""A hospital there is where the parcel goes, or why it is needed."""


def urgency(prediction: IntentPrediction) -> Label | None:
    """Illness or injury, or a dispute. "Is it safe?" has the same words, so the reading must agree."""
    text, chances = prediction.text, prediction.probabilities
    harmless = sum(chance for label, chance in chances.items() if INTENT_OF[label] in _HARMLESS)
    credible = harmless + sum(chances.get(label, 0) for label in _IN_PASSING) < SURELY
    injury, dispute = chances.get(Label.INJURY, 0), chances.get(Label.DISPUTE, 0)
    # A product's name can resemble an injury, so a question needs more than a resemblance.
    resembles = injury >= (SURELY if is_question(text) and not cues.has("after_use", text) else LIKELY)
    if resembles or cues.reports_injury(text) or (credible and cues.has("injury", text)):
        return Label.INJURY
    is_likely = dispute >= LIKELY and len(words(text)) > 1  # "PayPal?" threatens nothing
    return Label.DISPUTE if is_likely or (credible and cues.has("dispute", text)) else None


def for_staff(prediction: IntentPrediction, orders: tuple[str, ...]) -> StartFlow | None:
    """A request for a person, or an urgent complaint. One ticket holds the whole message."""
    urgent = urgency(prediction)
    slots = {"orders": [*orders]} if orders else {}
    if cues.asks_for_person(prediction.text):
        return AskForPerson(text=prediction.text, slots={**slots, "urgent": urgent})
    return (
        StartFlow(flow="complaint", text=prediction.text, slots={**slots, "urgent": urgent})
        if urgent
        else None
    )
