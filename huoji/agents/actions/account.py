"""Linking a chat to a customer, starting afresh, and being forgotten."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.agents.actions import access
from huoji.agents.memory import Forget, Reset
from huoji.agents.state import ThreadState
from huoji.agents.turn import Turn
from huoji.knowledge_base.questions import forget_questions
from huoji.shop.identity.links import Linking
from huoji.shop.identity.visitor import Visitor
from huoji.store.conversations import find_conversation


async def link_by_code(turn: Turn, text: str) -> None:
    if turn.in_group:
        return access.go_private(turn)
    linking = await turn.kit.shop.identity.link_by_code(turn.visitor, text)
    return _link(turn, linking, "identity.linked", "identity.bad_code")


def link_by_contact(turn: Turn, own_number: str) -> None:
    linking = turn.kit.shop.identity.link_by_contact(turn.visitor, own_number)
    _link(turn, linking, "identity.phone_linked", "identity.not_own_contact")


def _link(turn: Turn, linking: Linking | None, done: str, refused: str) -> None:
    if linking is None:
        turn.state.awaited = turn.asked
        turn.say(refused)
        return
    turn.effects.append(linking.effect)
    become(turn, linking.visitor)
    turn.say(done)
    if turn.asked and turn.asked.what in ("order", "proof"):
        turn.requests.append(turn.asked.request)


def become(turn: Turn, visitor: Visitor) -> None:
    """When a chat passes from one customer to another, the second gets none of the first one's memory."""
    turn.visitor = visitor
    before = turn.conversation.customer_id
    if before and before != turn.customer_id:
        start_afresh(turn)
        turn.conversation = replace(
            turn.conversation,
            customer_id=turn.customer_id,
            summary="",
            summary_through=turn.conversation.last_line,
        )


def start_afresh(turn: Turn) -> None:
    turn.effects.append(Reset(turn.conversation.key))
    turn.state, turn.asked = ThreadState(language=turn.state.language), None


def forget(turn: Turn) -> None:
    shop, key = turn.kit.shop, turn.conversation.key

    async def erase_from_shop(connection: AsyncConnection, keys: Sequence[str]) -> None:
        for each in keys:
            await shop.erase_words(connection, each)
            if (conversation := await find_conversation(connection, each)) and conversation.sender:
                await shop.identity.forget_visitor(connection, conversation.key.channel, conversation.sender)

    turn.effects.append(Forget(key, turn.visitor.customer_id, [erase_from_shop, forget_questions]))
    turn.say("chat.forgotten")
    turn.done.add("forget")
    turn.state, turn.visitor = ThreadState(), Visitor(key.channel, turn.visitor.sender)
