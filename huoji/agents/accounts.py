"""Links a chat to a customer, and carries out /reset and /forget."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.results import Result
from huoji.agents.dialogue.state import DialogueState
from huoji.agents.memory import Forget, Reset
from huoji.agents.responses.parts import Message
from huoji.knowledge_base.questions import forget_questions
from huoji.shop.identity.links import Linking
from huoji.shop.identity.visitor import Visitor
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.orders.view import OrderView
from huoji.shop.shop import Shop
from huoji.store.conversations import find_conversation


def link(context: Context, linking: Linking, told: str) -> Context:
    return become(context, linking.visitor).noting(Result([Message(told)], effects=[linking.effect]))


def become(context: Context, visitor: Visitor) -> Context:
    """When a chat passes from one customer to another, the second gets none of the first one's memory."""
    context, conversation = replace(context, visitor=visitor), context.conversation
    if conversation.customer_id in (None, context.customer_id):
        return context
    emptied = replace(
        conversation, customer_id=context.customer_id, summary="", summary_through=conversation.last_line
    )
    return replace(start_afresh(context), conversation=emptied)


def start_afresh(context: Context) -> Context:
    return replace(context, dialogue=_emptied(context.dialogue)).noting(
        Result(effects=[Reset(context.conversation.key)])
    )


async def forget(context: Context, shop: Shop) -> Context:
    key, visitor = context.conversation.key, context.visitor
    traced: Sequence[OrderView] = ()
    if shop.parcels.source:
        with suppress(SourceUnavailable):  # A scan's words go after a day in any case.
            traced = await context.lookups.orders(visitor)

    async def erase_from_shop(connection: AsyncConnection, keys: Sequence[str]) -> None:
        for each in keys:
            await shop.erase_words(connection, each, visitor.customer_id)
            if (conversation := await find_conversation(connection, each)) and conversation.sender:
                await shop.identity.forget_visitor(connection, conversation.key.channel, conversation.sender)
        await shop.parcels.erase(connection, traced)

    erasing = Forget(key, visitor.customer_id, [erase_from_shop, forget_questions])
    nobody = replace(
        context, dialogue=_emptied(context.dialogue), visitor=Visitor(key.channel, visitor.sender)
    )
    return nobody.noting(Result([Message("chat.forgotten")], effects=[erasing]))


def _emptied(state: DialogueState) -> DialogueState:
    return DialogueState(language=state.language, language_guessed=state.language_guessed)
