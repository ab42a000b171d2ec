"""Checks and stores an admin's changes to the settings."""

import asyncio
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from huoji import clock
from huoji.config.connections import Connection
from huoji.config.directory import ShopDirectory
from huoji.config.merging import is_file_only
from huoji.config.notice_addresses import is_plain_notice_address
from huoji.config.paths import as_data, value_at, with_values
from huoji.config.settings import Settings
from huoji.runtime.settings.follower import SettingsFollower
from huoji.store import settings as store
from huoji.store.database import Database
from huoji.store.settings import SettingChange, StoredConnection, StoredSetting

Reason = Literal["file_only", "key_again", "notice_address", "password_in_address"]

RESTART_SECONDS = 20


class ChangeRefused(Exception):
    def __init__(self, reason: Reason, name: str) -> None:
        super().__init__(f"{name}: {reason}")
        self.reason, self.name = reason, name


@dataclass(frozen=True)
class Draft:
    """A connection as it would be if it were saved."""

    connection: Connection
    values: Mapping[str, str] = field(repr=False)
    directory: ShopDirectory


class SettingsEditor:
    """Its methods raise `ValidationError` or `ChangeRefused`, and then nothing has changed."""

    def __init__(self, follower: SettingsFollower, database: Database) -> None:
        self._follower = follower
        self._database = database

    async def change(self, values: Mapping[str, Any], shown: Mapping[str, Any], staff: str) -> None:
        """Stores the values that differ from what the form had `shown`, and so undoes nobody's change."""
        if forbidden := next(filter(is_file_only, values), None):
            raise ChangeRefused("file_only", forbidden)
        await self._follower.refresh()
        config = self._follower.merged.directory.config
        before, typed = as_data(config), as_data(with_values(config, values))
        changes = {
            name: value
            for name in values
            if (value := value_at(typed, name)) not in (value_at(before, name), shown.get(name, ...))
        }
        with_values(config, changes)
        in_file, now = as_data(self._follower.written.config), clock.now()
        async with self._database.write() as connection:
            for name, value in changes.items():
                await store.save_setting(
                    connection, name, StoredSetting(value, value_at(in_file, name), staff, now)
                )
                await store.record(connection, SettingChange(name, value_at(before, name), value, staff, now))
        await self._take_effect()

    async def draft(
        self, connection: Connection, typed: Mapping[str, str], cleared: Collection[str]
    ) -> Draft:
        """A secret that is neither typed nor cleared stays, unless its address changes."""
        await self._follower.refresh()
        merged, environment = self._follower.merged, self._follower.written.settings.given()
        editable = connection.variables.keys() - connection.locked(environment)
        old = self._values(connection)
        kept = {name: old[name] for name in connection.secrets if name in old and name not in cleared}
        values = kept | {name: typed[name] for name in editable if typed.get(name)}
        if connection.destination(values | environment) != connection.destination({**old, **environment}):
            for name in connection.keys:
                if name in kept and not typed.get(name):
                    raise ChangeRefused("key_again", name)
        for name in connection.addresses:
            if name not in connection.secrets and "@" in values.get(name, ""):
                raise ChangeRefused("password_in_address", name)  # it would be shown and recorded
        if not all(map(is_plain_notice_address, values.get("huoji_notify_urls", "").split())):
            raise ChangeRefused("notice_address", "huoji_notify_urls")
        others = {name: value for name, value in merged.directory.settings.given().items() if name not in old}
        return Draft(connection, values, replace(merged.directory, settings=Settings(**values | others)))

    async def connect(self, draft: Draft, staff: str) -> None:
        service, new, old, now = draft.connection, draft.values, self._values(draft.connection), clock.now()
        destination = service.destination({**new, **self._follower.written.settings.given()})
        async with self._database.write() as connection:
            await store.save_connection(
                connection, service.name, StoredConnection(new, destination, staff, now)
            )
            for name in service.variables:
                before, after = old.get(name), new.get(name)
                if before != after:
                    change = SettingChange(name, before, after, staff, now)
                    if name in service.secrets:
                        change = replace(change, before=bool(before), after=bool(after))
                    await store.record(connection, change)
        await self._take_effect()

    async def note(self, what: str, staff: str) -> None:
        """Records an act that changes no setting, such as the download of a backup."""
        async with self._database.write() as connection:
            await store.record(connection, SettingChange(what, None, None, staff, clock.now()))

    async def history(self, limit: int, offset: int = 0) -> list[SettingChange]:
        async with self._database.read() as connection:
            return await store.history(connection, limit, offset)

    def _values(self, connection: Connection) -> Mapping[str, str]:
        stored = self._follower.merged.connections.get(connection.name)
        return stored.values if stored else {}

    async def _take_effect(self) -> None:
        """In this process before the admin's next page. The others follow within seconds."""
        await self._follower.refresh()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._follower.restart.over.wait(), RESTART_SECONDS)
