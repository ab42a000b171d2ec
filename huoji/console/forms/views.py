"""What the templates show of each setting: its value, and where that comes from."""

from dataclasses import dataclass
from typing import Any, Literal

from huoji.agents.models.endpoint import PRESETS
from huoji.config.connections import Connection, connections
from huoji.config.paths import as_data, as_written, value_at
from huoji.console.forms.controls import Control
from huoji.console.forms.fields import SECTIONS
from huoji.runtime.settings.follower import SettingsFollower
from huoji.store.settings import StoredConnection, StoredSetting

Source = Literal["default", "file", "console", "environment", "with_key"]
_SELDOM_SET = ("_api_url", "_webhook_url", "_small_model", "_vision_model", "_transcription_model", "_tokens")


@dataclass(frozen=True)
class ShownSetting:
    name: str
    control: Control
    value: Any
    source: Source
    stored: StoredSetting | None


@dataclass(frozen=True)
class ShownVariable:
    name: str
    value: str
    """Always empty for a secret."""
    is_secret: bool
    is_set: bool
    source: Source
    default: str

    @property
    def is_locked(self) -> bool:
        return self.source in ("environment", "with_key")

    @property
    def is_advanced(self) -> bool:
        return self.name.endswith(_SELDOM_SET)

    @property
    def options(self) -> list[str]:
        return list(PRESETS) if self.name == "huoji_model_preset" else []


@dataclass(frozen=True)
class ShownConnection:
    name: str
    group: str
    variables: list[ShownVariable]
    can_test: bool
    is_on: bool
    is_set_aside: bool
    stored: StoredConnection | None


def shown_section(follower: SettingsFollower, section: str) -> list[ShownSetting]:
    merged = follower.merged
    data, in_file = as_data(merged.directory.config), as_written(follower.written.config)
    shown = []
    for name, control in SECTIONS[section].items():
        stored = merged.settings.get(name)
        source: Source = "console" if stored else "default" if value_at(in_file, name) is None else "file"
        shown.append(ShownSetting(name, control, value_at(data, name), source, stored))
    return shown


def shown_connections(follower: SettingsFollower) -> list[ShownConnection]:
    return [_shown_connection(follower, each) for each in connections().values()]


def _shown_connection(follower: SettingsFollower, connection: Connection) -> ShownConnection:
    environment, given = follower.written.settings.given(), follower.merged.directory.settings.given()
    locked, variables = connection.locked(environment), []
    for name, field in connection.variables.items():
        source: Source = "console" if name in given else "default"
        if name in locked:
            source = "environment" if name in environment else "with_key"
        value = str(given.get(name) or "")
        is_secret = name in connection.secrets or ("@" in value and name in connection.addresses)
        default = str(field.default or "")
        variables.append(
            ShownVariable(name, "" if is_secret else value, is_secret, bool(value), source, default)
        )
    return ShownConnection(
        connection.name,
        connection.group,
        variables,
        can_test=connection.check is not None,
        is_on=connection.is_on(given),
        is_set_aside=connection.name in follower.set_aside,
        stored=follower.merged.connections.get(connection.name),
    )
