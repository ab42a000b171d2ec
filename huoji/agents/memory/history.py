"""The lines since the summary: from Redis while it is there and up to date, otherwise from the database."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from datetime import timedelta
from typing import TypeVar

import structlog
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from redis.asyncio import Redis
from redis.exceptions import RedisError

from huoji import clock
from huoji.agents.memory.redis_history import MOST_MESSAGES, RedisChatMessageHistory
from huoji.agents.memory.repository.lines import unsummarised_lines
from huoji.agents.models.tokens import clip
from huoji.store.conversations import Conversation
from huoji.store.database import Database
from huoji.store.transcript import Line
from huoji.text.masking import mask

log = structlog.get_logger()
T = TypeVar("T")

LINE_TOKENS = 500
STAFF_MARK = "[A member of staff wrote] "
REDIS_WAIT_SECONDS = 0.5
REDIS_PAUSE = timedelta(seconds=5)


def as_message(line: Line, keep: Collection[str] = ()) -> BaseMessage:
    # Masked before it is cut: half a number would no longer be recognised.
    text = clip(mask(line.text, keep), LINE_TOKENS)
    if line.role == "customer":
        return HumanMessage(text, id=str(line.id))
    return AIMessage(STAFF_MARK + text if line.role == "staff" else text, id=str(line.id))


def line_id(message: BaseMessage) -> int:
    return int(message.id or 0)


class History:
    def __init__(self, database: Database, redis: Redis | None) -> None:
        self._database = database
        self._redis = redis
        self._pause = clock.Timer()

    async def read(self, conversation: Conversation, keep: Collection[str]) -> list[BaseMessage]:
        if conversation.last_line <= conversation.summary_through:
            return []
        messages = await self._try(conversation, RedisChatMessageHistory.aget_messages)
        if not messages or messages[-1].id != str(conversation.last_line):
            messages = await self._rebuild(conversation, keep)
        return [message for message in messages if line_id(message) > conversation.summary_through]

    async def append(self, before: Conversation, lines: Sequence[Line], keep: Collection[str]) -> None:
        if self._redis is None:
            return
        messages = [as_message(line, keep) for line in lines]
        if not before.last_line:
            await self._try(before, lambda cache: cache.areplace(messages))
            return
        added = await self._try(before, lambda cache: cache.aadd_messages(messages, after=before.last_line))
        if added is False:
            await self._rebuild(before, keep)

    async def _rebuild(self, conversation: Conversation, keep: Collection[str]) -> list[BaseMessage]:
        async with self._database.read() as connection:
            lines = await unsummarised_lines(connection, conversation, MOST_MESSAGES, newest=True)
        messages = [as_message(line, keep) for line in lines]
        await self._try(conversation, lambda cache: cache.areplace(messages))
        return messages

    async def _try(
        self, conversation: Conversation, use: Callable[[RedisChatMessageHistory], Awaitable[T]]
    ) -> T | None:
        """None without Redis, or when it fails or holds something else."""
        if self._redis is None or self._pause.is_running:
            return None
        try:
            async with asyncio.timeout(REDIS_WAIT_SECONDS):
                return await use(RedisChatMessageHistory(str(conversation.key), self._redis))
        except (RedisError, OSError) as error:
            if not self._pause.is_running:
                log.warning("Redis failed; chat history comes from the database", error=type(error).__name__)
            self._pause.start(REDIS_PAUSE)
        except (ValueError, KeyError, TypeError):
            log.warning("the chat history in Redis is unreadable, and is rebuilt")
        return None
