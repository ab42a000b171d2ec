import asyncio

from huoji.turnstile import Turnstile


async def test_a_crowd_passes_in_order_and_others_run_in_between():
    turnstile, events = Turnstile(), []

    async def one_of_the_crowd(number):
        await turnstile.wait()
        events.append(number)

    async def callback():
        while 49 not in events:
            events.append("callback")
            await asyncio.sleep(0)

    await asyncio.gather(callback(), *map(one_of_the_crowd, range(50)))

    assert [each for each in events if each != "callback"] == list(range(50))
    assert all(events[events.index(number) - 1] == "callback" for number in range(50))
