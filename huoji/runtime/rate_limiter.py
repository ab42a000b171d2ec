"""Rate limits over a moving window, shared through Redis when there is one."""

from collections import deque

from redis.asyncio import Redis
from redis.exceptions import RedisError

from huoji import clock

REDIS_REST_SECONDS = 5
SWEEP_SECONDS = 60

# The list holds when each slot in use becomes free, newest first. Redis has only the wall clock, and a
# wait longer than the span shows that it was set back.
_TAKE_SLOTS = """
local limit, span, cost = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local wait = tonumber(redis.call('LINDEX', KEYS[1], limit - cost) or 0) - now
if wait > span then redis.call('DEL', KEYS[1]) elseif wait > 0 then return wait end
for _ = 1, cost do redis.call('LPUSH', KEYS[1], now + span) end
redis.call('LTRIM', KEYS[1], 0, limit - 1)
redis.call('PEXPIRE', KEYS[1], span)
return 0
"""


class RateLimiter:
    """Counts uses of a named limit. While Redis is down each process keeps the limits by itself."""

    def __init__(self, redis: Redis | None = None) -> None:
        self._take_shared = redis.register_script(_TAKE_SLOTS) if redis else None
        self._redis_rests_until = 0.0
        self._free_at: dict[str, deque[float]] = {}
        self._next_sweep = 0.0

    async def pace(self, name: str, limit: int, seconds: int, cost: int = 1) -> float:
        """Use `cost` of `limit` slots per `seconds` and return 0, or return how long until they are free."""
        now = clock.monotonic()
        if self._take_shared and now >= self._redis_rests_until:
            try:
                return (
                    int(await self._take_shared([f"huoji:pace:{name}"], [limit, seconds * 1000, cost])) / 1000
                )
            except RedisError:
                self._redis_rests_until = now + REDIS_REST_SECONDS
        if now >= self._next_sweep:
            self._free_at = {name: slots for name, slots in self._free_at.items() if slots[0] > now}
            self._next_sweep = now + SWEEP_SECONDS
        slots = self._free_at.setdefault(name, deque(maxlen=limit))
        if len(slots) > limit - cost and slots[limit - cost] > now:
            return slots[limit - cost] - now
        slots.extendleft([now + seconds] * cost)
        return 0
