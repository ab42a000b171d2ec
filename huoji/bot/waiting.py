"""Waiting for whichever comes first."""

import asyncio


async def first_of(*events: asyncio.Event, task: asyncio.Task[None] | None = None) -> None:
    waits = [asyncio.create_task(event.wait()) for event in events]
    try:
        await asyncio.wait([*waits, *filter(None, [task])], return_when=asyncio.FIRST_COMPLETED)
    finally:
        for wait in waits:
            wait.cancel()
