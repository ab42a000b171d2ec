"""Lays what was set in the console over huoji.toml, and under the environment."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from pydantic import ValidationError

from huoji import clock
from huoji.config.connections import connections
from huoji.config.directory import ShopDirectory
from huoji.config.paths import as_data, value_at, with_values
from huoji.config.settings import Settings
from huoji.config.shop import ShopConfig
from huoji.store.settings import StoredConnection, StoredSetting, StoredSettings

FILE_ONLY = ("tools", "import", "orders", "products.folder", "complaints.procedure")
"""These name code, files or the address of a key. No stored value changes them."""


@dataclass(frozen=True)
class Merged:
    directory: ShopDirectory
    settings: Mapping[str, StoredSetting]
    """The console's values that stand."""
    connections: Mapping[str, StoredConnection]


def is_file_only(name: str) -> bool:
    return any(f"{name}.".startswith(f"{each}.") or each.startswith(f"{name}.") for each in FILE_ONLY)


def merge(written: ShopDirectory, saved_at: datetime, stored: StoredSettings) -> Merged:
    """`saved_at` is when huoji.toml was saved."""
    config, standing = _merge_config(written.config, saved_at, stored.settings)
    settings, connected = _merge_variables(written.settings, stored.connections)
    return Merged(replace(written, config=config, settings=settings), standing, connected)


def _merge_config(
    file: ShopConfig, saved_at: datetime, stored: Mapping[str, StoredSetting]
) -> tuple[ShopConfig, dict[str, StoredSetting]]:
    """The file wins a setting only by changing that very one afterwards."""
    data = as_data(file) if stored else {}
    standing = {
        name: each
        for name, each in stored.items()
        if not is_file_only(name) and (value_at(data, name) == each.file_value or _is_later(each, saved_at))
    }
    while standing:
        try:
            return with_values(file, {name: each.value for name, each in standing.items()}), standing
        except ValidationError as error:
            # The console's values were valid when they were saved, so the file's contradiction is later.
            sections = {each["loc"][0] for each in error.errors() if each["loc"]}
            kept = {name: each for name, each in standing.items() if name.partition(".")[0] not in sections}
            standing = kept if kept != standing else {}
    return file, {}


def _is_later(setting: StoredSetting, saved_at: datetime) -> bool:
    """A time in the future dates from before the clock was set back, so it comes before all others."""
    changed_at = setting.changed_at
    return (not clock.is_ahead(saved_at), saved_at) <= (not clock.is_ahead(changed_at), changed_at)


def _merge_variables(
    settings: Settings, stored: Mapping[str, StoredConnection]
) -> tuple[Settings, dict[str, StoredConnection]]:
    """A connection is left out whole when the environment would send a key to another address."""
    environment, connected = settings.given(), {}
    for name, connection in connections().items():
        if not (row := stored.get(name)):
            continue
        values: dict[str, Any] = {key: row.values[key] for key in connection.variables if key in row.values}
        values = {key: value for key, value in values.items() if key not in environment}
        moved = connection.destination(values | environment) != row.destination
        if values.keys() & connection.locked(environment) or (moved and values.keys() & {*connection.keys}):
            continue
        try:
            settings = Settings(**values | settings.given())
        except ValidationError:
            continue
        connected[name] = replace(row, values=values)
    return settings, connected
