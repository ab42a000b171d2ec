"""Imports the order and product files that appear in a shop's folders."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import structlog
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.config.shop import ShopConfig
from huoji.integrations.order_files.importer import OrderImporter
from huoji.integrations.product_files.importer import ProductImporter
from huoji.integrations.watched_folder import SETTLED_AFTER, FileOutcome
from huoji.live import Live
from huoji.runtime.signals import Signals
from huoji.shop.shop import Shop
from huoji.store.database import Database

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
    """Of a refused file, and whether it is an `order` or a `product` file."""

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
                await self._tell_staff_of_refusal("product", outcome)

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
                await self._tell_staff_of_refusal("order", outcome)

    async def _tell_staff_of_refusal(self, kind: str, outcome: FileOutcome[Any]) -> None:
        async with self.database.write() as connection:
            await self.tell_staff(connection, kind, outcome)
        self.signals.notify("outbox")
