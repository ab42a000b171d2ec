"""The variables that the console may set, grouped by the service that they connect."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from pydantic.fields import FieldInfo

from huoji.adapters.registry import plugins
from huoji.config.settings import Settings
from huoji.shop.references import digest

Group = Literal["model", "channel", "service"]

_ADDRESS_ENDINGS = ("_url", "_proxy", "_preset", "_shop")
_MODEL = (
    *("huoji_model_preset", "huoji_model", "openai_api_key", "openai_base_url", "huoji_small_model"),
    *("huoji_vision_model", "huoji_transcription_model", "huoji_daily_tokens"),
)
_OTHER_MODEL_KEYS = ("huoji_fallback_api_key", "huoji_vision_api_key", "huoji_transcription_api_key")
_SERVICES = {"shopify": "orders", "kuaidi100": "parcels"}
"""By the prefix of their variables, with the doctor's check of each."""


@dataclass(frozen=True)
class Connection:
    name: str
    group: Group
    variables: Mapping[str, FieldInfo]
    check: str | None
    """The doctor's check that tests it."""
    borrowed_keys: tuple[str, ...] = ()
    """Other variables whose secrets may be sent to its address."""

    @cached_property
    def secrets(self) -> tuple[str, ...]:
        return tuple(name for name, field in self.variables.items() if not field.repr)

    @cached_property
    def addresses(self) -> tuple[str, ...]:
        """Those that decide where the keys are sent."""
        return tuple(name for name in self.variables if name.endswith(_ADDRESS_ENDINGS))

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return tuple(name for name in self.secrets if name not in self.addresses)

    def is_on(self, values: Mapping[str, Any]) -> bool:
        """A model needs its name. Any other service counts once it has a key."""
        telling = ["huoji_model"] if self.group == "model" else self.keys or self.variables
        return any(values.get(name) for name in telling)

    def destination(self, values: Mapping[str, Any]) -> str:
        """A digest of the addresses. Stored keys are used only while it stays the same."""
        return digest(" ".join(str(values.get(name) or "").rstrip("/") for name in self.addresses))

    def locked(self, environment: Mapping[str, Any]) -> set[str]:
        """What the environment sets, and with a key from there its address: nobody may redirect that key."""
        has_key = any(environment.get(name) for name in (*self.keys, *self.borrowed_keys))
        return {name for name in self.variables if name in environment} | {
            *(self.addresses if has_key else ())
        }


def connections() -> dict[str, Connection]:
    """Nothing here names a file, a folder or a database."""
    fields = Settings.model_fields

    def own(*names: str) -> dict[str, FieldInfo]:
        return {name: fields[name] for name in names}

    found = [Connection("model", "model", own(*_MODEL), "model", _OTHER_MODEL_KEYS)]
    # An address that two channels share would redirect the other's key, so only the environment sets it.
    declared = Counter(name for plugin in plugins() for name in plugin.variables.model_fields)
    for plugin in plugins():
        variables = {
            name: each for name, each in plugin.variables.model_fields.items() if declared[name] == 1
        }
        found.append(Connection(plugin.name, "channel", variables, plugin.name))
    for prefix, check in _SERVICES.items():
        found.append(Connection(prefix, "service", own(*(n for n in fields if n.startswith(prefix))), check))
    found.append(Connection("notices", "service", own("huoji_notify_urls"), "notices"))
    found.append(Connection("address", "service", own("huoji_public_url"), None))
    return {each.name: each for each in found if each.variables}
