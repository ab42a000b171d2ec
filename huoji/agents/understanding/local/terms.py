"""Readings of what a buyer asks about the shop's terms. Each gives nothing if it does not apply."""

from huoji.agents.dialogue.commands import AskQuestion, Command, SmallTalk, Suggest
from huoji.agents.understanding import cues
from huoji.agents.understanding.clauses import clauses_of, is_question
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.agents.understanding.local.money import PLAIN
from huoji.agents.understanding.local.request import Request
from huoji.agents.understanding.products.asks import asks_in, asks_something
from huoji.agents.understanding.products.text import scan
from huoji.knowledge_base.standard.library import questions
from huoji.knowledge_base.standard.recogniser import recogniser

MOST_QUESTIONS = 3
_BEFORE_BUYING = frozenset(
    {
        "postage",
        "packaging",
        "quality",
        "holiday_dispatch",
        "self_pickup",
        "international_shipping",
        "warranty",
    }
    | {"discounts", "coupons", "new_customer_offer", "free_gifts", "bulk_orders", "trade_in", "subscription"}
    | {"payment_methods", "instalments", "cash_on_delivery", "invoice_special"}
)
"""Standard questions, and groups of them."""


async def several_questions(request: Request) -> list[Command]:
    """能开票吗 包邮吗 is two standard questions, and one passage seldom answers both."""
    text = request.text
    clauses = [text[each.start : each.end] for each in clauses_of(text)]
    if request.prediction.intent != Intent.FAQ or request.numbers or not 1 < len(clauses) <= MOST_QUESTIONS:
        return []
    readings = [recogniser().recognise(each) for each in clauses]
    asked = {each.question for each in readings if each.sure}
    if len(asked) < len(clauses) or not all(map(is_question, clauses)):
        return []
    sources: dict[str, str] = {}
    for earlier, clause in zip(["", *clauses], clauses, strict=False):
        found = await request.context.lookups.search(clause, earlier)
        sources.setdefault(found.hits[0].id if found.answerable else "", clause)
    return [AskQuestion(text=each) for each in sources.values()] if len(sources) > 1 else []


async def wish_before_buying(request: Request) -> list[Command]:
    """While they choose goods or ask about terms, "no price in the box" asks what the shop does.

    There is no order to change.
    """
    facts, whole = request.context.facts, request.context.messages[-1].text
    text = request.text if asks_something(request.text) or request.text not in whole else whole
    has_an_order = request.numbers or facts.order or facts.topic or "placed" in asks_in(scan(text))
    if not request.flow or has_an_order or await request.names_own_goods():
        return []
    is_a_reason = text != request.text  # 着急用, before "can you send it by express?"
    is_browsing = facts.shopping.products or facts.questions
    if _imagines_a_fault(request, text) and (is_browsing or request.prediction.confidence < PLAIN):
        return [AskQuestion(text=text), Suggest(option=request.start(request.flow))]
    if not (is_browsing or is_a_reason or (asks_something(text) and not request.prediction.sure)):
        return []
    asked = (await request.context.search(text)).question or recogniser().recognise(text).question
    if not asked or _BEFORE_BUYING.isdisjoint((asked, questions()[asked].group)):
        return []
    return [SmallTalk(slots={"topic": Label.ACKNOWLEDGE})] if is_a_reason else [AskQuestion(text=text)]


def _imagines_a_fault(request: Request, text: str) -> bool:
    """As 轮子坏了呢 does, after a question about the warranty."""
    has_it = cues.is_about_own_order(text) or cues.has("has_parcel", text)
    asks = is_question(text) or cues.has("what_about", text)
    return request.prediction.label == Label.FAULTY and asks and not has_it
