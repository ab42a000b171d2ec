"""The turn as a LangGraph graph: guard, understand, run flows, render."""

import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command as Goto

from huoji.agents.dialogue.commands import Command
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.engine import Engine
from huoji.agents.dialogue.results import Ask
from huoji.agents.guard import Guard
from huoji.agents.responses.parts import Locale
from huoji.agents.responses.render import render
from huoji.agents.understanding.reader import Reader
from huoji.messages import Language, Reply


def _merged(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> dict[str, Any]:
    timings = {**earlier.get("milliseconds", {}), **later.get("milliseconds", {})}
    return {**earlier, **later, "milliseconds": timings}


class TurnState(TypedDict, total=False):
    context: Context
    """With the dialogue state, the visitor and the results so far."""
    texts: Sequence[str]
    commands: Sequence[Command]
    ask: Ask | None
    reply: Reply | None
    for_staff: bool
    trace: Annotated[dict[str, Any], _merged]


Step = Callable[[TurnState], Awaitable[tuple[str, TurnState]]]
"""Returns the name of the next step, and its update to the state."""


def build_graph(
    guard: Guard, reader: Reader, engine: Engine, locale: Callable[[Language], Locale]
) -> CompiledStateGraph[TurnState, None, TurnState, TurnState]:
    async def admit(state: TurnState) -> tuple[str, TurnState]:
        admitted = await guard.admit(state["context"])
        following = "understand" if admitted.texts else "run_flows" if admitted.commands else "render"
        return following, TurnState(
            context=admitted.context,
            texts=admitted.texts,
            commands=admitted.commands,
            for_staff=admitted.for_staff,
        )

    async def understand(state: TurnState) -> tuple[str, TurnState]:
        understood = await reader.read(state["texts"], state["context"])
        readings = [{"label": p.label, "confidence": round(p.confidence, 2)} for p in understood.predictions]
        return "run_flows", TurnState(
            commands=understood.commands, trace={"readings": readings, **understood.notes}
        )

    async def run_flows(state: TurnState) -> tuple[str, TurnState]:
        progress = await engine.run(state["context"], state["commands"])
        return "render", TurnState(context=progress.context, ask=progress.ask)

    async def word(state: TurnState) -> tuple[str, TurnState]:
        context = state["context"]
        reply, dialogue = render(context, state.get("ask"), locale(context.language))
        return END, TurnState(context=replace(context, dialogue=dialogue), reply=reply)

    graph = StateGraph(TurnState)
    graph.add_edge(START, "guard")
    graph.add_node("guard", _timed("guard", admit), destinations=("understand", "run_flows", "render"))
    graph.add_node("understand", _timed("understand", understand), destinations=("run_flows",))
    graph.add_node("run_flows", _timed("run_flows", run_flows), destinations=("render",))
    graph.add_node("render", _timed("render", word), destinations=(END,))
    return graph.compile()


def _timed(name: str, step: Step) -> Any:
    """Each node names the next itself, which is cheaper than a conditional edge."""

    async def node(state: TurnState) -> Goto[str]:
        began = time.perf_counter()
        following, update = await step(state)
        spent = {name: round((time.perf_counter() - began) * 1000, 1)}
        return Goto(
            goto=following, update=update | {"trace": update.get("trace", {}) | {"milliseconds": spent}}
        )

    return node
