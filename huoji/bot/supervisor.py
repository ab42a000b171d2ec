"""Runs the server, and replaces its services when a setting that they are built from changes.

The new services start before the old ones stop. For that moment they are two servers on one database,
which the queues' leases allow, so no request is refused and no turn is cut off.
"""

import asyncio
import gc
from collections.abc import Callable
from dataclasses import dataclass, field

import structlog

from huoji.adapters.ports import Misconfigured
from huoji.bot.app import App, assemble_app
from huoji.bot.listener import Listener
from huoji.bot.serve import Role, serve
from huoji.bot.waiting import first_of
from huoji.config.directory import ShopDirectory
from huoji.config.errors import SetupError
from huoji.config.reloading import ConfigWatcher
from huoji.knowledge_base.encoders import Encoder
from huoji.knowledge_base.encoders.pending import PendingEncoder
from huoji.runtime.background_work import BackgroundWork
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
    background_work: BackgroundWork

    async def run(self, stop: asyncio.Event) -> None:
        current = await self._start(is_replacement=False)
        preparing = asyncio.create_task(self._prepare_encoder())
        retiring: set[asyncio.Task[None]] = set()
        try:
            while True:
                restart = current.app.follower.restart
                await first_of(stop, restart.wanted, task=current.task)
                if stop.is_set() or current.task.done():
                    break
                restart.wanted.clear()
                try:
                    old, current = current, await self._start(is_replacement=True)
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
            preparing.cancel()
            await asyncio.wait([preparing])
            await asyncio.gather(current.task, *retiring)

    async def _prepare_encoder(self) -> None:
        if isinstance(self.encoder, PendingEncoder):
            with self.background_work.step("encoder") as progress:
                await self.encoder.prepare(progress)

    async def _start(self, *, is_replacement: bool) -> _Generation:
        generation = _Generation()
        generation.task = asyncio.create_task(self._serve(generation, is_replacement))
        await first_of(generation.ready, task=generation.task)
        if generation.task.done():
            generation.task.result()
        return generation

    async def _serve(self, generation: _Generation, is_replacement: bool) -> None:
        async with assemble_app(self.directory, self.encoder, self.background_work, self.file) as app:
            generation.app = app
            app.follower.restart.is_offered = True
            self.on_open()
            await serve(
                app,
                self.role,
                generation.stop,
                self.tell,
                self.listener,
                generation.ready.set,
                is_replacement=is_replacement,
            )


async def supervise(
    directory: ShopDirectory,
    role: Role,
    stop: asyncio.Event,
    tell: Callable[[str], None],
    on_open: Callable[[], None] = lambda: None,
) -> None:
    """Until `stop` is set. `on_open` is called once the database is open, before the first request."""
    file = ConfigWatcher(directory.folder / "huoji.toml", directory.config)
    listener = Listener(directory.settings.huoji_host, directory.settings.huoji_port)
    async with open_encoder(directory, wait=False) as encoder:
        work = BackgroundWork(encoder if isinstance(encoder, PendingEncoder) else None)
        await _Supervisor(directory, file, role, tell, on_open, listener, encoder, work).run(stop)


async def _retire(generation: _Generation) -> None:
    try:
        await generation.task
    except Exception:
        log.exception("The replaced services did not stop cleanly")
    del generation.app, generation.task
    gc.unfreeze()  # `serve` froze them, and nothing frozen is ever freed
    gc.collect()
    gc.freeze()
