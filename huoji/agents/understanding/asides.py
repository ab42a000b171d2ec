"""What the shop's documents can add to the state of an order or a refund."""

from huoji.agents.dialogue.commands import AskQuestion, Command
from huoji.agents.dialogue.context import Context
from huoji.agents.responses.wording import WORDING
from huoji.agents.understanding import cues

_TERMS_OF_A_REFUND = ("refund_method", "refund_amount")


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
