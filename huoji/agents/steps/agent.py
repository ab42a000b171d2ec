"""The model's go: LangChain's agent, with the passages in its prompt, bounded in steps and time."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import structlog
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langgraph.errors import GraphRecursionError

from huoji import clock
from huoji.agents import prompts
from huoji.agents.models import ModelUnavailable
from huoji.agents.tools import TOOLS, guard_tool_call
from huoji.agents.turn import Attempt, Turn
from huoji.knowledge_base.findings import Hit
from huoji.text.masking import mask

MAX_MODEL_CALLS = 4
PASSAGES_A_QUESTION = 3

log = structlog.get_logger()


class Agent:
    def __init__(self, model: BaseChatModel, own_tools: Sequence[BaseTool]) -> None:
        guards: list[Any] = [guard_tool_call]
        self._graph: Runnable[Any, Any] = create_agent(
            model, [*TOOLS, *own_tools], middleware=guards, context_schema=Turn
        )

    async def __call__(self, turn: Turn) -> None:
        """Leaves no attempt when the model failed, ran out of time or went in circles."""
        turn.model_tried = True
        fork = turn.fork()
        try:
            async with asyncio.timeout(clock.seconds_until(turn.model_deadline)):
                prompt, recalled = await _prompt(fork)
                result = await self._graph.ainvoke(
                    {"messages": [*prompt]}, {"recursion_limit": 2 * MAX_MODEL_CALLS}, context=fork
                )
        except (ModelUnavailable, TimeoutError, GraphRecursionError) as failure:
            turn.notes["model"] = type(failure).__name__
            return
        except Exception as failure:  # a malformed answer can break the agent's own plumbing
            log.exception("The agent failed, so the direct answer goes out")
            turn.notes["model"] = type(failure).__name__
            return
        said = result["messages"][len(prompt) :]
        finished = (
            isinstance(said[-1], AIMessage) and said[-1].response_metadata.get("finish_reason") != "length"
        )
        prose = said[-1].text.strip() if finished else ""
        # An error message repeats the model's own arguments, which prove nothing.
        results = [each.text for each in said if isinstance(each, ToolMessage) and each.status != "error"]
        turn.attempt = Attempt(fork, prose, "\n".join(results), recalled)


def passages_of(turn: Turn) -> list[Hit]:
    hits = (hit for found in turn.findings.values() for hit in found.hits[:PASSAGES_A_QUESTION])
    return list({hit.id: hit for hit in hits}.values())


async def _prompt(turn: Turn) -> tuple[list[BaseMessage], str]:
    persona = turn.kit.persona
    question = "\n".join(request.text for request in turn.requests)
    keep = [*turn.state.orders, *(number for request in turn.requests for number in request.orders)]
    conversation = replace(turn.conversation, customer_id=turn.customer_id)
    memory = await turn.kit.memory.recall(conversation, question, keep)
    focus = f"The order last discussed: {turn.state.orders[-1]}" if turn.state.orders else ""
    instructions = prompts.AGENT.format(
        name=persona.name,
        shop=persona.shop,
        character=persona.character,
        language=prompts.LANGUAGE_NAMES[turn.language],
        background=f"{memory.background}\n{focus}".strip(),
        passages=prompts.passages(passages_of(turn)),
    )
    recalled = "\n".join([memory.background, *(message.text for message in memory.recent)])
    return [SystemMessage(instructions), *memory.recent, HumanMessage(mask(question, keep))], recalled
