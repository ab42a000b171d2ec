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

from huoji.agents.kit import Kit
from huoji.agents.steps.classify import classify
from huoji.agents.steps.direct import direct
from huoji.agents.steps.retrieve import retrieve
from huoji.agents.steps.screen import screen
from huoji.agents.turn import Turn
from huoji.shop.orders.model import SourceUnavailable

Step = Callable[[Turn], Awaitable[None]]


class Progress(TypedDict, total=False):
    unread: int
    """Texts that are still to be classified."""
    open: list[str]
    """The labels of the requests that are still to be dealt with."""


def build_graph(kit: Kit) -> CompiledStateGraph[Progress, Turn, Progress, Progress]:
    graph = StateGraph(Progress, context_schema=Turn)
    steps: dict[str, Step] = {"screen": screen, "classify": classify, "retrieve": retrieve, "direct": direct}
    graph.add_edge(START, "screen")
    graph.add_conditional_edges("screen", _after_screen, ["classify", "direct", END])
    graph.add_edge("classify", "retrieve")
    graph.add_edge("retrieve", "direct")
    if kit.models:
        # Importing LangChain's agents takes time, which a shop without a model should not pay.
        from huoji.agents.steps.agent import Agent
        from huoji.agents.steps.ground import ground

        steps |= {"agent": Agent(kit.models.chat, kit.own_tools), "ground": ground}
        graph.add_conditional_edges("direct", _if_open("agent"), ["agent", END])
        graph.add_edge("agent", "ground")
        graph.add_conditional_edges("ground", _if_open("direct"), ["direct", END])
    for name, step in steps.items():
        graph.add_node(name, _node(name, step))
    return graph.compile()


def _node(name: str, step: Step) -> Any:
    async def run(state: Progress, runtime: Runtime[Turn]) -> Progress:
        turn, began = runtime.context, time.perf_counter()
        try:
            await step(turn)
        except SourceUnavailable:
            turn.texts, turn.requests, turn.state.awaited = [], [], turn.asked
            turn.say("order.unavailable")
            turn.offer_person()
        spent = turn.notes.setdefault("milliseconds", {})
        spent[name] = round(spent.get(name, 0) + (time.perf_counter() - began) * 1000, 1)
        return {"unread": len(turn.texts), "open": [request.label for request in turn.requests]}

    return run


async def _after_screen(state: Progress) -> str:
    return "classify" if state["unread"] else "direct" if state["open"] else END


def _if_open(node: str) -> Callable[[Progress], Awaitable[str]]:
    async def choose(state: Progress) -> str:
        return node if state["open"] else END

    return choose
