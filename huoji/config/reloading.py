"""Follows huoji.toml while the program runs."""

import asyncio
from datetime import UTC, datetime
from pathlib import Path

import structlog

from huoji.adapters.registry import plugins
from huoji.config.errors import SetupError
from huoji.config.shop import ShopConfig
from huoji.live import Live

NEED_A_RESTART = ("time_zone", "currency", "tools", "intents", "knowledge", "orders")
"""Connections, models and indexes are built from these. `huoji serve` builds them again by itself."""

log = structlog.get_logger()


def apply_config(live: Live[ShopConfig], new: ShopConfig) -> list[str]:
    """Replaces the snapshot. Returns the changed settings that keep their old values until a restart."""
    kept = {name: getattr(live.current, name) for name in NEED_A_RESTART}
    live.replace(new.model_copy(update=kept))
    return [name for name, value in kept.items() if getattr(new, name) != value]


def channels_differ(old: ShopConfig, new: ShopConfig) -> bool:
    """A channel may read its section and the language only when it is built."""
    return old.language != new.language or any(old.section_of(p) != new.section_of(p) for p in plugins())


def saved_at(path: Path) -> datetime:
    """A file that is copied into place keeps its old time of modification, but not its time of change."""
    try:
        status = path.stat()
    except OSError:
        return datetime.fromtimestamp(0, UTC)
    return datetime.fromtimestamp(max(status.st_mtime, status.st_ctime), UTC)


class ConfigWatcher:
    """Holds the last good reading of the file, and what is wrong with the present one."""

    def __init__(self, path: Path, config: ShopConfig) -> None:
        self._path = path
        self._handled = self._seen = self._content()
        self.config = config
        self.saved_at = saved_at(path)
        self.problem: str | None = None

    async def check(self) -> None:
        """A change counts at the second look, since a file that is half saved may be valid and laxer."""
        earlier, self._seen = self._seen, await asyncio.to_thread(self._content)
        if self._seen != earlier or self._seen == self._handled:
            return
        self._handled = self._seen
        try:
            if not self._seen:
                raise SetupError("huoji.toml is empty or cannot be read")
            self.config = ShopConfig.parse(self._seen, self._path)
        except SetupError as problem:
            self.problem = str(problem)
            log.warning("The settings stay as they were", reason=self.problem)
        else:
            self.saved_at, self.problem = saved_at(self._path), None
            log.info("Applied huoji.toml")

    def _content(self) -> bytes:
        try:
            return self._path.read_bytes()
        except OSError:
            return b""
