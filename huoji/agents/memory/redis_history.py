"""A conversation's recent messages in Redis, laid out as langchain-community's class of this name has them.

That class blocks and is deprecated. A message's id is that of its line in the transcript.
"""

import json
from collections.abc import Sequence

from langchain_core.messages import BaseMessage, message_to_dict, messages_from_dict
from redis.asyncio import Redis

MOST_MESSAGES = 40
TTL_SECONDS = 24 * 3600

# With a previous id, append only behind that message. Without, replace the list, unless the
# messages were read from the database before it was erased.
_WRITE = """
local previous, first, most, ttl = unpack(ARGV, 1, 4)
if tonumber(first) <= tonumber(redis.call('GET', KEYS[2]) or 0) then return 0 end
if previous == '' then
    redis.call('DEL', KEYS[1])
else
    local newest = redis.call('LINDEX', KEYS[1], 0)
    if not (newest and string.find(newest, '"id": "' .. previous .. '"', 1, true)) then return 0 end
end
redis.call('LPUSH', KEYS[1], unpack(ARGV, 5))
redis.call('LTRIM', KEYS[1], 0, most - 1)
redis.call('EXPIRE', KEYS[1], ttl)
return 1
"""


class RedisChatMessageHistory:
    def __init__(self, session_id: str, redis: Redis) -> None:
        self.key = f"message_store:{session_id}"
        self._erased_key = f"message_store_erased:{session_id}"
        self._redis = redis

    async def aget_messages(self) -> list[BaseMessage]:
        """Oldest first."""
        items = await self._redis.lrange(self.key, 0, -1)
        return messages_from_dict([json.loads(item) for item in reversed(items)])

    async def aadd_messages(self, messages: Sequence[BaseMessage], *, after: int) -> bool:
        """Adds nothing and returns False unless the newest message has the id `after`."""
        return await self._write(messages, str(after))

    async def areplace(self, messages: Sequence[BaseMessage]) -> None:
        await self._write(messages, "")

    async def aclear(self, *, through: int) -> None:
        """Messages up to this id are refused from now on: a write may be under way somewhere."""
        async with self._redis.pipeline() as both:
            both.set(self._erased_key, through, ex=TTL_SECONDS)
            both.delete(self.key)
            await both.execute()

    async def _write(self, messages: Sequence[BaseMessage], previous: str) -> bool:
        if not messages:
            return True
        items = [json.dumps(message_to_dict(message)) for message in messages[-MOST_MESSAGES:]]
        settings = (previous, str(messages[0].id), MOST_MESSAGES, TTL_SECONDS)
        return bool(await self._redis.eval(_WRITE, 2, self.key, self._erased_key, *settings, *items))
