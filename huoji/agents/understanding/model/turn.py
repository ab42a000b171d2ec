"""What one turn gave the model, and what the model has done with it so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from huoji.agents.dialogue.commands import Command, StartFlow
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.results import ToolCall
from huoji.agents.responses.grounding import Evidence
from huoji.agents.understanding.entities import Entities
from huoji.agents.understanding.intents.labels import IntentPrediction
from huoji.agents.understanding.model.documents import Passages
from huoji.knowledge_base.findings import Hit
from huoji.shop.orders.view import OrderView


@dataclass(frozen=True)
class Message:
    """A customer's message, with what code has read in it."""

    text: str
    entities: Entities
    predictions: Sequence[IntentPrediction]


@dataclass(frozen=True)
class Reply:
    """The model's words, once they have passed the check."""

    text: str
    sources: Sequence[Hit]


@dataclass
class ModelTurn:
    """The agent's working state. Tools add to it; nothing in it is acted on until the agent has ended."""

    message: Message
    context: Context
    orders: Sequence[OrderView]
    """All that this customer may see."""
    passages: Passages
    found: list[Hit]
    evidence: Evidence
    """All but the passages, which depend on the reply."""

    commands: list[Command] = field(default_factory=list)
    lookups: list[tuple[StartFlow, StartFlow]] = field(default_factory=list)
    """Each as the model made it, and in the customer's words for when code must give the answer."""
    calls: list[ToolCall] = field(default_factory=list)
    """Of the shop's own tools."""
    has_news: bool = False
    """A tool has returned something that the model has yet to read."""
    reply: Reply | None = None
    knows_no_answer: bool = False
    trace: dict[str, Any] = field(default_factory=dict)
