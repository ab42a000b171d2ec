"""Runs the server, and replaces its services when a setting that they are built from changes.

The new services start before the old ones stop. For that moment they are two servers on one database,
which the queues' leases allow, so no request is refused and no turn is cut off.
"""

import asyncio
import gc
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field

import structlog

from huoji.adapters.ports import Misconfigured
from huoji.bot.app import App, open_app
from huoji.bot.listener import Listener
from huoji.bot.serve import Role, serve
from huoji.config.directory import ShopDirectory
from huoji.config.errors import SetupError
from huoji.config.reloading import ConfigWatcher
from huoji.knowledge_base.encoders import Encoder
from huoji.knowledge_base.folder import Progress
from huoji.runtime.factories.search import open_encoder

log = structlog.get_logger()


@dataclass
class _Generation:
    """One set of services, from its start to its stop."""

    task: asyncio.Task[None] = field(init=False)
    app: App = field(init=False)
    ready: asyncio.Event = field(default_factory=asyncio.Event)
    stop: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass(frozen=True)
class _Supervisor:
    directory: ShopDirectory
    file: ConfigWatcher
    role: Role
    tell: Callable[[str], None]
    on_open: Callable[[], None]
    listener: Listener
    encoder: Encoder | None
    """Shared, since a second one would double the memory."""

    async def run(self, stop: asyncio.Event, progress: Progress | None) -> None:
        current = await self._start(progress)
        retiring: set[asyncio.Task[None]] = set()
        try:
            while True:
                restart = current.app.follower.restart
                await _first_of(current.task, stop, restart.wanted)
                if stop.is_set() or current.task.done():
                    break
                restart.wanted.clear()
                try:
                    old, current = current, await self._start(None)
                except Exception as error:
                    known = isinstance(error, SetupError | Misconfigured)
                    settings = current.app.follower.merged.directory.settings
                    restart.problem = settings.without_secrets(str(error) if known else repr(error))
                    log.error("The services run on with their old settings", reason=restart.problem)
                else:
                    old.stop.set()
                    retiring.add(task := asyncio.create_task(_retire(old)))
                    task.add_done_callback(retiring.discard)
                    restart.withdraw()
                restart.over.set()
        finally:
            current.stop.set()
            await asyncio.gather(current.task, *retiring)

    async def _start(self, progress: Progress | None) -> _Generation:
        generation = _Generation()
        generation.task = asyncio.create_task(self._serve(generation, progress))
        await _first_of(generation.task, generation.ready)
        if generation.task.done():
            generation.task.result()
        return generation

    async def _serve(self, generation: _Generation, progress: Progress | None) -> None:
        async with open_app(self.directory, progress, self.file, nullcontext(self.encoder)) as app:
            generation.app = app
            app.follower.restart.is_offered = True
            self.on_open()
            await serve(app, self.role, generation.stop, self.tell, self.listener, generation.ready.set)


async def supervise(
    directory: ShopDirectory,
    role: Role,
    stop: asyncio.Event,
    tell: Callable[[str], None],
    progress: Progress | None = None,
    on_open: Callable[[], None] = lambda: None,
) -> None:
    """Until `stop` is set. `on_open` is called between the slow part of a start and the first request."""
    file = ConfigWatcher(directory.folder / "huoji.toml", directory.config)
    listener = Listener(directory.settings.huoji_host, directory.settings.huoji_port)
    async with open_encoder(directory) as encoder:
        await _Supervisor(directory, file, role, tell, on_open, listener, encoder).run(stop, progress)


async def _retire(generation: _Generation) -> None:
    try:
        await generation.task
    except Exception:
        log.exception("The replaced services did not stop cleanly")
    del generation.app, generation.task
    gc.unfreeze()  # `serve` froze them, and nothing frozen is ever freed
    gc.collect()
    gc.freeze()


async def _first_of(task: asyncio.Task[None], *events: asyncio.Event) -> None:
    waits = [asyncio.create_task(event.wait()) for event in events]
    try:
        await asyncio.wait([task, *waits], return_when=asyncio.FIRST_COMPLETED)
    finally:
        for wait in waits:
            wait.cancel()
