"""Follows huoji.toml while the program runs."""

import asyncio
from pathlib import Path

import structlog

from huoji.config.errors import SetupError
from huoji.config.shop import ShopConfig
from huoji.live import Live

NEED_A_RESTART = ("time_zone", "currency", "tools", "intents", "knowledge", "orders")
"""Connections, models and indexes are built from these at the start."""

log = structlog.get_logger()


def apply_config(live: Live[ShopConfig], new: ShopConfig) -> list[str]:
    """Replaces the snapshot. Returns the changed settings that keep their old values until a restart."""
    kept = {name: getattr(live.current, name) for name in NEED_A_RESTART}
    live.replace(new.model_copy(update=kept))
    return [name for name, value in kept.items() if getattr(new, name) != value]


class ConfigWatcher:
    """Applies the file whenever it has changed. A file with a mistake leaves the settings as they were."""

    def __init__(self, path: Path, live: Live[ShopConfig]) -> None:
        self._path = path
        self._live = live
        self._handled = self._seen = self._content()

    async def check(self) -> None:
        """A change counts at the second look, since a file that is half saved may be valid and laxer."""
        earlier, self._seen = self._seen, await asyncio.to_thread(self._content)
        if self._seen != earlier or self._seen == self._handled:
            return
        self._handled = self._seen
        if not self._seen:
            log.warning("huoji.toml is empty or cannot be read, so the settings stay as they were")
            return
        try:
            waiting = apply_config(self._live, ShopConfig.parse(self._seen, self._path))
        except SetupError as problem:
            log.warning("The settings stay as they were", reason=str(problem))
            return
        log.info("Applied huoji.toml")
        if waiting:
            log.warning("Some changes need a restart", settings=", ".join(waiting))

    def _content(self) -> bytes:
        try:
            return self._path.read_bytes()
        except OSError:
            return b""
