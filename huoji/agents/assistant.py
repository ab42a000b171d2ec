"""Runs one turn: messages in, an outcome out. It reads the database and never writes to it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import takewhile

from huoji import clock
from huoji.agents import accounts
from huoji.agents.dependencies import Dependencies
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.engine import Engine
from huoji.agents.dialogue.lookups import Lookups
from huoji.agents.dialogue.results import Result
from huoji.agents.dialogue.stack import without_expired
from huoji.agents.dialogue.state import DialogueState
from huoji.agents.dialogue.upgrade import load_state
from huoji.agents.flows.filing import TicketFiler
from huoji.agents.flows.registry import build_flows
from huoji.agents.flows.triage import Triage
from huoji.agents.graph import TurnState, build_graph
from huoji.agents.guard import Guard
from huoji.agents.models import Usage, metering
from huoji.agents.outcome import outcome_of
from huoji.agents.responses.parts import Locale, Message
from huoji.agents.responses.render import render
from huoji.agents.responses.wording import WORDING
from huoji.agents.turn import MAX_TEXT, InboundMessage, Outcome
from huoji.agents.understanding import fragments, short_answers
from huoji.agents.understanding.model.photos import describe_photos
from huoji.agents.understanding.model.reader import ModelReader
from huoji.agents.understanding.products.index import Indexer
from huoji.agents.understanding.reader import Reader
from huoji.messages import Incoming, Language, Receipt, Reply
from huoji.shop.identity.visitor import Visitor
from huoji.shop.orders.once_per_turn import fetching_once
from huoji.store.conversations import Conversation
from huoji.store.transcript import Line

MERGED_TEXTS, MERGED_PHOTOS = 5, 10
LONGEST_TURN = timedelta(seconds=45)
DIRECT_ANSWER_TAKES = timedelta(milliseconds=250)
WAIT_FOR_THE_REST = timedelta(seconds=1.5)


class Assistant:
    def __init__(self, dependencies: Dependencies) -> None:
        self.dependencies = dependencies
        shop, database, persona = dependencies.shop, dependencies.database, dependencies.persona
        self.triage = Triage(dependencies.complaints, dependencies.knowledge, dependencies.models)
        self._filer = TicketFiler(shop.tickets, persona, model_summarises=dependencies.models is not None)
        self._indexer = Indexer(shop.products)
        self.flows = build_flows(dependencies, self._filer, self.triage)
        engine, models = Engine(self.flows), dependencies.models
        model = ModelReader(dependencies, models, engine, self._locale) if models else None
        self._reader = Reader(self.flows, dependencies.classifier, shop, database, model)
        self.graph = build_graph(Guard(shop, database, persona), self._reader, engine, self._locale)

    def anticipate(self, message: Incoming) -> None:
        """Starts on a message while it is being stored."""
        if message.kind == "message" and 0 < len(message.text) <= MAX_TEXT:
            self._reader.read_ahead(message.text)

    def next_turn(self, waiting: Sequence[Receipt]) -> Sequence[Receipt]:
        """Plain texts that wait together get one answer, and so does an album."""
        if album := waiting[0].message.album:
            return list(takewhile(lambda receipt: receipt.message.album == album, waiting[:MERGED_PHOTOS]))
        together: list[Receipt] = []
        shop = self.dependencies.shop
        for receipt in waiting[:MERGED_TEXTS] if len(waiting) > 1 else ():
            numbered = [each for each in (*together, receipt) if shop.orders.numbers.find(each.message.text)]
            if not self._is_plain(receipt.message) or len(numbered) > 1:  # a proof could be for either order
                break
            together.append(receipt)
            if shop.identity.find_proof(receipt.message.text):
                break  # a turn tries one proof
        return together or waiting[:1]

    def patience(self, conversation: Conversation, waiting: Sequence[Receipt]) -> float:
        """How many more seconds to wait for the rest of a thought. Zero for anything that is complete."""
        last = waiting[-1]
        if (
            conversation.taken_by
            or len(waiting) >= MERGED_TEXTS
            or not all(self._is_plain(r.message) for r in waiting)
        ):
            return 0
        if not fragments.is_fragment(last.message.text):
            return 0
        if (question := load_state(conversation.state).question) and question.kind != "suggestion":
            return 0  # a few words are a whole answer
        if clock.is_ahead(last.received_at):
            return 0
        limits = [r.message.answer_by - WAIT_FOR_THE_REST for r in waiting if r.message.answer_by]
        return min(
            clock.seconds_until(min([*limits, last.received_at + WAIT_FOR_THE_REST])),
            WAIT_FOR_THE_REST.total_seconds(),
        )

    async def answer(self, conversation: Conversation, messages: Sequence[InboundMessage]) -> Outcome:
        message, before = messages[-1].message, load_state(conversation.state)
        visitor = await self.dependencies.shop.identity.visitor(
            message.key.channel, message.sender, message.customer_id
        )
        context = accounts.become(self._context(conversation, messages, without_expired(before)), visitor)
        with metering() as usage, fetching_once():
            if (models := self.dependencies.models) and models.sees_photos:
                staff_language = self.dependencies.persona.current.language
                await describe_photos(models, messages, staff_language, context.seconds_left / 2)
            turn = await self.graph.ainvoke(TurnState(context=context))
        return outcome_of(TurnState(**turn), before, usage, self.dependencies.persona.current.language)  # type: ignore[typeddict-item]

    async def apologise(self, conversation: Conversation, messages: Sequence[InboundMessage]) -> Outcome:
        """For a message that keeps failing. The stored state is left behind, as it may be the cause."""
        state = DialogueState(language=self._language(conversation, messages[-1].message))
        context = self._context(conversation, messages, state)
        filed = await self._filer.file(
            context, "failure", messages[0].text, reason="set_aside", priority="high"
        )
        apology = [] if conversation.taken_by else [Message("chat.failure", reference=filed.ticket.reference)]
        context = context.noting(Result(apology, effects=[filed]))
        reply, state = render(context, None, self._locale(context.language))
        turn = TurnState(context=replace(context, dialogue=state), reply=reply)
        return outcome_of(turn, state, Usage(), self.dependencies.persona.current.language)

    def flood_notice(self, conversation: Conversation, message: Incoming) -> Reply:
        language = self._language(conversation, message)
        reply_to = message.message_id if message.key.is_group else ""
        return Reply(text=WORDING.text(language, "chat.flood"), language=language, reply_to=reply_to)

    async def remember(self, before: Conversation, outcome: Outcome, lines: Sequence[Line]) -> None:
        """After the reply is stored, since a summary may take a model call."""
        await self.dependencies.memory.after_turn(before, lines, outcome.facts, outcome.orders)

    def _context(
        self, conversation: Conversation, messages: Sequence[InboundMessage], state: DialogueState
    ) -> Context:
        limits = [each.message.answer_by - DIRECT_ANSWER_TAKES for each in messages if each.message.answer_by]
        return Context(
            conversation,
            messages,
            Visitor(conversation.key.channel, conversation.sender, conversation.customer_id),
            state,
            Lookups(
                self.dependencies.shop, self.dependencies.knowledge, str(conversation.key), self._indexer
            ),
            deadline=min([*limits, clock.now() + LONGEST_TURN]),
        )

    def _language(self, conversation: Conversation, message: Incoming) -> Language:
        stored: Language | None = conversation.state.get("language")
        return stored or message.language_hint or self.dependencies.persona.current.language

    def _locale(self, language: Language) -> Locale:
        persona = self.dependencies.persona.current
        return Locale(language, self.dependencies.shop, persona.shop, persona.name)

    def _is_plain(self, message: Incoming) -> bool:
        text = message.text
        if message.kind != "message" or message.attachments or message.fixed_reply is not None:
            return False
        return not (
            message.outside_agent
            or len(text) > MAX_TEXT
            or short_answers.resembles_yes(text)
            or short_answers.is_no(text)
            or short_answers.chosen_number(text)
            or self.dependencies.shop.identity.find_link_code(text)
        )
