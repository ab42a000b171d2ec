"""Keeps a process's settings in step with huoji.toml and with what the console has stored."""

import asyncio
from dataclasses import replace

import structlog

from huoji import clock
from huoji.config.directory import ShopDirectory
from huoji.config.merging import merge
from huoji.config.paths import as_data, value_at
from huoji.config.reloading import ConfigWatcher, apply_config, channels_differ
from huoji.live import Live
from huoji.store import settings as store
from huoji.store.database import Database
from huoji.store.settings import SettingChange, StoredSettings

log = structlog.get_logger()


class Restart:
    """How a process is asked to build its services again. Only `huoji serve` answers."""

    def __init__(self) -> None:
        self.is_offered = False
        self._is_withdrawn = False
        self.wanted = asyncio.Event()
        self.over = asyncio.Event()
        self.over.set()
        self.problem: str | None = None
        """Why the last one failed, which left the old services running."""

    def withdraw(self) -> None:
        """The services have been replaced, and the new ones follow the settings from here on."""
        self._is_withdrawn = True

    def ask(self) -> None:
        if self.is_offered and not self._is_withdrawn:
            self.over.clear()
            self.wanted.set()


class SettingsFollower:
    def __init__(
        self, written: ShopDirectory, file: ConfigWatcher, stored: StoredSettings, database: Database
    ) -> None:
        self._written = written
        self._database = database
        self._lock = asyncio.Lock()
        self._applied = (file.config, stored)
        self.file = file
        self.merged = merge(self.written, file.saved_at, stored)
        """The settings that are wanted. Until a restart, the services may run on older ones."""
        self.started_with = self.merged.directory
        self.config = Live(self.started_with.config)
        self.restart = Restart()
        for name in self.set_aside:
            log.warning("A connection from the console does not fit the environment, and is off", name=name)

    @property
    def written(self) -> ShopDirectory:
        """The last good file and the environment, without the console's changes."""
        return replace(self._written, config=self.file.config)

    @property
    def set_aside(self) -> set[str]:
        """Stored connections that cannot be used with this environment."""
        return self._applied[1].connections.keys() - self.merged.connections.keys()

    @property
    def problem(self) -> str | None:
        return self.file.problem or self.restart.problem

    async def follow(self) -> None:
        await self.file.check()
        await self.refresh()

    async def refresh(self) -> None:
        """Applies whatever has changed."""
        async with self._lock:
            try:
                async with self._database.read() as connection:
                    stored = await store.read(connection)
            except Exception:
                self._apply(self._applied[1])  # the file counts while the database is away
                raise
            self._apply(stored)
            await self._drop_superseded(stored)

    def _apply(self, stored: StoredSettings) -> None:
        if (self.file.config, stored) == self._applied:
            return
        self._applied = (self.file.config, stored)
        self.merged = merge(self.written, self.file.saved_at, stored)
        old, new = self.started_with, self.merged.directory
        waiting = apply_config(self.config, new.config)
        if new.settings.given() != old.settings.given():
            waiting.append("connections")
        if channels_differ(old.config, new.config):
            waiting.append("channels")
        self.restart.problem = None
        if waiting:
            self.restart.ask()
            if not self.restart.is_offered:
                log.warning("Some changes need a restart", settings=", ".join(waiting))

    async def _drop_superseded(self, stored: StoredSettings) -> None:
        """Or the console's value would come back when the file returns to its old one."""
        if not (names := stored.settings.keys() - self.merged.settings.keys()):
            return
        data = as_data(self.file.config)
        async with self._database.write() as connection:
            for name in sorted(names):
                if await store.delete_setting(connection, name, old := stored.settings[name]):
                    change = SettingChange(name, old.value, value_at(data, name), None, clock.now())
                    await store.record(connection, change)
