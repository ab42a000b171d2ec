"""`huoji serve`: the channels, the workers and the web pages in one process."""

import asyncio
import gc
import signal
import sys
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, suppress
from typing import Any, Literal

import structlog
from aiohttp import web

from huoji.adapters.registry import capabilities_of
from huoji.bot import schedule
from huoji.bot.app import App
from huoji.bot.catching_up import CatchUp
from huoji.bot.listener import Listener
from huoji.bot.waiting import first_of
from huoji.bot.wiring import build_api, build_channels, build_console, build_outbox_handlers, build_staff
from huoji.console.app import mount_console
from huoji.runtime.consumer import QueueConsumer
from huoji.runtime.http import health
from huoji.runtime.periodic_tasks import repeat
from huoji.runtime.sender import Sender

Role = Literal["all", "intake", "worker"]

GRACE_SECONDS = 25
YOUNG_OBJECTS = 20_000  # at the default of 700, a turn would be interrupted by several collections
SWITCH_SECONDS = 0.001  # at the default of 0.005, a thread that reads a manual delays each step of a turn

log = structlog.get_logger()


async def serve(
    app: App,
    role: Role,
    stop: asyncio.Event,
    tell: Callable[[str], None],
    listener: Listener | None = None,
    on_ready: Callable[[], None] = lambda: None,
    *,
    is_replacement: bool = False,
) -> None:
    """Runs one set of services until `stop` is set. `tell` shows the owner the addresses to open.

    A first set listens at once. A replacement leaves the port to the old set until it can answer itself.
    """
    staff = build_staff(app)
    channels = build_channels(app, staff)
    staff.attach(channels)
    takes_in, works = role != "worker", role != "intake"
    consumers: list[QueueConsumer[Any]] = []
    if works:
        app.gateway.on_arrival = app.assistant.anticipate
        outbox_handlers = build_outbox_handlers(app, staff) | staff.outbox_handlers
        consumers.append(
            app.worker(channels, staff.relay, limit_floods=app.directory.settings.huoji_rate_limits)
        )
        consumers.append(Sender(app.database, app.signals, channels, outbox_handlers))

    web_app = web.Application(middlewares=[health.refuse_while_full])
    web_app.add_routes(health.routes(app.database, app.settings.huoji_metrics_token, stop))
    if takes_in:
        web_app.add_routes(build_api(app, channels))
        web_app.add_routes(route for each in channels.values() for route in each.routes())
        chat_page = next(filter(None, (capabilities_of(name).page for name in channels)), None)
        addresses = await mount_console(web_app, build_console(app), chat_page)
    async with AsyncExitStack() as stack:
        for channel in channels.values():
            stack.push_async_callback(channel.close)
        catch_up = CatchUp(app)
        catching_up = _start(stack, stop, catch_up.run())
        if is_replacement:
            await first_of(catch_up.can_answer, stop)
            if catching_up[0].done():
                catching_up[0].result()
        listener = listener or Listener(app.settings.huoji_host, app.settings.huoji_port)
        await stack.enter_async_context(listener.serving(web_app))
        timed = [*schedule.keeping_current(app), *schedule.housekeeping(app), (15, staff.watch)]
        timed.append((2, staff.disk_alert(app.directory.data).check))
        background = _start(stack, stop, app.signals.run(), *(repeat(*task) for task in timed))
        intake = _start(stack, stop, *(each.receive() for each in channels.values() if takes_in))
        # What start-up made is never garbage, and walking it would stall the loop at each full collection.
        gc.freeze()
        gc.set_threshold(YOUNG_OBJECTS)
        gc.enable()
        sys.setswitchinterval(SWITCH_SECONDS)
        log.info("Listening", shop=app.directory.config.name, role=role, channels=list(channels))
        for line in addresses if takes_in else ():
            tell(line)
        on_ready()

        await first_of(catch_up.can_answer, stop)  # Until then, messages wait in the inbox.
        gc.collect()
        gc.freeze()  # The models and passages too.
        consumers = [] if stop.is_set() else consumers
        consuming = _start(stack, stop, *(consumer.run() for consumer in consumers))
        await stop.wait()
        log.info("Stopping once the turns in flight are done")
        await _cancel([*intake, *catching_up])
        await listener.stop_accepting(web_app)
        with suppress(TimeoutError):
            async with asyncio.timeout(GRACE_SECONDS):
                for consumer, task in zip(consumers, consuming, strict=True):
                    consumer.stop()
                    await task
    for task in (*background, *intake, *catching_up):
        if not task.cancelled():
            task.result()


def stop_on_signals(stop: asyncio.Event) -> None:
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))


def _start(
    stack: AsyncExitStack, stop: asyncio.Event, *jobs: Coroutine[Any, Any, None]
) -> list[asyncio.Task[None]]:
    """A job that dies stops the process, which is better restarted than left half alive."""
    tasks = [asyncio.create_task(job) for job in jobs]
    for task in tasks:
        task.add_done_callback(lambda done: stop.set() if not done.cancelled() and done.exception() else None)
    stack.push_async_callback(_cancel, tasks)
    return tasks


async def _cancel(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
