"""The agent's loop for one turn: ask the model, review what it wrote, and run the tools that it called."""

import time
from collections.abc import Sequence
from typing import Any, Protocol

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall, ToolMessage

from huoji.agents.understanding.model.prompt import NO_ANSWER, SYSTEM_NOTE
from huoji.agents.understanding.model.review import LONGEST_REPLY, Refused, Reviewer
from huoji.agents.understanding.model.turn import ModelTurn
from huoji.text.masking import mask

MOST_MODEL_CALLS, MOST_TOOL_CALLS = 4, 8
TRY_AGAIN = f"{SYSTEM_NOTE}\nYour reply was not sent. {{reason}}\nAnswer the customer's last message again."


class Tools(Protocol):
    definitions: dict[str, dict[str, Any]]
    """By name, as the model is told of them."""

    async def run(self, call: ToolCall, turn: ModelTurn) -> ToolMessage: ...


class Agent:
    """Not `create_agent`: a graph of its own inside the turn's graph would cost every turn milliseconds."""

    def __init__(self, chat: BaseChatModel, tool_sets: Sequence[Tools], reviewer: Reviewer) -> None:
        self._chat = chat.bind_tools([each for tools in tool_sets for each in tools.definitions.values()])
        self._tools = {name: tools for tools in tool_sets for name in tools.definitions}
        self._reviewer = reviewer

    async def run(self, prompt: Sequence[BaseMessage], turn: ModelTurn) -> None:
        """Leaves the outcome in `turn`. A refused reply is sent back once, if there is the time."""
        messages, tool_calls, retried = list(prompt), 0, False
        for _ in range(MOST_MODEL_CALLS):
            began = time.monotonic()
            answer = await self._chat.ainvoke(messages)
            call_seconds = time.monotonic() - began
            messages.append(answer)
            refusal = await self._review(answer, turn)
            if answer.tool_calls:
                turn.has_news = False
                for call in answer.tool_calls:
                    tool_calls += 1
                    messages.append(await self._call(call, tool_calls, turn))
                if turn.commands and not turn.has_news:
                    return  # Flows take over.
            elif refusal and not retried and turn.context.seconds_left >= call_seconds:
                messages.append(HumanMessage(TRY_AGAIN.format(reason=refusal)))
                retried = True
            else:
                return

    async def _review(self, answer: AIMessage, turn: ModelTurn) -> Refused | None:
        if not answer.text:
            return None
        if NO_ANSWER in answer.text:
            turn.knows_no_answer = not answer.tool_calls
            return None
        try:
            if answer.response_metadata.get("finish_reason") == "length":
                raise Refused("It is too long.")
            reply = await self._reviewer.review(answer.text, turn)
        except Refused as refusal:
            if not answer.tool_calls:
                turn.trace["refused"] = {
                    "why": mask(str(refusal)),
                    "prose": mask(answer.text[:LONGEST_REPLY]),
                }
            return refusal
        # Beside a tool call, words with no source are only a preamble.
        if reply.sources or not answer.tool_calls:
            turn.reply = reply
        return None

    async def _call(self, call: ToolCall, number: int, turn: ModelTurn) -> ToolMessage:
        if number > MOST_TOOL_CALLS:
            problem = "Too many tools were called. Call no more."
        elif tools := self._tools.get(call["name"]):
            return await tools.run(call, turn)
        else:
            problem = f"There is no such tool. There are: {', '.join(self._tools)}."
        return ToolMessage(problem, tool_call_id=call["id"], status="error")
