import pytest
from redis.asyncio import Redis

from huoji.runtime.rate_limiter import RateLimiter
from tests.servers import free_port


@pytest.fixture(params=["process", "redis", "redis is down"])
async def rate_limiter(request):
    if request.param == "process":
        yield RateLimiter()
        return
    down = f"redis://127.0.0.1:{free_port()}"
    async with Redis.from_url(
        request.getfixturevalue("redis_url") if request.param == "redis" else down
    ) as r:
        yield RateLimiter(r)


async def test_slots_are_counted_by_name_and_cost(rate_limiter):
    assert await rate_limiter.pace("a", 5, 600, cost=3) == 0
    assert 500 < await rate_limiter.pace("a", 5, 600, cost=3) <= 600
    assert [await rate_limiter.pace("a", 5, 600) > 0 for _ in range(3)] == [False, False, True]
    assert await rate_limiter.pace("b", 5, 600) == 0


async def test_slots_come_free_one_by_one(skip_ahead):
    rate_limiter = RateLimiter()
    await rate_limiter.pace("a", 2, 100)
    skip_ahead(seconds=70)
    await rate_limiter.pace("a", 2, 100)
    skip_ahead(seconds=70)
    assert [await rate_limiter.pace("a", 2, 100) > 0 for _ in range(2)] == [False, True]


async def test_processes_share_their_limits(redis_url):
    async with Redis.from_url(redis_url) as redis:
        assert [await RateLimiter(redis).pace("a", 1, 600) > 0 for _ in range(2)] == [False, True]
