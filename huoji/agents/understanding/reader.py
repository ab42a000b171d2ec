"""Turns what a customer wrote into commands: by rule, else by the model, else by the local classifier."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from huoji.agents.dialogue import stack
from huoji.agents.dialogue.commands import AskForPerson, AskQuestion, Command, GiveProof, Repeat, StartFlow
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flows
from huoji.agents.understanding import cues, fragments, urgent
from huoji.agents.understanding.clauses import is_question
from huoji.agents.understanding.entities import Entities, find_entities
from huoji.agents.understanding.intents.classifier import IntentClassifier
from huoji.agents.understanding.intents.labels import Intent, IntentPrediction
from huoji.agents.understanding.local import LocalReader
from huoji.agents.understanding.model.reader import ModelReader
from huoji.agents.understanding.model.turn import Message
from huoji.agents.understanding.numbers import awaiting_order, read_numbers
from huoji.agents.understanding.products.reader import by_code
from huoji.agents.understanding.rules import Rules
from huoji.shop.orders.numbers import series_of
from huoji.shop.shop import Shop
from huoji.store.database import Database


@dataclass
class Understood:
    commands: list[Command] = field(default_factory=list)
    predictions: list[IntentPrediction] = field(default_factory=list)
    """For the trace."""
    notes: dict[str, Any] = field(default_factory=dict)
    """Likewise: why the model failed, or what it wrote that was refused."""


class Reader:
    def __init__(
        self,
        flows: Flows,
        classifier: IntentClassifier,
        shop: Shop,
        database: Database,
        model: ModelReader | None = None,
    ) -> None:
        self._model = model
        self._flows = flows
        self._classifier = classifier
        self._shop = shop
        self._rules = Rules(flows, database)
        self._local = LocalReader(flows)
        self._ahead: tuple[str, asyncio.Task[list[IntentPrediction]]] | None = None

    def read_ahead(self, text: str) -> None:
        """Has an idle classifier start on a text whose turn is about to come."""
        if self._ahead is None or self._ahead[1].done():
            self._ahead = text, asyncio.create_task(self._label(text))

    async def read(self, texts: Sequence[str], context: Context) -> Understood:
        """Each text is read as if those before it had been answered."""
        understood = Understood()
        for group in await self._grouped(fragments.joined(texts), context):
            pieces = [await self._with_order_marked(text, context) for text in group]
            text = "\n".join(pieces)
            entities = self._entities(text)
            commands = await self._by_rule(text, entities, context) or await self._classify(
                pieces, entities, context, understood
            )
            understood.commands += commands
            for command in commands:
                context = replace(context, dialogue=stack.apply(context.dialogue, command, self._flows)[0])
        return understood

    async def _with_order_marked(self, text: str, context: Context) -> str:
        """In a shop whose orders run from #7201, the 7206 of "need one for 7206" is an order's number."""
        entities, waiting = self._entities(text), awaiting_order(context, self._flows)
        may_be_the_proof = waiting and waiting.texts("orders") and entities.any_proof in entities.plain
        if entities.orders or not entities.plain or entities.is_bare or may_be_the_proof:
            return text
        series, outside_addresses = await self._shop.orders.series(), cues.without("address", text)
        for number in entities.plain:
            is_round = number.isdigit() and number.endswith("00")  # a price or a budget
            if series_of(number) in series and number.lower() in outside_addresses and not is_round:
                written = rf"(?<![\d#])(?={re.escape(number)}(?!\d))"
                return re.sub(written, "#", text, count=1, flags=re.IGNORECASE)
        return text

    async def _grouped(self, texts: Sequence[str], context: Context) -> Sequence[Sequence[str]]:
        """Messages that came together are one call to the model, unless one must not be overlooked."""
        if len(texts) == 1 or not (self._model and self._model.available):
            return [[text] for text in texts]
        for text in texts:
            entities = self._entities(text)
            if entities.has_numbers or await self._by_rule(text, entities, context):
                return [[text] for text in texts]
        return [texts]

    async def _by_rule(self, text: str, entities: Entities, context: Context) -> list[Command]:
        if entities.is_bare and (product := await by_code(text, context)):
            return product
        commands, question = await self._rules.read(text, entities, context), context.dialogue.question
        # Only the model knows what a yes to its own question means.
        is_for_the_model = question and question.kind == "clarify" and self._model and self._model.available
        return [] if is_for_the_model and commands == [Repeat()] else commands

    def _entities(self, text: str) -> Entities:
        return find_entities(text, self._shop.orders.numbers, self._shop.identity)

    async def _predict(self, text: str) -> list[IntentPrediction]:
        if self._ahead and self._ahead[0] == text:
            (_, reading), self._ahead = self._ahead, None
            return await reading
        return await self._label(text)

    async def _label(self, text: str) -> list[IntentPrediction]:
        """The model reads a plain question itself, so no more than that need be known of it."""
        is_for_the_model = self._model and self._model.available
        plain = self._classifier.plain_question(text) if is_for_the_model else None
        return [plain] if plain else await self._classifier.read(text)

    async def _classify(
        self, pieces: Sequence[str], entities: Entities, context: Context, understood: Understood
    ) -> list[Command]:
        text = "\n".join(pieces)
        predictions = [each for piece in pieces for each in await self._predict(piece)]
        understood.predictions += predictions
        whole = predictions[0] if len(predictions) == 1 else await self._classifier.classify(text)
        parts = [(prediction, self._entities(prediction.text)) for prediction in predictions]
        locally = partial(self._local.read, text, parts, entities, context)
        if (needed := urgent.for_staff(whole, entities.orders)) is None:
            if self._model and self._model.available and not await context.lookups.is_corrected(text):
                message = Message(text, entities, predictions)
                return await self._model.read(message, context, locally, understood.notes)
            return await locally()
        commands = await locally()
        numbers = await read_numbers(
            entities, context, awaiting_order(context, self._flows), among_details=True
        )
        proofs = [each for each in commands if isinstance(each, GiveProof)] or numbers.commands
        return [
            *proofs,
            needed,
            *(each for each in commands if self._stands_beside(each, needed, len(parts))),
        ]

    def _stands_beside(self, command: Command, needed: StartFlow, parts: int) -> bool:
        """The ticket holds the whole message, so little else of it needs doing."""
        if isinstance(command, AskQuestion):
            return parts > 1 and is_question(command.text)
        is_refund = isinstance(command, StartFlow) and self._flows[command.flow].intent == Intent.REFUND
        return is_refund and not isinstance(needed, AskForPerson)
