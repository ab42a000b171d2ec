"""The turn as a LangGraph graph.

The customer's words and identity travel in the runtime context and not in the graph's state, so a tracing
service is shown only what a model is shown.
"""

import time
from collections.abc import Awaitable, Callable
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command

from huoji.agents.kit import Kit
from huoji.agents.steps.classify import classify
from huoji.agents.steps.direct import direct
from huoji.agents.steps.retrieve import retrieve
from huoji.agents.steps.screen import screen
from huoji.agents.turn import Turn
from huoji.shop.orders.model import SourceUnavailable

Step = Callable[[Turn], Awaitable[None]]


class Progress(TypedDict, total=False):
    open: list[str]
    """The labels of the requests that are still to be dealt with."""


def build_graph(kit: Kit) -> CompiledStateGraph[Progress, Turn, Progress, Progress]:
    """Each node names the next itself, which is cheaper than a conditional edge."""
    graph = StateGraph(Progress, context_schema=Turn)

    def add(name: str, step: Step, *, if_open: str, if_unread: str | None = None) -> None:
        destinations = tuple(filter(None, (if_unread, if_open, END)))
        graph.add_node(name, _node(name, step, if_open, if_unread), destinations=destinations)

    graph.add_edge(START, "screen")
    add("screen", screen, if_unread="classify", if_open="direct")
    add("classify", classify, if_open="retrieve")
    add("retrieve", retrieve, if_open="direct")
    add("direct", direct, if_open="agent" if kit.models else END)
    if kit.models:
        # Importing LangChain's agents takes time, which a shop without a model should not pay.
        from huoji.agents.steps.agent import Agent
        from huoji.agents.steps.ground import ground

        add("agent", Agent(kit.models.chat, kit.own_tools), if_open="ground")
        add("ground", ground, if_open="direct")
    return graph.compile()


def _node(name: str, step: Step, if_open: str, if_unread: str | None) -> Any:
    async def run(state: Progress, runtime: Runtime[Turn]) -> Command[str]:
        turn, began = runtime.context, time.perf_counter()
        try:
            await step(turn)
        except SourceUnavailable:
            turn.texts, turn.requests, turn.state.awaited = [], [], turn.asked
            turn.say("order.unavailable")
            turn.offer_person()
        spent = turn.notes.setdefault("milliseconds", {})
        spent[name] = round(spent.get(name, 0) + (time.perf_counter() - began) * 1000, 1)
        following = if_unread if if_unread and turn.texts else if_open if turn.requests else END
        return Command(goto=following, update={"open": [request.label for request in turn.requests]})

    return run
