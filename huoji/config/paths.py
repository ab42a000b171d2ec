"""Reads and changes single settings by their dotted names, such as `refunds.automatic_limit`."""

from collections.abc import Mapping
from typing import Any

from huoji.adapters.registry import plugins
from huoji.config.shop import ShopConfig
from huoji.messages import LANGUAGES


def as_data(config: ShopConfig) -> dict[str, Any]:
    """Every setting as JSON, defaults included."""
    sections = {each.name: config.section_of(each).model_dump(mode="json") for each in plugins()}
    return config.model_dump(mode="json", by_alias=True) | sections


def as_written(config: ShopConfig) -> dict[str, Any]:
    """Only the settings that were given."""
    return config.model_dump(mode="json", by_alias=True, exclude_unset=True)


def value_at(data: Mapping[str, Any], name: str) -> Any:
    value: Any = data
    for key in name.split("."):
        value = _as_table(value).get(key)
    return value


def with_values(config: ShopConfig, values: Mapping[str, Any]) -> ShopConfig:
    """None stands for the default. Raises `ValidationError`."""
    data = as_written(config)
    for name, value in values.items():
        *sections, key = name.split(".")
        table = data
        for section in sections:
            table[section] = _as_table(table.get(section))
            table = table[section]
        if value is None:
            table.pop(key, None)
        else:
            table[key] = value
    return ShopConfig.model_validate(data)


def _as_table(value: Any) -> dict[str, Any]:
    """Where a setting takes a text for each language, one text stands for all."""
    return dict.fromkeys(LANGUAGES, value) if isinstance(value, str) else dict(value or {})
