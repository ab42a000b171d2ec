"""Whether a message is for the catalogue, or for the documents or an order."""

import re

from huoji.agents.dialogue.commands import AskQuestion, Command, StartFlow
from huoji.agents.dialogue.context import Context
from huoji.agents.understanding import cues
from huoji.agents.understanding.clauses import clauses_of, is_question
from huoji.agents.understanding.entities import Entities
from huoji.agents.understanding.intents.labels import Intent, IntentPrediction, Label
from huoji.agents.understanding.products.asks import asks_in
from huoji.agents.understanding.products.enquiry import Enquiry, focus_of, read_enquiry
from huoji.agents.understanding.products.index import ProductIndex
from huoji.agents.understanding.products.mentions import exact_mentions
from huoji.agents.understanding.products.text import scan

FLOW = "products"
A_GUESS = 0.3
_NEEDS_NO_CATALOGUE = frozenset({"size", "promotion", "haggle"})
_NEEDS_A_PRODUCT = frozenset(
    {"fact", "safety", "how_to", "introduce", "picture", "buy", "compare", "link", "restock"}
)
_VAGUE = frozenset({"have", "how_to", "which", "others", "adds", "policy", "placed"})
_NEVER = (Label.INJURY, Label.DISPUTE, Label.TRANSFER_HUMAN)
_RESEMBLES_NOTHING = (Label.SMALLTALK, Label.OUT_OF_SCOPE, Label.DONT_HAVE)
_QUESTION_ENDS = re.compile(r"(?<=[吗嘛])(?=\w)|(?<=多少钱)(?=\w{3})|(?= and (?:how|do|can|is|what|when)\b)")


async def product_commands(
    prediction: IntentPrediction, entities: Entities, context: Context
) -> list[Command]:
    """Nothing, unless it asks about goods before a sale. What it asks of the shop's terms is a question."""
    index = await context.lookups.products()
    text = prediction.text
    is_an_order = any(number.lower() not in index.codes for number in entities.orders) and not scan(
        text
    ).plain.count("http")
    if is_an_order or entities.references or (prediction.sure and prediction.label in _NEVER):
        return []
    own, terms = _apart(text, index)
    enquiry = read_enquiry(own, index, focus_of(context.facts, index, context.messages[-1].message.page))
    if not _is_answerable(enquiry, index) or not _is_before_a_sale(enquiry, prediction, context):
        return []
    follows_a_document = context.facts.questions and not context.facts.shopping.products
    only_changes_the_subject = cues.has("what_about", text) and not (enquiry.stated or enquiry.about)
    if follows_a_document and only_changes_the_subject and (await context.search(text)).answerable:
        return []
    # Beside a question about the terms, a few words that name goods only say what that is about.
    asks_a_fact = enquiry.topics and is_question(own) and prediction.intent == Intent.FAQ
    if terms and not (
        enquiry.stated - _VAGUE or enquiry.asks & {"total", "bulk", "stock", "size"} or asks_a_fact
    ):
        return []
    return [StartFlow(flow=FLOW, text=own), *([AskQuestion(text=terms)] if terms else [])]


async def by_code(text: str, context: Context) -> list[Command]:
    """A bare SKU looks like an order number."""
    is_a_code = not context.dialogue.stack and scan(text).plain in (await context.lookups.products()).codes
    return [StartFlow(flow=FLOW, text=text)] if is_a_code else []


async def shared_product(context: Context) -> list[Command]:
    """A product's card or link, sent with no words."""
    index, page = await context.lookups.products(), context.messages[-1].message.page
    products = index.products(index.on_page(page)) if page else []
    return [StartFlow(flow=FLOW, slots={"product": each.id}) for each in products[:1]]


def _apart(text: str, index: ProductIndex) -> tuple[str, str]:
    """The clauses that may be about goods, and those about the shop's terms."""

    def is_of_terms(words: str) -> bool:
        titles = {at for mention in exact_mentions(scan(words), index) for at in mention.span}
        asks = asks_in(scan(words), titles)
        return "policy" in asks and not asks.keys() & {"haggle", "notify"}

    if not is_of_terms(text):
        return text, ""
    clauses = [
        piece for each in clauses_of(text) for piece in _QUESTION_ENDS.split(text[each.start : each.end])
    ]
    terms = [each for each in clauses if is_of_terms(each)]
    return " ".join(each for each in clauses if each not in terms), " ".join(terms).strip()


def _is_answerable(enquiry: Enquiry, index: ProductIndex) -> bool:
    if not index.everything:
        return bool(enquiry.asks & _NEEDS_NO_CATALOGUE)
    return bool(
        enquiry.asks - _NEEDS_A_PRODUCT or (enquiry.asks and enquiry.subjects) or enquiry.asks == {"fact"}
    )


def _is_before_a_sale(enquiry: Enquiry, prediction: IntentPrediction, context: Context) -> bool:
    """The less the classifier thinks so, the more plainly the words must say it."""
    is_stated = bool(
        enquiry.stated - _VAGUE or "bulk" in enquiry.asks or (enquiry.is_named and "which" in enquiry.stated)
    )
    is_faq = prediction.intent == Intent.FAQ
    if "placed" in enquiry.stated:  # 上次买的茶还有货吗
        return is_faq and enquiry.is_named and bool(enquiry.asks & {"stock", "price", "how_to", "fact"})
    if context.facts.topic and not (
        is_stated and (enquiry.is_named or is_faq)
    ):  # an order is being discussed
        return is_faq and enquiry.is_named and is_question(prediction.text) and bool(enquiry.about)
    if is_faq:
        return True
    is_bare = not enquiry.about and (enquiry.is_named or enquiry.gives_options or bool(enquiry.quantities))
    is_plain = is_bare or bool(enquiry.measurements)
    unsold = bool(enquiry.unsold and (enquiry.unsold.similar or "sells" in enquiry.stated))
    if prediction.label in _RESEMBLES_NOTHING or not prediction.sure:
        is_asked = enquiry.is_named or bool(enquiry.subjects and enquiry.topics)
        is_request = prediction.intent not in (Intent.CHITCHAT, Intent.OUT_OF_SCOPE)
        # A question about "it" is more likely of the product in view than a request that is only guessed at.
        is_asked |= bool(enquiry.subjects) and is_request and not is_stated and not is_plain
        if is_asked and not is_stated and not is_plain and is_request:
            asks = is_question(prediction.text) or bool(re.search("几|多[少大高]", prediction.text))
            return asks and (bool(enquiry.topics) or prediction.confidence < A_GUESS)
        return (
            is_plain
            or is_asked
            or unsold
            or (is_stated and (not enquiry.about or (is_request and bool(enquiry.subjects))))
            or bool(enquiry.budget)
        )
    if prediction.intent == Intent.CHITCHAT:
        return is_plain or (is_stated and bool(enquiry.subjects) and not enquiry.about)
    if is_stated:
        return enquiry.is_named or (bool(enquiry.subjects) and not enquiry.about) or "bulk" in enquiry.stated
    return is_plain and bool(context.facts.shopping.products)
