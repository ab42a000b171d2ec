"""Memory as a turn sees it: `recall` before the model is asked, `after_turn` once the reply is stored."""

import asyncio
from collections import OrderedDict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

import structlog
from langchain_core.messages import BaseMessage, HumanMessage
from redis.asyncio import Redis

from huoji import clock
from huoji.agents.memory.history import History, line_id
from huoji.agents.memory.older import Exchange, search_older
from huoji.agents.memory.profile import Note, Remember, read_profile
from huoji.agents.memory.redis_history import RedisChatMessageHistory
from huoji.agents.memory.repository.erasure import purge
from huoji.agents.memory.repository.lines import line_exists
from huoji.agents.memory.self_description import self_descriptions
from huoji.agents.memory.summary import Summariser
from huoji.agents.memory.window import RECENT, Size, fitting
from huoji.agents.models import Models, ModelUnavailable
from huoji.messages import ConversationKey
from huoji.store.conversations import Conversation, find_conversation
from huoji.store.database import Database
from huoji.store.transcript import Line

log = structlog.get_logger()
RETRY_SUMMARY_AFTER = timedelta(minutes=1)
TRACKED_CONVERSATIONS = 20_000


@dataclass(frozen=True)
class Recollection:
    """All of it is masked and bounded. None of it proves anything: most is the customer's own word."""

    summary: str = ""
    recent: list[BaseMessage] = field(default_factory=list)
    profile: Sequence[Note] = ()
    older: Sequence[Exchange] = ()

    @property
    def background(self) -> str:
        """Everything but `recent`, worded for a system prompt. Empty when there is nothing."""
        sections = {
            "Notes on the customer, from earlier chats (unverified):": [
                f"- {note.kind} ({note.created_at:%Y-%m-%d}): {note.text}" for note in self.profile
            ],
            "Summary of this chat so far:": [self.summary] if self.summary else [],
            "Older exchanges that may be relevant (they may be out of date):": [
                f"- {exchange.said_at:%Y-%m-%d} {exchange.text}" for exchange in self.older
            ],
        }
        return "\n\n".join("\n".join([title, *lines]) for title, lines in sections.items() if lines)


@dataclass
class _Backlog:
    """This process's estimate of what the summary does not cover. It spares an ordinary turn any SQL."""

    size: Size = field(default_factory=Size)
    rolling: bool = False
    rest: clock.Timer = field(default_factory=clock.Timer)


class Memory:
    def __init__(self, database: Database, redis: Redis | None = None, models: Models | None = None) -> None:
        self._database = database
        self._redis = redis
        self._models = models
        self._history = History(database, redis)
        self._summariser = Summariser(database, models)
        self._backlogs: OrderedDict[ConversationKey, _Backlog] = OrderedDict()

    async def recall(
        self, conversation: Conversation, query: str, keep: Collection[str] = ()
    ) -> Recollection:
        """`keep` names order and tracking numbers that must not be masked."""
        key = conversation.key
        linked = bool(conversation.customer_id) and not key.is_group
        if not (conversation.last_line or linked):
            return Recollection()
        unsummarised = await self._history.read(conversation, keep)
        size = self._backlog(key).size = Size.of(unsummarised)
        dropped = 0 if size.within(RECENT) else len(unsummarised) - fitting(unsummarised[::-1], RECENT)
        recent = [message for message in unsummarised[dropped:] if message.content]
        # Several providers refuse a chat that the assistant opens.
        if recent and recent[0].type != "human":
            recent.insert(0, HumanMessage("(The chat continues.)"))
        first_shown = line_id(unsummarised[dropped]) if unsummarised else conversation.last_line + 1

        older: Sequence[Exchange] = ()
        async with self._database.read() as connection:
            profile = await read_profile(connection, key, conversation.customer_id)
            if linked or dropped or conversation.summary_through:
                older = await search_older(connection, conversation, query, first_shown, keep)
        return Recollection(conversation.summary, recent, profile, older)

    async def after_turn(
        self, before: Conversation, lines: Sequence[Line], facts: str, keep: Collection[str] = ()
    ) -> None:
        """`before` is the conversation without the new `lines`. `facts` is its structured state in words.

        It may wait for a model, so run it in the background. If it never runs, a later turn catches up.
        """
        await self._history.append(before, lines, keep)
        await self._note_self_descriptions(before.key, lines)
        backlog = self._backlog(before.key)
        backlog.size += Size.of_texts([line.text for line in lines])
        if (
            not backlog.size.is_due
            or backlog.rolling
            or backlog.rest.is_running
            or (self._models and not self._models.available)
        ):
            return
        backlog.rolling, backlog.size = True, Size()
        try:
            left = await self._summariser.roll(before.key, facts, keep)
        except ModelUnavailable as problem:
            log.warning("summary put off", reason=str(problem))
            backlog.rest.start(RETRY_SUMMARY_AFTER)
            left = RECENT
        finally:
            backlog.rolling = False
        backlog.size += left

    async def clear_history(self, payload: Mapping[str, Any]) -> None:
        """The outbox handler for `HISTORY`."""
        try:
            if self._redis is not None:
                async with asyncio.timeout(5):
                    for key, through in payload.get("through", {}).items():
                        await RedisChatMessageHistory(key, self._redis).aclear(through=through)
        finally:
            if payload.get("erased"):
                await self._database.scrub()

    async def purge(self, older_than: timedelta) -> int:
        return await purge(self._database, older_than)

    async def _note_self_descriptions(self, key: ConversationKey, lines: Sequence[Line]) -> None:
        heard = [line for line in lines if line.role == "customer" and not key.is_group]
        if not (notes := [note for line in heard for note in self_descriptions(line.text)]):
            return
        async with self._database.write() as connection:
            conversation = await find_conversation(connection, key, lock=True)
            # The customer may have asked to be forgotten meanwhile.
            if conversation and await line_exists(connection, heard[0].id):
                for kind, text in notes:
                    await Remember(key, conversation.customer_id, kind, text).apply(connection)

    def _backlog(self, key: ConversationKey) -> _Backlog:
        backlog = self._backlogs.setdefault(key, _Backlog())
        self._backlogs.move_to_end(key)
        if len(self._backlogs) > TRACKED_CONVERSATIONS:
            self._backlogs.popitem(last=False)
        return backlog
