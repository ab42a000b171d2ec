"""The channels that Huoji has. A new one is a folder and a line in `PLUGINS`."""

from pkgutil import resolve_name
from typing import Any

from huoji.adapters.plugin import ChannelPlugin
from huoji.adapters.ports import Capabilities

PLUGINS = [
    "huoji.adapters.telegram.plugin:PLUGIN",
    "huoji.adapters.wechat.plugin:PLUGIN",
    "huoji.adapters.wechat_kf.plugin:PLUGIN",
    "huoji.adapters.wechat_mini.plugin:PLUGIN",
    "huoji.adapters.web.plugin:PLUGIN",
]


def plugins() -> list[ChannelPlugin[Any, Any]]:
    return [resolve_name(each) for each in PLUGINS]


def capabilities_of(channel: str) -> Capabilities:
    """Also for a channel that is now off, since its conversations are still shown."""
    return next((each.capabilities for each in plugins() if each.name == channel), Capabilities())
