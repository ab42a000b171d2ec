"""Whether words about goods come before a sale. The less the classifier thinks so, the plainer they are."""

from huoji.agents.dialogue.context import Context
from huoji.agents.understanding.clauses import is_question
from huoji.agents.understanding.intents.labels import Intent, IntentPrediction, Label
from huoji.agents.understanding.products.asks import asks_something
from huoji.agents.understanding.products.enquiry import Enquiry

A_GUESS, BEYOND_DOUBT, CERTAIN = 0.3, 0.7, 0.85
VAGUE = frozenset({"have", "how_to", "which", "others", "adds", "policy", "placed", "postage"})
"""Asks whose words are as common after a sale."""
_RESEMBLES_NOTHING = (Label.SMALLTALK, Label.OUT_OF_SCOPE, Label.DONT_HAVE)


def is_before_a_sale(enquiry: Enquiry, prediction: IntentPrediction, context: Context) -> bool:
    is_stated, is_faq = _is_stated(enquiry), prediction.intent == Intent.FAQ
    if "placed" in enquiry.stated:  # 上次买的茶还有货吗
        return is_faq and enquiry.is_named and bool(enquiry.asks & {"stock", "price", "how_to", "fact"})
    if context.facts.topic and not (is_stated and (enquiry.is_named or is_faq)):
        # An order is being discussed.
        return is_faq and enquiry.is_named and is_question(prediction.text) and bool(enquiry.about)
    is_choosing = enquiry.budget or ("recommend" in enquiry.stated and prediction.label != Label.OUT_OF_SCOPE)
    if is_choosing and prediction.confidence < BEYOND_DOUBT and prediction.intent != Intent.CHITCHAT:
        return True
    if is_faq or _goes_on_shopping(enquiry, prediction, context):
        return True
    if prediction.label in _RESEMBLES_NOTHING or not prediction.sure:
        return _outweighs_a_guess(enquiry, prediction)
    only_asks = is_stated and bool(enquiry.subjects) and not enquiry.about
    if prediction.intent == Intent.CHITCHAT:
        return _is_plain(enquiry) or only_asks
    if is_stated:
        return enquiry.is_named or only_asks or "bulk" in enquiry.stated
    return _is_plain(enquiry) and bool(context.facts.shopping.products)


def _goes_on_shopping(enquiry: Enquiry, prediction: IntentPrediction, context: Context) -> bool:
    """They have been asking about goods, and nothing has been said of an order."""
    if not context.facts.shopping.asks or context.facts.order or context.dialogue.top:
        return False
    if enquiry.unsold or not enquiry.subjects:
        return bool(enquiry.unsold) and "sells" in enquiry.stated
    is_in_doubt = prediction.confidence < (CERTAIN if asks_something(prediction.text) else BEYOND_DOUBT)
    if not is_in_doubt and prediction.label not in (Label.REMARK, Label.OUT_OF_SCOPE):
        return "total" in enquiry.asks
    return bool(
        enquiry.topics
        or enquiry.gives_options
        or enquiry.is_named
        or asks_something(prediction.text)
        or "recommend" in enquiry.asks
    )


def _is_stated(enquiry: Enquiry) -> bool:
    """It has the words of a question that only a buyer asks."""
    chooses = enquiry.is_named and "which" in enquiry.stated
    return bool(enquiry.stated - VAGUE or "bulk" in enquiry.asks or chooses)


def _is_plain(enquiry: Enquiry) -> bool:
    """It gives a name, an option, a count or measurements, and nothing else."""
    is_bare = not enquiry.about and (enquiry.is_named or enquiry.gives_options or bool(enquiry.quantities))
    return is_bare or bool(enquiry.measurements)


def _outweighs_a_guess(enquiry: Enquiry, prediction: IntentPrediction) -> bool:
    is_stated, has_subject = _is_stated(enquiry), bool(enquiry.subjects)
    is_request = prediction.intent not in (Intent.CHITCHAT, Intent.OUT_OF_SCOPE)
    if _is_plain(enquiry):
        return True
    if has_subject and is_request and not is_stated:
        # A question about "it" is more likely of the product in view than a request that is only guessed at.
        return asks_something(prediction.text) and (bool(enquiry.topics) or prediction.confidence < A_GUESS)
    is_asked = enquiry.is_named or (has_subject and bool(enquiry.topics))
    is_unsold = bool(enquiry.unsold and (enquiry.unsold.similar or "sells" in enquiry.stated))
    only_asks = is_stated and (not enquiry.about or (is_request and has_subject))
    return is_asked or is_unsold or only_asks or bool(enquiry.budget)
