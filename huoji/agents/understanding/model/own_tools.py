"""Runs the LangChain tools that a shop wrote itself."""

import asyncio
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import replace

import structlog
from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.prebuilt import ToolNode

from huoji.agents.dialogue import results
from huoji.agents.understanding.model.turn import ModelTurn
from huoji.text.masking import mask, mask_all

TOOL_SECONDS, LONGEST_RESULT = 10, 4000

CUSTOMER: ContextVar[str | None] = ContextVar("customer")
"""The verified customer of the turn that is running a tool."""

log = structlog.get_logger()


class OwnTools:
    """One that is slow or fails is only an error result."""

    def __init__(self, tools: Sequence[BaseTool]) -> None:
        self.definitions = {tool.name: convert_to_openai_tool(tool) for tool in tools}
        self._node = ToolNode(tools)

    async def run(self, call: ToolCall, turn: ModelTurn) -> ToolMessage:
        turn.has_news = True
        turn.calls.append(results.ToolCall(call["name"], mask_all(call["args"])))
        earlier = CUSTOMER.set(turn.context.customer_id)
        try:
            async with asyncio.timeout(TOOL_SECONDS):
                state = await self._node.ainvoke({"messages": [AIMessage("", tool_calls=[call])]})
            result: ToolMessage = state["messages"][0]
        except Exception as error:
            log.warning("One of the shop's own tools failed", tool=call["name"], error=repr(error))
            return ToolMessage("The tool failed.", tool_call_id=call["id"], status="error")
        finally:
            CUSTOMER.reset(earlier)
        # An error repeats the model's own arguments, which prove nothing.
        if result.status != "error":
            result.content = said = mask(result.text[:LONGEST_RESULT])
            turn.evidence = replace(turn.evidence, tool_results=[*turn.evidence.tool_results, said])
        return result
