import asyncio

import pytest
from redis.asyncio import Redis

from huoji.runtime.signals import RedisSignals


@pytest.mark.parametrize("topic", ["inbox", "activity"])
async def test_a_signal_reaches_another_process_also_after_redis_is_emptied(redis_url, topic):
    async with Redis.from_url(redis_url) as redis:
        here, there = RedisSignals(redis), RedisSignals(redis)
        relays = [asyncio.create_task(signals.run()) for signals in (here, there)]
        for _ in range(2):
            with there.listen(topic) as subscription:
                heard = asyncio.create_task(subscription.wait(3600))
                async with asyncio.timeout(60):
                    while not heard.done():
                        here.notify(topic)
                        await asyncio.sleep(0.05)
            await redis.flushall()
        assert not any(relay.done() for relay in relays)
        for relay in relays:
            relay.cancel()
        await asyncio.wait(relays)
