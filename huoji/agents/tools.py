"""The tools that a model may call. Who the customer is comes from the runtime, never from an argument."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Literal, cast

import structlog
from langchain.agents.middleware import wrap_tool_call
from langchain_core.messages import ToolMessage
from langchain_core.tools import tool
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.runtime import get_runtime
from langgraph.types import Command

from huoji.agents import prompts
from huoji.agents.actions import answers, complaints, orders, refunds, tickets
from huoji.agents.state import Request
from huoji.agents.turn import Turn
from huoji.agents.understanding.intents.labels import INTENT_OF, Label
from huoji.shop.orders.numbers import order_key
from huoji.text.masking import mask_all

CODE_SPEAKS = "code speaks"
"""In `turn.done` once a tool has said something that must reach the customer word for word."""
MAX_TOOL_CALLS = 8
TOOL_SECONDS = 10
MAX_RESULT = 4000

Kind = Literal[
    "change_address",
    "hurry",
    "exchange",
    "reship",
    "invoice",
    "price_protection",
    "not_received",
    "complaint",
]

log = structlog.get_logger()


@tool
async def order_query(order_id: str | None = None) -> str:
    """Look up the customer's order: its items, status, parcels and refunds. Omit order_id if not known."""
    turn = _turn()
    shown = len(turn.shown)
    said = await _act(turn, orders.order_query, Label.ORDER_STATUS, order_id)
    if len(turn.shown) == shown:
        turn.done.add(CODE_SPEAKS)
    return said


@tool(return_direct=True)
async def refund_check(order_id: str | None = None) -> str:
    """When the customer wants to refund, return or cancel an order: check it, and ask them to confirm."""
    _turn().done.add(CODE_SPEAKS)
    return await _act(_turn(), refunds.refund_check, Label.REFUND, order_id)


@tool(return_direct=True)
async def transfer_human() -> str:
    """Hand the conversation to a person, when the customer's latest message asks for one."""
    turn = _turn()
    turn.done.add(CODE_SPEAKS)
    if turn.state.handed_off and all(request.label != Label.TRANSFER_HUMAN for request in turn.requests):
        # The model may be reacting to the earlier hand-off in its history.
        turn.say("person.offer")
        answers.await_yes_to_person(turn, turn.requests[-1].text)
        return "The customer was asked whether they want a person."
    return await _act(turn, tickets.transfer_human, Label.TRANSFER_HUMAN, None)


@tool(return_direct=True)
async def file_request(kind: Kind, order_id: str | None = None) -> str:
    """Pass a complaint, or a request about the customer's own order, to staff."""
    turn = _turn()
    turn.done.add(CODE_SPEAKS)
    action = complaints.complain if kind == "complaint" else tickets.file_request
    plainly_other = all(request.sure and request.label != kind for request in turn.requests)
    return await _act(turn, _only_offer if plainly_other else action, Label(kind), order_id)


async def _only_offer(turn: Turn, request: Request) -> None:
    """A model alone does not make a ticket, or a complaint's refund request, out of a plain question."""
    turn.say("request.offer")
    turn.offer_request(request)


@tool
async def search_knowledge(query: str) -> str:
    """Search the shop's documents, when the passages that you have do not answer the question."""
    turn = _turn()
    turn.note_call("search_knowledge", query=query)
    return prompts.passages((await answers.search(turn, query)).hits[:3])


TOOLS = (order_query, refund_check, transfer_human, file_request, search_knowledge)
_BUILT_IN = {each.name for each in TOOLS}


def _turn() -> Turn:
    return get_runtime(Turn).context


def current_customer() -> str | None:
    """For a shop's own tools: the verified customer of this turn, or None."""
    return _turn().customer_id


async def _act(
    turn: Turn, action: Callable[[Turn, Request], Awaitable[None]], label: Label, order_id: str | None
) -> str:
    """The words in a ticket or a proof are always the customer's own."""
    text = "\n".join(request.text for request in turn.requests)
    named = await _order_named(turn, order_id)
    already = len(turn.paragraphs)
    await action(turn, Request(label=label, text=text, orders=(named,) if named else ()))
    if label != Label.ORDER_STATUS:
        turn.intent = INTENT_OF[label]
    return "\n".join(paragraph.text for paragraph in turn.paragraphs[already:]) or "That is done already."


async def _order_named(turn: Turn, order_id: str | None) -> str | None:
    """A number that the customer neither wrote nor may see is ignored, or a model could have it echoed."""
    if not order_id or turn.in_group:
        return None
    if turn.state.focus and order_key(order_id) == order_key(turn.state.focus):
        return turn.state.focus
    order = await turn.kit.shop.identity.order(turn.visitor, order_id)
    return order.order_id if order else None


@wrap_tool_call
async def guard_tool_call(
    request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolMessage | Command[Any]]]
) -> ToolMessage | Command[Any]:
    """One at a time, and a limited number. A shop's slow or failing tool is only an error result."""
    turn, call = cast(Turn, request.runtime.context), request.tool_call
    async with turn.one_tool_at_a_time:
        turn.notes["tool_calls"] = turn.notes.get("tool_calls", 0) + 1
        if turn.notes["tool_calls"] > MAX_TOOL_CALLS:
            return ToolMessage("Too many tool calls.", tool_call_id=call["id"], status="error")
        if call["name"] in _BUILT_IN or request.tool is None:
            return await handler(request)
        turn.calls.append({"name": call["name"], "arguments": mask_all(call["args"])})
        try:
            async with asyncio.timeout(TOOL_SECONDS):
                result = await handler(request)
        except Exception as error:
            log.warning("One of the shop's own tools failed", tool=call["name"], error=repr(error))
            return ToolMessage("The tool failed.", tool_call_id=call["id"], status="error")
        if isinstance(result, ToolMessage) and result.status != "error":
            turn.done.add("own tool")
            result.content = mask_all(result.text[:MAX_RESULT])
        return result
