"""The core's one door: messages in, an outcome out. It reads the record and never writes to it."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import takewhile

from huoji import clock
from huoji.agents.actions import account, tickets
from huoji.agents.graph import build_graph
from huoji.agents.kit import Kit
from huoji.agents.models import Usage, metering
from huoji.agents.outcome import outcome_of
from huoji.agents.responses.wording import WORDING
from huoji.agents.state import ThreadState
from huoji.agents.steps.screen import MAX_TEXT
from huoji.agents.turn import InboundMessage, Outcome, Turn
from huoji.agents.understanding import short_answers
from huoji.agents.understanding.intents.labels import IntentPrediction
from huoji.messages import Incoming, Receipt, Reply
from huoji.shop.identity.visitor import Visitor
from huoji.store.conversations import Conversation
from huoji.store.transcript import Line

MERGED_TEXTS, MERGED_PHOTOS = 5, 10
LONGEST_TURN = timedelta(seconds=45)
DIRECT_ANSWER_TAKES = timedelta(milliseconds=250)


class Assistant:
    def __init__(self, kit: Kit) -> None:
        self.kit = kit
        self.graph = build_graph(kit)
        self._reading_ahead: asyncio.Task[IntentPrediction] | None = None

    def anticipate(self, message: Incoming) -> None:
        """Has the encoder's thread start on a message while it is being stored; the turn finds it cached."""
        idle = self._reading_ahead is None or self._reading_ahead.done()
        if message.kind == "message" and 0 < len(message.text) <= MAX_TEXT and idle:
            self._reading_ahead = asyncio.create_task(self.kit.classifier.classify(message.text))

    def next_turn(self, waiting: Sequence[Receipt]) -> Sequence[Receipt]:
        """Plain texts that wait together get one answer, and so does an album."""
        if album := waiting[0].message.album:
            return list(takewhile(lambda receipt: receipt.message.album == album, waiting[:MERGED_PHOTOS]))
        if len(waiting) == 1:
            return waiting
        return list(takewhile(lambda r: self._is_plain(r.message), waiting[:MERGED_TEXTS])) or waiting[:1]

    async def answer(self, conversation: Conversation, heard: Sequence[InboundMessage]) -> Outcome:
        message = heard[-1].message
        turn = self._begin(conversation, heard)
        before = turn.state.model_copy(update={"offers": dict(turn.state.offers)})
        identity = self.kit.shop.identity
        account.become(turn, await identity.visitor(message.key.channel, message.sender, message.customer_id))
        with metering() as usage:
            await self.graph.ainvoke({}, context=turn)
        return outcome_of(turn, before, usage)

    async def apologise(self, conversation: Conversation, heard: Sequence[InboundMessage]) -> Outcome:
        """For a message that keeps failing. The stored state is left behind, as it may be the cause."""
        language = conversation.state.get("language")
        turn = self._begin(replace(conversation, state={"language": language}), heard)
        filing = await tickets.file_ticket(
            turn, "failure", heard[0].text, reason="set_aside", priority="high"
        )
        if not conversation.taken_by:
            turn.say("chat.failure", reference=filing.ticket.reference)
        return outcome_of(turn, turn.state, Usage())

    def flood_notice(self, conversation: Conversation, message: Incoming) -> Reply:
        language = conversation.state.get("language") or message.language_hint or self.kit.persona.language
        reply_to = message.message_id if message.key.is_group else ""
        return Reply(text=WORDING.text(language, "chat.flood"), language=language, reply_to=reply_to)

    async def remember(self, before: Conversation, outcome: Outcome, lines: Sequence[Line]) -> None:
        """After the reply is stored, since a summary may take a model call."""
        await self.kit.memory.after_turn(before, lines, outcome.facts, outcome.state.get("orders", ()))

    def _begin(self, conversation: Conversation, heard: Sequence[InboundMessage]) -> Turn:
        state = ThreadState.model_validate(conversation.state)
        asked, state.awaited = state.awaited, None
        limits = [each.message.answer_by - DIRECT_ANSWER_TAKES for each in heard if each.message.answer_by]
        visitor = Visitor(conversation.key.channel, conversation.sender, conversation.customer_id)
        return Turn(
            self.kit, conversation, heard, visitor, state, min([*limits, clock.now() + LONGEST_TURN]), asked
        )

    def _is_plain(self, message: Incoming) -> bool:
        text, identity = message.text, self.kit.shop.identity
        if message.kind != "message" or message.attachments or message.fixed_reply is not None:
            return False
        return not (
            len(text) > MAX_TEXT
            or short_answers.resembles_yes(text)
            or short_answers.is_no(text)
            or short_answers.chosen_number(text)
            or identity.find_proof(text)
            or identity.find_link_code(text)
        )
