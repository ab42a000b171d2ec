"""Reads a message with the model, and gives the engine's commands."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from typing import Any

import structlog

from huoji.agents.dependencies import Dependencies
from huoji.agents.dialogue.commands import UNSPOKEN, AskQuestion, Command, SetSlots, StartFlow
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.engine import Engine
from huoji.agents.flows.model_answer import ModelAnswer, Worded
from huoji.agents.models import Models, ModelUnavailable
from huoji.agents.models.tokens import count_tokens
from huoji.agents.responses.parts import Locale
from huoji.agents.understanding.clauses import is_question
from huoji.agents.understanding.intents.labels import Intent
from huoji.agents.understanding.model.agent import Agent
from huoji.agents.understanding.model.documents import Documents
from huoji.agents.understanding.model.own_tools import OwnTools
from huoji.agents.understanding.model.products import ProductFacts
from huoji.agents.understanding.model.prompt import PromptBuilder
from huoji.agents.understanding.model.review import Reviewer
from huoji.agents.understanding.model.schemas import tool_schemas
from huoji.agents.understanding.model.tools import BuiltInTools
from huoji.agents.understanding.model.turn import Message, ModelTurn, Reply
from huoji.agents.understanding.numbers import awaiting_order, read_numbers
from huoji.agents.understanding.open_flow import details_slot, names_another_order
from huoji.messages import Language
from huoji.turnstile import Turnstile

log = structlog.get_logger()
LocalReading = Callable[[], Awaitable[list[Command]]]


class ModelReader:
    def __init__(
        self, dependencies: Dependencies, models: Models, engine: Engine, locale: Callable[[Language], Locale]
    ) -> None:
        self._models = models
        self._turnstile = Turnstile()
        self._flows = engine.flows
        own = dependencies.own_tools
        documents, products = Documents(dependencies.knowledge), ProductFacts(dependencies.shop.products)
        schemas = tool_schemas(engine.flows, [tool.name for tool in own])
        described = [(each.description, each.arguments) for each in schemas]
        described += [(tool.description, tool.args) for tool in own]
        tool_tokens = count_tokens(json.dumps(described, default=str).replace('"', ""))
        self._prompts = PromptBuilder(dependencies, models, documents, products, locale, tool_tokens)
        tools = BuiltInTools(schemas, engine, documents, locale), OwnTools(own)
        self._agent = Agent(models.chat, tools, Reviewer(dependencies.persona, documents, products))

    @property
    def available(self) -> bool:
        return self._models.available

    async def read(
        self, message: Message, context: Context, locally: LocalReading, trace: dict[str, Any]
    ) -> list[Command]:
        """`locally` is the classifier's reading, which is used where the model gave nothing that can be."""
        turn = None
        try:
            async with asyncio.timeout(context.seconds_left):
                prompt, turn = await self._prompts.build(message, context)
                await self._agent.run(prompt, turn)
        except (ModelUnavailable, TimeoutError) as failure:
            trace["model"] = str(failure) or "no answer in time"
            await self._turnstile.wait()  # Every turn that was waiting for the model has just woken.
        except Exception as failure:  # A malformed answer can break a tool.
            log.exception("The agent failed, so the local classifier reads the message")
            trace["model"] = type(failure).__name__
        if turn is None:
            return await locally()
        trace |= turn.trace
        if turn.reply and (turn.commands or not self._ignores_a_request(turn, turn.reply)):
            return await self._with_proof([*_worded(turn, turn.reply), *turn.commands], turn)
        commands = [*(spoken for _, spoken in turn.lookups), *turn.commands]
        only_chats = all(each.sure and each.intent == Intent.CHITCHAT for each in message.predictions)
        if turn.commands or (commands and not (only_chats or self._is_a_request(turn))):
            return await self._with_proof([*await _questions_left(turn, commands), *commands], turn)
        return [_unanswered(each) if turn.knows_no_answer else each for each in await locally()]

    def _ignores_a_request(self, turn: ModelTurn, reply: Reply) -> bool:
        """Whether a plain request got only polite words, with no tool, fact or question among them."""
        cites_a_rule = reply.sources and not turn.message.entities.orders  # no answer for a named order
        if cites_a_rule or turn.lookups or turn.calls or _asks(reply) or _orders_named(turn, reply):
            return False
        return self._is_a_request(turn)

    def _is_a_request(self, turn: ModelTurn) -> bool:
        """Whether the classifier is sure that it takes more than a look-up."""
        flows = (self._flows.for_label(each.label) for each in turn.message.predictions if each.sure)
        return any(flow and (flow.runs_first or not flow.read_only) for flow in flows)

    async def _with_proof(self, commands: list[Command], turn: ModelTurn) -> list[Command]:
        """Rules find a proof in the customer's own words, whatever the model made of them."""
        text, context = turn.message.text, turn.context
        waiting = awaiting_order(context, self._flows)
        touched = [each.flow for each in commands if isinstance(each, StartFlow | SetSlots)]
        details = [await details_slot(self._flows[name], text, context) for name in touched]
        numbers = await read_numbers(turn.message.entities, context, waiting, among_details=any(details))
        if not (waiting or turn.commands or turn.message.entities.contact):
            return commands
        is_apart = waiting is None or is_question(text) or names_another_order(turn.message.entities, waiting)
        if numbers.proof and waiting and not (turn.commands or is_apart):
            commands = [*commands, SetSlots(flow=waiting.flow, slots=numbers.slots)]
        return [*numbers.commands, *commands]


def _worded(turn: ModelTurn, reply: Reply) -> list[Command]:
    """The look-ups behind the reply run too, without their words, so that "it" means the same next turn."""
    lookups = [made for made, _ in turn.lookups]
    if not (lookups or turn.commands):
        lookups = [
            StartFlow(flow="order_status", slots={"orders": [n]}) for n in _orders_named(turn, reply)[:1]
        ]
    intents = [each.intent for each in turn.message.predictions if each.intent != Intent.CHITCHAT]
    worded = Worded(
        text=reply.text,
        sources=[hit.id for hit in reply.sources],
        calls=[asdict(call) for call in turn.calls],
        asks=_asks(reply),
        intent=None if lookups or turn.commands else next(iter(intents), Intent.CHITCHAT),
    )
    answer = StartFlow(flow=ModelAnswer.name, text=turn.message.text, slots=worded.model_dump(mode="json"))
    return [answer, *(each.model_copy(update={"slots": each.slots | {UNSPOKEN: True}}) for each in lookups)]


def _asks(reply: Reply) -> bool:
    return "?" in reply.text[-60:] or "？" in reply.text[-40:]


def _orders_named(turn: ModelTurn, reply: Reply) -> list[str]:
    return [
        order.order_id
        for order in turn.orders
        if any(n and n in reply.text for n in (order.order_id, *(p.tracking_number for p in order.parcels)))
    ]


async def _questions_left(turn: ModelTurn, commands: list[Command]) -> list[Command]:
    """Many models write nothing beside a tool call. A question that came with the request is quoted for."""
    parts = turn.message.predictions
    if len(parts) < 2 or any(isinstance(each, AskQuestion) for each in commands):
        return []
    questions = [each.text for each in parts if each.sure and each.intent == Intent.FAQ]
    return [AskQuestion(text=text) for text in questions if (await turn.context.search(text)).answerable]


def _unanswered(command: Command) -> Command:
    """The model has read the passage that search would quote, and found no answer in it."""
    is_question = isinstance(command, AskQuestion) and not command.slots.get("off_topic")
    return command.model_copy(update={"slots": {"unanswered": True}}) if is_question else command
