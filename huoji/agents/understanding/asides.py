"""What the shop's documents say of the order or the request under way."""

from collections.abc import Mapping

from huoji.agents.dialogue.commands import AskQuestion, Command
from huoji.agents.dialogue.context import Context
from huoji.agents.responses.wording import WORDING
from huoji.agents.understanding import cues, order_references
from huoji.knowledge_base.standard.library import questions
from huoji.knowledge_base.standard.recogniser import SURE, recogniser

_TERMS_OF_A_REFUND = ("refund_method", "refund_amount")
_OF_POSTAGE = ("shipping_cost", "free_shipping", "return_postage")
_OF_TIME = ("dispatch_time", "delivery_time")
_MEANT: Mapping[str | None, Mapping[tuple[str, ...], str]] = {
    "refund": {_OF_POSTAGE: "return_postage"},
    "exchange": {_OF_POSTAGE: "exchange_postage", _OF_TIME: "exchange_time"},
    "invoice": {_OF_TIME: "invoice_time"},
}
"""By the request under way: the standard questions that words may resemble, and the one that they mean."""


async def in_context(text: str, context: Context) -> str:
    """After an exchange, "do I pay postage on that?" is not about the postage on an order."""
    leans_on_it = order_references.points_back(text) or not cues.has("outbound", text)
    if not leans_on_it or cues.has("shopping", text) or not (meant := _meant(text, context.facts.topic)):
        return text
    question = questions()[meant].title[context.language]
    return question if (await context.search(question)).answerable else text


def _meant(text: str, topic: str | None) -> str | None:
    is_of_money = topic == "refund_status" or (topic == "refund" and cues.has("money", text))
    recognised = recogniser().recognise(text)
    if is_of_money and cues.has("when", text) and (recognised.question in _OF_TIME or not recognised.sure):
        return "refund_time"
    for resembled, meant in _MEANT.get(topic, {}).items():
        if sum(recognised.probabilities.get(each, 0) for each in {*resembled, meant}) >= SURE:
            return meant
    return None


async def usual_time(text: str, stage: str, context: Context) -> list[Command]:
    """A status does not say when the next step will come, and the documents may."""
    return await usual_answer(stage, context) if cues.has("when", text) else []


async def usual_answer(stage: str, context: Context) -> list[Command]:
    return await _if_known(WORDING.text(context.language, f"order.when.{stage}"), context)


async def on_refunds(text: str, context: Context, *, is_dated: bool = False) -> list[Command]:
    """Where the money goes, how it is worked out, or how long it takes."""
    if (await context.search(text)).question in _TERMS_OF_A_REFUND:
        return await _if_known(text, context)
    return [] if is_dated else await usual_time(text, "refund", context)


async def _if_known(question: str, context: Context) -> list[Command]:
    is_known = (await context.search(question)).answerable
    return [AskQuestion(text=question, slots={"aside": True})] if is_known else []
