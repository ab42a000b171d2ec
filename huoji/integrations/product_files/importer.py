"""Brings product files into the catalogue: one by one, or from the watched folder."""

import asyncio
from collections import Counter
from datetime import datetime, timedelta, tzinfo
from pathlib import Path

from huoji.integrations.product_files.reading import MAX_BYTES, SUFFIXES, ProductFile, read_products
from huoji.integrations.watched_folder import SETTLED_AFTER, FileOutcome, import_changed, read_saved
from huoji.shop.products.merging import Merge
from huoji.shop.products.service import Products
from huoji.store.database import Database

_READING_OPTIONS = {"columns", "private_columns", "public_columns", "link"}


class ProductImporter:
    def __init__(
        self, database: Database, products: Products, shop_folder: Path, *, currency: str, zone: tzinfo
    ) -> None:
        self._database = database
        self._products = products
        self._shop_folder = shop_folder
        self._currency = currency
        self._zone = zone

    @property
    def folder(self) -> Path:
        return self._shop_folder / self._products.options.folder

    async def read(self, name: str, data: bytes, saved_at: datetime) -> ProductFile:
        """Raises `UnreadableFile`."""
        options = self._products.options
        return await asyncio.to_thread(
            read_products, name, data, options, currency=self._currency, zone=self._zone, known_at=saved_at
        )

    async def absent_files(self) -> dict[str, int]:
        """The files that were deleted or uploaded, with how many variants each still has on sale."""
        catalogue, folder = await self._products.refresh(), self.folder

        def count() -> dict[str, int]:
            listed = Counter(variant.source for product in catalogue.products for variant in product.variants)
            files = (name for name in sorted(listed) if Path(name).suffix.lower() in SUFFIXES)
            return {name: listed[name] for name in files if not (folder / name).exists()}

        return await asyncio.to_thread(count)

    async def import_path(self, path: Path, *, replace_all: bool = False) -> tuple[ProductFile, Merge]:
        """Raises `UnreadableFile` or `OSError`."""
        file = await self.read(path.name, *await asyncio.to_thread(read_saved, path, MAX_BYTES))
        return file, await self._products.import_listing(file.listing, replace_all=replace_all)

    async def import_folder(
        self, settled_after: timedelta = SETTLED_AFTER
    ) -> list[FileOutcome[tuple[ProductFile, Merge]]]:
        async def import_file(path: Path) -> tuple[ProductFile, Merge]:
            file = await self.read(path.name, *await asyncio.to_thread(read_saved, path, MAX_BYTES))
            return file, await self._products.import_listing(
                file.listing, is_gone=lambda name: not (path.parent / name).exists()
            )

        settings = (
            "products" + self._products.options.model_dump_json(include=_READING_OPTIONS) + self._currency
        )
        return await import_changed(
            self._database, self.folder, SUFFIXES, settings, import_file, settled_after
        )
