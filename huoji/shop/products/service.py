"""The catalogue: reading it from memory, and changing it for every process."""

import asyncio
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from itertools import chain

from huoji import clock
from huoji.live import Live
from huoji.shop.products.catalogue import Catalogue
from huoji.shop.products.merging import Merge, merge
from huoji.shop.products.model import Availability, Product, Variant
from huoji.shop.products.options import ProductOptions
from huoji.shop.products.repository import charts as stored_charts
from huoji.shop.products.repository import products as repository
from huoji.shop.products.sizes.chart import SizeChart
from huoji.shop.products.source import Listing
from huoji.shop.products.stock import Stock, stock_of
from huoji.store.database import Database

Plan = Callable[[Mapping[str, Product]], Merge]


class Products:
    def __init__(self, database: Database, options: Live[ProductOptions]) -> None:
        self._options = options
        self.catalogue = Catalogue((), clock.now())
        """As of the last `refresh`. Take it once for a turn, and it stays the same throughout."""
        self._database = database
        self._stored: Mapping[str, Product] = {}
        self._charts: Mapping[str, tuple[SizeChart, ...]] = {}
        self._loading = asyncio.Lock()

    @property
    def options(self) -> ProductOptions:
        return self._options.current

    async def refresh(self) -> Catalogue:
        """One small query unless something changed."""
        async with self._loading:
            seen, now = self.catalogue.version, clock.now()
            async with self._database.read() as connection:
                revision = await repository.revision(connection)
                if revision == seen and self.catalogue.is_priced_for(now):
                    return self.catalogue
                # The revision goes back when a backup is restored.
                known, since = (self._stored, seen) if revision >= seen else ({}, 0)
                documents = await repository.documents_since(connection, since)
                chart_documents = await stored_charts.documents(connection)
            stored = {**known, **await asyncio.to_thread(repository.parse, documents)}
            charts = await asyncio.to_thread(stored_charts.parse, chart_documents)
            self.catalogue = await asyncio.to_thread(
                Catalogue, stored.values(), now, charts=chain(*charts.values()), version=revision
            )
            self._stored, self._charts = stored, charts
            return self.catalogue

    def stock(self, *variants: Variant) -> Stock:
        """What a customer may hear of one variant's stock, or of several together."""
        return stock_of(variants, self.options, clock.now())

    async def preview(self, listing: Listing, *, replace_all: bool = False) -> Merge:
        await self.refresh()
        return await asyncio.to_thread(merge, self._stored, listing, replace_all=replace_all)

    async def import_listing(
        self,
        listing: Listing,
        *,
        replace_all: bool = False,
        is_gone: Callable[[str], bool] = lambda source: False,
    ) -> Merge:
        """All of it or nothing. With `replace_all`, whatever it does not list is withdrawn."""
        listing = replace(listing, known_at=min(listing.known_at, clock.now()))

        def plan(stored: Mapping[str, Product]) -> Merge:
            result = merge(stored, listing, replace_all=replace_all, is_gone=is_gone)
            if listing.charts:
                # Documents' sources have a slash, and are not a listing's to remove.
                result.charts = {name: None for name in self._charts if "/" not in name and is_gone(name)}
            if listing.charts != self._charts.get(listing.source, ()):
                result.charts[listing.source] = listing.charts or None
            return result

        return await self._change(plan)

    async def withdraw(self, source: str) -> None:
        """All that a file lists, and its size charts. Importing the file again brings them back."""

        def plan(stored: Mapping[str, Product]) -> Merge:
            result = Merge(charts={source: None} if source in self._charts else {})
            for product in stored.values():
                variants = tuple(
                    replace(each, published=False) if each.source == source else each
                    for each in product.variants
                )
                if variants != product.variants:
                    result.products[product.id] = replace(product, variants=variants)
            return result

        await self._change(plan)

    async def chart_sources(self) -> Collection[str]:
        await self.refresh()
        return self._charts.keys()

    async def save_charts(self, charts: Mapping[str, tuple[SizeChart, ...] | None]) -> None:
        await self._change(lambda stored: Merge(charts=dict(charts)))

    async def set_price(self, variant_id: str, price: int | None) -> None:
        """It takes the place of a range, a sale and a struck-out price."""
        await self._edit(
            variant_id,
            lambda old: replace(
                old, price=price, price_to=None, list_price=None, sale=None, price_at=clock.now()
            ),
        )

    async def set_stock(self, variant_id: str, count: int | None, availability: Availability) -> None:
        await self._edit(
            variant_id, lambda old: replace(old, stock=count, availability=availability, stock_at=clock.now())
        )

    async def _edit(self, variant_id: str, change: Callable[[Variant], Variant]) -> None:
        """Does nothing if there is no such variant."""

        def plan(stored: Mapping[str, Product]) -> Merge:
            if not (found := self.catalogue.variant(variant_id)):
                return Merge()
            product = stored[found[0].id]
            variants = tuple(change(each) if each.id == variant_id else each for each in product.variants)
            return Merge({product.id: replace(product, variants=variants)})

        await self._change(plan)

    async def _change(self, plan: Plan) -> Merge:
        """Plans outside the transaction, which stays short, and plans again if another process came first."""
        while True:
            seen, stored = (await self.refresh()).version, self._stored
            result = await asyncio.to_thread(plan, stored)
            if not (result.products or result.charts):
                return result
            rows = await asyncio.to_thread(repository.rows_of, result.products, len(stored), seen + 1)
            async with self._database.write() as connection:
                if not await repository.advance(connection, seen):
                    continue
                await repository.save(connection, rows)
                await stored_charts.save(connection, result.charts)
            await self.refresh()
            return result
