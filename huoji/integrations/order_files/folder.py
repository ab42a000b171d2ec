"""Order files on disk, and the watched folder of them."""

import asyncio
from datetime import datetime, timedelta, tzinfo
from pathlib import Path

from huoji.integrations.order_files.options import ImportOptions
from huoji.integrations.order_files.reading import MAX_BYTES, SUFFIXES, read_orders
from huoji.integrations.order_files.storing import ImportCounts, import_orders
from huoji.integrations.watched_folder import SETTLED_AFTER, FileOutcome, import_changed, read_saved
from huoji.shop.orders.model import Order
from huoji.store.database import Database


def read_order_file(
    path: Path, options: ImportOptions, *, currency: str, zone: tzinfo
) -> tuple[list[Order], datetime]:
    """The orders, and when the file was last saved. Blocks; raises `UnreadableFile` or `OSError`."""
    data, saved_at = read_saved(path, MAX_BYTES)
    return read_orders(path.name, data, options, currency=currency, zone=zone), saved_at


async def import_folder(
    database: Database,
    folder: Path,
    options: ImportOptions,
    *,
    currency: str,
    zone: tzinfo,
    settled_after: timedelta = SETTLED_AFTER,
) -> list[FileOutcome[ImportCounts]]:
    """Call it every few seconds. A file appears in the result once, until it or the options change."""

    async def import_file(path: Path) -> ImportCounts:
        orders, saved_at = await asyncio.to_thread(
            read_order_file, path, options, currency=currency, zone=zone
        )
        return await import_orders(database, orders, saved_at)

    settings = options.model_dump_json() + currency
    return await import_changed(database, folder, SUFFIXES, settings, import_file, settled_after)
