"""Imports the order and product files that appear in a shop's folders."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import structlog
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.config.shop import ShopConfig
from huoji.integrations.order_files.folder import import_folder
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
        config = self.config.current
        for outcome in await import_folder(
            self.database,
            self.folder / config.importing.folder,
            config.importing,
            currency=config.currency,
            zone=config.time_zone,
            settled_after=settled_after,
        ):
            if outcome.counts:
                log.info(
                    "Imported orders",
                    file=outcome.name,
                    new=outcome.counts.new,
                    updated=outcome.counts.updated,
                )
            else:
                log.warning("An order file was not imported", file=outcome.name, reason=outcome.problem)
                await self._tell_staff_of_refusal("order", outcome)

    async def _tell_staff_of_refusal(self, kind: str, outcome: FileOutcome[Any]) -> None:
        async with self.database.write() as connection:
            await self.tell_staff(connection, kind, outcome)
        self.signals.notify("outbox")
