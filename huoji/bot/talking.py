"""Runs the bot for `huoji chat`, beside any server that is running."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from huoji.adapters.terminal import TerminalChannel
from huoji.bot import schedule
from huoji.bot.app import App
from huoji.bot.wiring import build_outbox_handlers, build_staff
from huoji.messages import Reply
from huoji.runtime.periodic_tasks import repeat
from huoji.runtime.sender import Sender

SHOWN_BUTTONS = ("choice", "confirm", "feedback")


@asynccontextmanager
async def open_terminal(app: App) -> AsyncIterator[TerminalChannel]:
    terminal = TerminalChannel(app.gateway)
    staff = build_staff(app)
    worker = app.worker({terminal.name: terminal}, staff.relay, limit_floods=False)
    sender = Sender(app.database, app.signals, {}, build_outbox_handlers(app, staff))
    consumers = [(consumer, asyncio.create_task(consumer.run())) for consumer in (worker, sender)]
    timed = [asyncio.create_task(repeat(*task)) for task in schedule.keeping_current(app)]
    try:
        yield terminal
    finally:
        for task in timed:
            task.cancel()
        for consumer, task in consumers:
            consumer.stop()
            await task
        await asyncio.wait(timed)


def as_one(replies: Sequence[Reply]) -> dict[str, Any]:
    """An exchange as `huoji chat --json` prints it. Notices that were waiting come first in the text."""
    answer = next((reply for reply in reversed(replies) if reply.intent), Reply(text=""))
    return {
        "text": "\n\n".join(reply.text for reply in replies),
        "intent": answer.intent,
        "sources": list(answer.sources),
        "tools": list(answer.tools),
        "buttons": [button.label for button in answer.buttons if button.kind in SHOWN_BUTTONS],
        "model_calls": answer.model_calls,
    }
