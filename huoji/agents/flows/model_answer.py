"""An answer in a model's words, which have passed the check."""

from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow
from huoji.agents.dialogue.results import Ask, Result, ToolCall
from huoji.agents.flows.question import answered
from huoji.agents.responses.parts import Verbatim
from huoji.agents.understanding.intents.labels import Intent
from huoji.knowledge_base.knowledge import KnowledgeBase


class Worded(BaseModel, frozen=True):
    """The flow's slots."""

    text: str
    sources: list[str]
    calls: list[dict[str, Any]]
    """Of the shop's own tools."""
    asks: bool
    """It ends in a question, which then is the open one."""
    intent: Intent | None


class ModelAnswer(Flow):
    """Says what the model wrote, with its sources. No tool or button starts it."""

    name = "model_answer"
    intent = Intent.CHITCHAT
    read_only = True

    def __init__(self, knowledge: KnowledgeBase) -> None:
        self._knowledge = knowledge

    async def run(self, context: Context) -> Result:
        worded = Worded.model_validate(context.frame.slots)
        say = [Verbatim(worded.text, markdown=True)]
        sources = [hit for name in worded.sources if (hit := self._knowledge.hit(name))]
        result = (
            answered(context, context.frame.story, say, sources)
            if sources
            else Result(say, intent=worded.intent)
        )
        calls = [*result.calls, *(ToolCall(**call) for call in worded.calls)]
        return replace(result, calls=calls, ask=Ask("clarify", []) if worded.asks else None)
