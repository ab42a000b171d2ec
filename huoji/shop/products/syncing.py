"""Copies a live system's products into the catalogue every few minutes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import structlog

from huoji import clock
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.products.service import Products
from huoji.shop.products.source import ProductSource
from huoji.store.database import Database
from huoji.store.shared_values import SharedValues

FIRST_COPY_SECONDS = 5

log = structlog.get_logger()


class ProductSync:
    def __init__(self, database: Database, products: Products, source: ProductSource | None) -> None:
        self._shared = SharedValues(database, "products")
        self._products = products
        self._source = source

    @asynccontextmanager
    async def first_copy(self) -> AsyncIterator[None]:
        """Waits a moment for it. A large catalogue, or a system that hangs, must not hold up the start."""
        copying = asyncio.create_task(self.run_if_due())
        try:
            await asyncio.wait([copying], timeout=FIRST_COPY_SECONDS)
            yield
        finally:
            copying.cancel()
            with suppress(asyncio.CancelledError):
                await copying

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
