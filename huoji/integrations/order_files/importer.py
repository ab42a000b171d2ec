"""Imports a shop's order files: from the command line, the console and the watched folder alike."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import NamedTuple

from huoji.integrations.order_files.endings import shortens
from huoji.integrations.order_files.export import Caveat, CutOff, Export
from huoji.integrations.order_files.options import ImportOptions
from huoji.integrations.order_files.reading import MAX_BYTES, SUFFIXES, read_export
from huoji.integrations.order_files.storing import ImportCounts, Progress, import_orders, preview_orders
from huoji.integrations.watched_folder import SETTLED_AFTER, FileOutcome, import_changed, read_saved
from huoji.shop.orders.numbers import order_key
from huoji.shop.orders.repository.imports import ImportRepository
from huoji.store.database import Database

# Raise it when files are read better, and the watched folder's are imported again.
READER_VERSION = 2


class Imported(NamedTuple):
    counts: ImportCounts
    caveats: list[Caveat]


@dataclass(frozen=True)
class OrderImporter:
    database: Database
    configured: Callable[[], ImportOptions]
    currency: str
    zone: tzinfo
    after_change: Callable[[], Awaitable[object]] | None = None
    """Called once an import has changed a stored order."""

    async def options(self) -> ImportOptions:
        """Those of huoji.toml, under what the owner has chosen in the console."""
        return self.configured().with_choices(*await ImportRepository(self.database).mappings())

    async def remember(self, columns: Mapping[str, str], statuses: Mapping[str, str]) -> None:
        """Meanings by label, for every later file."""
        await ImportRepository(self.database).remember(columns, statuses)

    async def read(self, name: str, data: bytes, options: ImportOptions, *, force: bool = False) -> Export:
        export = await asyncio.to_thread(
            read_export, name, data, options, currency=self.currency, zone=self.zone
        )
        if export.last_cell and export.orders and not force:
            key = order_key(export.last_cell.order_id)
            stored = (await ImportRepository(self.database).current([key])).get(key)
            new = next((order for order in reversed(export.orders) if order_key(order.order_id) == key), None)
            if new and stored and shortens(export.last_cell, new, stored):
                return Export(problem=CutOff(export.last_cell.place))
        return export

    async def preview(self, export: Export, saved_at: datetime, *, force: bool = False) -> Imported:
        counts = await preview_orders(self.database, export.orders, saved_at, force=force)
        return Imported(counts, counts.caveats + export.caveats)

    async def store(
        self, export: Export, saved_at: datetime, progress: Progress | None = None, *, force: bool = False
    ) -> Imported:
        """Raises the export's problem, if it has one."""
        if export.problem:
            raise export.problem
        counts = await import_orders(self.database, export.orders, saved_at, progress, force=force)
        if counts.changed and self.after_change:
            await self.after_change()
        return Imported(counts, counts.caveats + export.caveats)

    async def import_file(
        self, path: Path, progress: Progress | None = None, *, force: bool = False
    ) -> Imported:
        """Raises `UnreadableFile` or `OSError`."""
        data, saved_at = await asyncio.to_thread(read_saved, path, MAX_BYTES)
        export = await self.read(path.name, data, await self.options(), force=force)
        return await self.store(export, saved_at, progress, force=force)

    async def import_folder(
        self, folder: Path, settled_after: timedelta = SETTLED_AFTER
    ) -> list[FileOutcome[Imported]]:
        """Call it every few seconds. A file appears in the result once, until it or the options change."""
        settings = f"{READER_VERSION} {self.currency} {(await self.options()).model_dump_json()}"
        return await import_changed(
            self.database, folder, SUFFIXES, settings, self.import_file, settled_after
        )
