"""Runs the LangChain agent for one turn."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any, cast

import structlog
from langchain.agents import create_agent
from langchain.agents.middleware import (
    AgentMiddleware,
    AgentState,
    ModelCallLimitMiddleware,
    ToolCallLimitMiddleware,
    hook_config,
)
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.runtime import Runtime
from langgraph.types import Command

from huoji.agents.dialogue.results import ToolCall
from huoji.agents.understanding.model.prompt import NO_ANSWER, SYSTEM_NOTE
from huoji.agents.understanding.model.review import LONGEST_REPLY, Refused, Reviewer
from huoji.agents.understanding.model.turn import ModelTurn
from huoji.text.masking import mask, mask_all

MOST_MODEL_CALLS, MOST_TOOL_CALLS = 4, 8
TOOL_SECONDS, LONGEST_RESULT = 10, 4000
TRY_AGAIN = f"{SYSTEM_NOTE}\nYour reply was not sent. {{reason}}\nAnswer the customer's last message again."

log = structlog.get_logger()
ToolOutcome = ToolMessage | Command[Any]


def build_agent(
    chat: BaseChatModel, built_in: Sequence[BaseTool], own: Sequence[BaseTool], reviewer: Reviewer
) -> Runnable[Any, Any]:
    """Its outcome is in the `ModelTurn` that it is given as its context."""
    middleware: list[Any] = [
        _Review(reviewer),
        _ToolGuard({tool.name for tool in own}),
        ModelCallLimitMiddleware(run_limit=MOST_MODEL_CALLS),
        ToolCallLimitMiddleware(run_limit=MOST_TOOL_CALLS),
    ]
    return create_agent(chat, [*built_in, *own], middleware=middleware, context_schema=ModelTurn)


class _Review(AgentMiddleware[AgentState[Any], ModelTurn]):
    """Ends the loop once flows have taken over, and sends a refused reply back once."""

    def __init__(self, reviewer: Reviewer) -> None:
        self._reviewer = reviewer

    @hook_config(can_jump_to=["end"])
    async def abefore_model(
        self, state: AgentState[Any], runtime: Runtime[ModelTurn]
    ) -> dict[str, Any] | None:
        turn = runtime.context
        if turn.commands and not turn.has_news and isinstance(state["messages"][-1], ToolMessage):
            return {"jump_to": "end"}
        turn.has_news, turn.call_began = False, time.monotonic()
        return None

    @hook_config(can_jump_to=["model"])
    async def aafter_model(
        self, state: AgentState[Any], runtime: Runtime[ModelTurn]
    ) -> dict[str, Any] | None:
        turn, answer = runtime.context, state["messages"][-1]
        call_seconds = time.monotonic() - turn.call_began
        if not isinstance(answer, AIMessage) or not answer.text:
            return None
        if NO_ANSWER in answer.text:
            turn.knows_no_answer = not answer.tool_calls
            return None
        try:
            if answer.response_metadata.get("finish_reason") == "length":
                raise Refused("It is too long.")
            reply = await self._reviewer.review(answer.text, turn)
        except Refused as refusal:
            if answer.tool_calls:
                return None
            turn.refusals += 1
            turn.trace["refused"] = {"why": mask(str(refusal)), "prose": mask(answer.text[:LONGEST_REPLY])}
            if turn.refusals > 1 or turn.context.seconds_left < call_seconds:
                return None
            return {"messages": [HumanMessage(TRY_AGAIN.format(reason=refusal))], "jump_to": "model"}
        # Beside a tool call, words with no source are only a preamble.
        if reply.sources or not answer.tool_calls:
            turn.reply = reply
        return None


class _ToolGuard(AgentMiddleware[AgentState[Any], ModelTurn]):
    """One tool at a time. A shop's own tool that is slow or fails is only an error result."""

    def __init__(self, own: set[str]) -> None:
        self._own = own

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolOutcome]]
    ) -> ToolOutcome:
        turn, call = cast(ModelTurn, request.runtime.context), request.tool_call
        async with turn.one_tool_at_a_time:
            if call["name"] not in self._own:
                return await handler(request)
            turn.has_news = True
            turn.calls.append(ToolCall(call["name"], mask_all(call["args"])))
            try:
                async with asyncio.timeout(TOOL_SECONDS):
                    result = await handler(request)
            except Exception as error:
                log.warning("One of the shop's own tools failed", tool=call["name"], error=repr(error))
                return ToolMessage("The tool failed.", tool_call_id=call["id"], status="error")
        # An error repeats the model's own arguments, which prove nothing.
        if isinstance(result, ToolMessage) and result.status != "error":
            result.content = said = mask(result.text[:LONGEST_RESULT])
            turn.evidence = replace(turn.evidence, tool_results=[*turn.evidence.tool_results, said])
        return result
