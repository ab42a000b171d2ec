"""Copies a live system's products into the catalogue every few minutes."""

import structlog

from huoji import clock
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.products.service import Products
from huoji.shop.products.source import ProductSource
from huoji.store.database import Database
from huoji.store.shared_values import SharedValues

log = structlog.get_logger()


class ProductSync:
    def __init__(self, database: Database, products: Products, source: ProductSource | None) -> None:
        self._shared = SharedValues(database, "products")
        self._products = products
        self._source = source

    async def run_if_due(self) -> None:
        """In one process at a time. While the system is down, the last copy stays and grows old."""
        if self._source is None:
            return
        options, now = self._products.options, clock.now().timestamp()

        def begin(last: float | None) -> float:
            return last if last and 0 <= now - last < options.sync_minutes * 60 else now

        if await self._shared.update("synced_at", begin) != now:
            return
        try:
            listing = await self._source.fetch_products(options)
        except SourceUnavailable as error:
            log.warning("The products were not copied from the shop's system", reason=str(error))
            return
        if listing:
            await self._products.import_listing(listing)
