"""What happens when the model calls a built-in tool. None of them changes anything."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from langchain_core.messages import ToolCall, ToolMessage

from huoji.agents.dialogue.commands import Command, StartFlow
from huoji.agents.dialogue.engine import Engine
from huoji.agents.dialogue.flow import Flow
from huoji.agents.dialogue.state import Frame
from huoji.agents.responses.parcels import LatestScan
from huoji.agents.responses.parts import Locale
from huoji.agents.understanding.model import commands
from huoji.agents.understanding.model.documents import Documents, distinct
from huoji.agents.understanding.model.schemas import CONTINUE, SEARCH, TAKE_BACK, ToolSchema
from huoji.agents.understanding.model.turn import ModelTurn
from huoji.messages import Language
from huoji.text.masking import mask

SEARCH_HITS, LONGEST_QUERY = 5, 300
HANDED_OVER = "The shop's system takes this over and tells the customer itself. Do not describe it."


class BuiltInTools:
    def __init__(
        self,
        schemas: Sequence[ToolSchema],
        engine: Engine,
        documents: Documents,
        locale: Callable[[Language], Locale],
    ) -> None:
        self.definitions = {schema.name: schema.definition for schema in schemas}
        self._schemas = {schema.name: schema for schema in schemas}
        self._engine = engine
        self._flows = engine.flows
        self._documents = documents
        self._locale = locale

    async def run(self, call: ToolCall, turn: ModelTurn) -> ToolMessage:
        result = await self._run(self._schemas[call["name"]], call["args"], turn)
        return ToolMessage(result, tool_call_id=call["id"])

    async def _run(self, schema: ToolSchema, arguments: dict[str, Any], turn: ModelTurn) -> str:
        if schema.name == SEARCH:
            return await self._search(str(arguments.get("query") or ""), turn)
        hand_over = partial(_hand_over, turn)
        if schema.name == CONTINUE:
            return hand_over(await commands.continuing(arguments, turn, self._flows))
        if schema.name == TAKE_BACK:
            return hand_over(commands.taking_back(arguments, turn, self._flows))
        chosen = (flow for flow in schema.flows if not schema.required or flow.name == arguments.get("kind"))
        if (flow := next(chosen, None)) is None:
            return hand_over([])
        start = await commands.start_of(flow, arguments, turn, self._flows)
        if flow.read_only and (found := await self._look_up(flow, start, arguments, turn)):
            return found
        return hand_over(await commands.starting(start, flow, turn))

    async def _search(self, query: str, turn: ModelTurn) -> str:
        hits = await self._documents.search(query[:LONGEST_QUERY] or turn.message.text, SEARCH_HITS)
        turn.found, turn.has_news = distinct([*hits, *turn.found]), True
        return turn.passages.show(hits) or "Nothing was found."

    async def _look_up(self, flow: Flow, start: StartFlow, arguments: dict[str, Any], turn: ModelTurn) -> str:
        """What the flow would say, for the model to build on. Empty where the flow's own answer is due."""
        context, predictions = turn.context, turn.message.predictions
        if all(each.sure and each.label in flow.labels for each in predictions):
            return ""  # The message asks for no more than this, so a second call would add nothing.
        # A proof is tried once, by the turn that counts the attempt.
        if context.facts.proof or (turn.message.entities.any_proof and not turn.orders) or context.in_group:
            return ""
        words = arguments.get("words")
        asked = (
            start.model_copy(update={"text": words[:LONGEST_QUERY]})
            if isinstance(words, str) and words
            else start
        )
        alone = replace(context, results=(), dialogue=context.dialogue.but(stack=(), question=None))
        progress = await self._engine.run(alone, [asked])
        results = progress.context.results
        if progress.context.dialogue.stack or any(result.effects or result.missed for result in results):
            return ""
        if any(isinstance(part, LatestScan) for result in results for part in result.say):
            return ""  # A courier's words are no evidence, and no instruction.
        locale = self._locale(context.language)
        keep = [
            number for o in turn.orders for number in (o.order_id, *(p.tracking_number for p in o.parcels))
        ]
        said = mask("\n".join(part.words(locale) for result in results for part in result.say), keep)
        if said:
            turn.lookups.append((asked, start))
            turn.has_news = True
            # Words of the model's that come back in the result would prove themselves.
            proven = said if asked.text in turn.message.text else said.replace(asked.text, " ")
            opened = [
                order
                for made, _ in turn.lookups
                for order in Frame(flow="", slots=made.slots).texts("orders")
            ]
            turn.evidence = replace(
                turn.evidence,
                tool_results=[*turn.evidence.tool_results, proven],
                focus=opened or turn.evidence.focus,
            )
        return said


def _hand_over(turn: ModelTurn, new: Sequence[Command]) -> str:
    turn.commands += [command for command in new if command not in turn.commands]
    return HANDED_OVER if new else "That does not fit this message."
