import pytest
from redis.asyncio import Redis

from huoji.runtime.pacing import Pacer
from tests.servers import free_port


@pytest.fixture(params=["process", "redis", "redis is down"])
async def pacer(request):
    if request.param == "process":
        yield Pacer()
        return
    down = f"redis://127.0.0.1:{free_port()}"
    async with Redis.from_url(
        request.getfixturevalue("redis_url") if request.param == "redis" else down
    ) as r:
        yield Pacer(r)


async def test_slots_are_counted_by_name_and_cost(pacer):
    assert await pacer.pace("a", 5, 600, cost=3) == 0
    assert 500 < await pacer.pace("a", 5, 600, cost=3) <= 600
    assert [await pacer.pace("a", 5, 600) > 0 for _ in range(3)] == [False, False, True]
    assert await pacer.pace("b", 5, 600) == 0


async def test_slots_come_free_one_by_one(skip_ahead):
    pacer = Pacer()
    await pacer.pace("a", 2, 100)
    skip_ahead(seconds=70)
    await pacer.pace("a", 2, 100)
    skip_ahead(seconds=70)
    assert [await pacer.pace("a", 2, 100) > 0 for _ in range(2)] == [False, True]


async def test_processes_share_their_limits(redis_url):
    async with Redis.from_url(redis_url) as redis:
        assert [await Pacer(redis).pace("a", 1, 600) > 0 for _ in range(2)] == [False, True]
