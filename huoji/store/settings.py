"""Reads and writes what admins set in the console."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import delete, inspect, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.store.database import upsert
from huoji.store.tables.settings import console_connections, console_settings, setting_changes


@dataclass(frozen=True)
class StoredSetting:
    value: Any
    file_value: Any
    staff: str
    changed_at: datetime


@dataclass(frozen=True)
class StoredConnection:
    values: Mapping[str, str] = field(repr=False)
    destination: str
    staff: str
    changed_at: datetime


@dataclass(frozen=True)
class StoredSettings:
    settings: Mapping[str, StoredSetting] = field(default_factory=dict)
    connections: Mapping[str, StoredConnection] = field(default_factory=dict)


@dataclass(frozen=True)
class SettingChange:
    """For a secret, `before` and `after` say only whether there is one."""

    name: str
    before: Any
    after: Any
    staff: str | None
    changed_at: datetime


async def has_tables(connection: AsyncConnection) -> bool:
    """False in a database that has not been migrated yet."""
    return await connection.run_sync(lambda sync: inspect(sync).has_table(console_settings.name))


async def read(connection: AsyncConnection) -> StoredSettings:
    settings = await connection.execute(select(console_settings))
    connections = await connection.execute(select(console_connections))
    return StoredSettings(
        {name: StoredSetting(*rest) for name, *rest in settings},
        {name: StoredConnection(*rest) for name, *rest in connections},
    )


async def save_setting(connection: AsyncConnection, name: str, setting: StoredSetting) -> None:
    row = asdict(setting)
    insert = upsert(connection, console_settings).values(name=name, **row)
    await connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_=row))


async def delete_setting(connection: AsyncConnection, name: str, setting: StoredSetting) -> bool:
    """False if another process has removed or replaced it."""
    same = (console_settings.c.name == name) & (console_settings.c.changed_at == setting.changed_at)
    return bool((await connection.execute(delete(console_settings).where(same))).rowcount)


async def save_connection(connection: AsyncConnection, name: str, stored: StoredConnection) -> None:
    """One without values is removed."""
    if not stored.values:
        await connection.execute(delete(console_connections).where(console_connections.c.name == name))
        return
    row = asdict(stored)
    row["variables"] = row.pop("values")
    insert = upsert(connection, console_connections).values(name=name, **row)
    await connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_=row))


async def record(connection: AsyncConnection, change: SettingChange) -> None:
    await connection.execute(setting_changes.insert().values(asdict(change)))


async def history(connection: AsyncConnection, limit: int, offset: int = 0) -> list[SettingChange]:
    """The latest first."""
    query = select(setting_changes).order_by(setting_changes.c.id.desc()).limit(limit).offset(offset)
    return [SettingChange(*rest) for _, *rest in await connection.execute(query)]
