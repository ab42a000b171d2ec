"""Keeps the event loop responsive when hundreds of tasks become ready at once."""

import asyncio

PASSES = 4


class Turnstile:
    """Lets one task through for every few passes of the event loop.

    Without it, each pass runs a step of every task, and a callback that is due waits seconds for its turn.
    """

    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    async def wait(self) -> None:
        async with self._lock:
            for _ in range(PASSES):
                await asyncio.sleep(0)
