"""Imports the order and product files that appear in a shop's folders."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any

import structlog
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.config.shop import ShopConfig
from huoji.integrations.order_files.importer import OrderImporter
from huoji.integrations.product_files.importer import ProductImporter
from huoji.integrations.watched_folder import SETTLED_AFTER, FileOutcome
from huoji.live import Live
from huoji.runtime.signals import Signals
from huoji.shop.shop import Shop
from huoji.store.database import Database

DELETED_AFTER = timedelta(minutes=1)
"""Time for a file's next version to arrive, under any name."""

log = structlog.get_logger()


@dataclass(frozen=True)
class WatchedFiles:
    folder: Path
    config: Live[ShopConfig]
    database: Database
    signals: Signals
    shop: Shop
    order_importer: OrderImporter
    product_importer: ProductImporter
    tell_staff: Callable[[AsyncConnection, str, FileOutcome[Any]], Awaitable[None]]
    """Of a refused `order` or `product` file, or a `deleted_product` file."""
    _last_seen: dict[str, float] = field(default_factory=dict, init=False)
    """The files of the products folder."""

    async def import_products(self, settled_after: timedelta = SETTLED_AFTER) -> None:
        for outcome in await self.product_importer.import_folder(settled_after):
            if outcome.counts:
                file, merged = outcome.counts
                log.info(
                    "Imported products",
                    file=outcome.name,
                    new=len(merged.added),
                    changed=len(merged.changed),
                    withdrawn=len(merged.withdrawn),
                    unknown=len(merged.unknown),
                    private=", ".join(file.private),
                )
                await self.notify_of_restocks()
            else:
                log.warning("A product file was not imported", file=outcome.name, reason=outcome.problem)
                await self._tell_staff("product", outcome)
        await self._report_deleted_products()

    async def _report_deleted_products(self) -> None:
        """Their products stay on sale: a folder that is moved or unmounted must not empty the catalogue."""
        folder, now = self.product_importer.folder, clock.monotonic()
        self._last_seen.update(await asyncio.to_thread(lambda: {each.name: now for each in folder.glob("*")}))
        for name in [
            name for name, seen in self._last_seen.items() if now - seen > DELETED_AFTER.total_seconds()
        ]:
            if name in await self.product_importer.absent_files():
                log.warning("A deleted file's products stay on sale until they are withdrawn", file=name)
                await self._tell_staff("deleted_product", FileOutcome(name))
            self._last_seen.pop(name, None)

    async def notify_of_restocks(self) -> None:
        if await self.shop.restock.notify():
            self.signals.notify("outbox")
            self.signals.notify("activity")

    async def import_orders(self, settled_after: timedelta = SETTLED_AFTER) -> None:
        folder = self.folder / self.config.current.importing.folder
        for outcome in await self.order_importer.import_folder(folder, settled_after):
            if outcome.counts:
                counts, caveats = outcome.counts
                log.info("Imported orders", file=outcome.name, new=counts.new, updated=counts.updated)
                for caveat in caveats:
                    log.warning("Check an order file", file=outcome.name, reason=str(caveat))
            else:
                log.warning("An order file was not imported", file=outcome.name, reason=outcome.problem)
                await self._tell_staff("order", outcome)

    async def _tell_staff(self, kind: str, outcome: FileOutcome[Any]) -> None:
        async with self.database.write() as connection:
            await self.tell_staff(connection, kind, outcome)
        self.signals.notify("outbox")
