"""What the model is told of each tool. The tools that start flows come from the registry."""

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from huoji.agents.dialogue.flow import Flow, Flows

FILE_REQUEST, SEARCH, CONTINUE, TAKE_BACK = (
    "file_request",
    "search_knowledge",
    "continue_request",
    "take_back",
)
# A name that shops' scripts and dialogues know, whatever the flow calls its tool.
_ALWAYS_FILED = ("complaint", "exchange")
_TEXT = {"type": "string"}
_ORDER = {"order_id": _TEXT}
_WORDS = {"words": {"type": "string", "description": "The part of the message that asks for this."}}


@dataclass(frozen=True)
class ToolSchema:
    name: str
    description: str
    arguments: Mapping[str, Any]
    required: tuple[str, ...] = ()
    flows: tuple[Flow, ...] = ()
    """The flow that it starts, or those among which its `kind` chooses."""

    @property
    def definition(self) -> dict[str, Any]:
        """As the Chat Completions API takes it."""
        parameters = {"type": "object", "properties": dict(self.arguments), "required": [*self.required]}
        function = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": function}


def tool_schemas(flows: Flows, taken: Iterable[str]) -> list[ToolSchema]:
    """`taken` are the names of the shop's own tools, which win."""
    offered = [flow for flow in flows if flow.labels or flow.tool]
    filed = tuple(flow for flow in offered if flow.tool == FILE_REQUEST or flow.name in _ALWAYS_FILED)
    schemas: dict[str, ToolSchema] = {}
    for flow in offered:
        if flow not in filed:
            name = flow.tool if flow.tool and flow.tool not in schemas else flow.name
            schemas[name] = ToolSchema(name, _purpose(flow), _arguments([flow]), flows=(flow,))
    kinds = "\n".join(f"{flow.name}: {_purpose(flow)}" for flow in filed)
    others = [
        ToolSchema(
            FILE_REQUEST,
            f"Starts a request or a complaint that staff will handle. Kinds:\n{kinds}",
            {"kind": _one_of(filed), **_arguments(filed)},
            ("kind",),
            filed,
        ),
        ToolSchema(
            CONTINUE,
            "The message gives what the open request asked for, adds to it, or corrects it.",
            {**_ORDER, "does_not_have_it": {"type": "boolean"}},
        ),
        ToolSchema(
            TAKE_BACK,
            "The customer no longer wants a request or a refund that they asked for. Not for cancelling an "
            "order.",
            {"kind": _one_of(flow for flow in offered if flow.slots and not flow.read_only)},
        ),
        ToolSchema(
            SEARCH,
            "Searches the shop's documents, if you were given only some.",
            {"query": _TEXT},
            ("query",),
        ),
    ]
    return [schema for schema in (*schemas.values(), *others) if schema.name not in set(taken)]


def _purpose(flow: Flow) -> str:
    return " ".join((inspect.getdoc(flow) or flow.name).split("\n\n")[0].split())


def _arguments(flows: Iterable[Flow]) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    for flow in flows:
        for slot in flow.slots:
            quoted = {
                slot.name: {"type": "string", "description": "Quoted from the message, if it is there."}
            }
            arguments |= _ORDER if slot.name == "order" else quoted
        arguments |= _WORDS if flow.slots or flow.read_only else {}
    return arguments


def _one_of(flows: Iterable[Flow]) -> dict[str, Any]:
    return {"type": "string", "enum": [flow.name for flow in flows]}
