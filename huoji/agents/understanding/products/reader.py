"""Whether a message is for the catalogue, or for the documents or an order."""

import re
from collections.abc import Collection

from huoji.agents.dialogue.commands import AskQuestion, Command, StartFlow, Suggest
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.state import Shopping
from huoji.agents.understanding import cues, order_references
from huoji.agents.understanding.clauses import clauses_of, is_question
from huoji.agents.understanding.entities import Entities
from huoji.agents.understanding.intents.labels import Intent, IntentPrediction, Label
from huoji.agents.understanding.numbers import visible_orders
from huoji.agents.understanding.products.asks import (
    asks_in,
    asks_something,
    asks_the_postage_on_it,
)
from huoji.agents.understanding.products.enquiry import Enquiry
from huoji.agents.understanding.products.focus import focus_of
from huoji.agents.understanding.products.index import ProductIndex
from huoji.agents.understanding.products.mentions import exact_mentions
from huoji.agents.understanding.products.parse import FOLLOWS_UP
from huoji.agents.understanding.products.presale import VAGUE, is_before_a_sale
from huoji.agents.understanding.products.reading import read_enquiry
from huoji.agents.understanding.products.text import scan
from huoji.knowledge_base.standard.library import questions
from huoji.knowledge_base.standard.recogniser import SURE, recogniser

FLOW = "products"
LIKELY = 0.5
_NEEDS_NO_CATALOGUE = frozenset({"size", "promotion", "haggle"})
_NEEDS_A_PRODUCT = frozenset(
    {"fact", "safety", "how_to", "introduce", "picture", "buy", "compare", "link", "restock"}
)
_MAY_IT_GO_BACK = ("return_policy", "return_opened", "return_exclusions")
_OF_CARRIAGE = ("dispatch", "delivery", "postage")
_NEVER = (Label.INJURY, Label.DISPUTE, Label.TRANSFER_HUMAN)
_FOREIGN_SIZE = re.compile(r"\b(?:eur?|uk|us) ?\d", re.IGNORECASE)
"""It names no place to send goods to."""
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
    focus = focus_of(context.facts, index, context.messages[-1].message.page)
    if await _asks_if_it_could_go_back(text, index, focus, context):
        refund = (
            [] if context.facts.shopping.products else [Suggest(option=StartFlow(flow="refund", text=text))]
        )
        return [StartFlow(flow=FLOW, text=text, slots={"returns": True}), *refund]
    if cues.has("supposes", text) and cues.asks_money_back(text):
        return []
    own, terms = _apart(text, index, focus)
    enquiry = read_enquiry(own, index, focus)
    if not _is_answerable(enquiry, index) or not is_before_a_sale(enquiry, prediction, context):
        return []
    follows_a_document = context.facts.questions and not context.facts.shopping.products
    only_changes_the_subject = FOLLOWS_UP.search(text.lower()) and not (enquiry.stated or enquiry.about)
    if follows_a_document and only_changes_the_subject and (await context.search(text)).answerable:
        return []
    # Beside a question about the terms, a few words that name goods only say what that is about.
    asks_a_fact = enquiry.topics and is_question(own) and prediction.intent == Intent.FAQ
    asks_a_total = "total" in enquiry.asks and all(len(each.found) == 1 for each in enquiry.subjects)
    if terms and not (
        enquiry.stated - VAGUE or enquiry.asks & {"bulk", "stock", "size"} or asks_a_total or asks_a_fact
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


async def _asks_if_it_could_go_back(
    text: str, index: ProductIndex, focus: Shopping, context: Context
) -> bool:
    """Of goods in the catalogue that they have not bought."""
    if (
        context.facts.topic
        or context.facts.order
        or not asks_something(text)
        or cues.is_about_own_order(text)
    ):
        return False
    # "And the plants?" asks the last question again.
    is_again = FOLLOWS_UP.search(text.lower()) and read_enquiry(text, index, Shopping()).asks == {"introduce"}
    if (
        _chance_of(_MAY_IT_GO_BACK, next(reversed(context.facts.questions), "") if is_again else text)
        < LIKELY
    ):
        return False
    enquiry = read_enquiry(text, index, focus)
    if (
        not enquiry.subjects
        or enquiry.stated - VAGUE - {"size"}
        or ("placed" in enquiry.stated and not cues.has("supposes", text))
    ):
        return False
    return not order_references.pointed_at(text, await visible_orders(context))


def _chance_of(asked: Collection[str], text: str) -> float:
    """That it asks one of these standard questions, or one in these groups."""
    chances = recogniser().recognise(text).probabilities
    return sum(
        chance for name, chance in chances.items() if name in asked or questions()[name].group in asked
    )


def _apart(text: str, index: ProductIndex, focus: Shopping) -> tuple[str, str]:
    """The clauses that may be about goods, and those about the shop's terms."""

    def is_of_terms(words: str) -> bool:
        titles = {at for mention in exact_mentions(scan(words), index) for at in mention.span}
        asks = asks_in(scan(words), titles)
        is_a_total = "postage" in asks and not asks.keys().isdisjoint({"price", "total", "adds"})
        is_a_total = is_a_total or asks_the_postage_on_it(words, index, focus)
        # Where and when goods go does not depend on the goods that the question names.
        is_of_carriage = _chance_of(_OF_CARRIAGE, words) >= SURE and not _FOREIGN_SIZE.search(words)
        if is_of_carriage and not asks.keys() - VAGUE and not is_a_total:
            return True
        return "policy" in asks and not (is_a_total or asks.keys() & {"haggle", "notify"})

    if not is_of_terms(text):
        return text, ""
    clauses = [
        piece for each in clauses_of(text) for piece in _QUESTION_ENDS.split(text[each.start : each.end])
    ]
    terms = [each for each in clauses if is_of_terms(each)]
    if not terms:
        return "", text
    return " ".join(each for each in clauses if each not in terms), " ".join(terms).strip()


def _is_answerable(enquiry: Enquiry, index: ProductIndex) -> bool:
    if not index.everything:
        return bool(enquiry.asks & _NEEDS_NO_CATALOGUE)
    return bool(
        enquiry.asks - _NEEDS_A_PRODUCT or (enquiry.asks and enquiry.subjects) or enquiry.asks == {"fact"}
    )
