"""Importing orders. The browser sends the file for the preview and again to import it, so none is kept."""

import asyncio
import hashlib
import re
from collections import Counter
from datetime import UTC, datetime

from aiohttp import web

from huoji import clock
from huoji.console.problem import Problem
from huoji.console.routes import Routes
from huoji.console.visit import Visit
from huoji.files import UnreadableFile
from huoji.integrations.order_files.reading import MAX_BYTES, SUFFIXES, read_orders
from huoji.integrations.order_files.storing import import_orders
from huoji.shop.orders.imported import ImportedOrders

ROWS_PREVIEWED = 10

routes = Routes()


@routes.get("/import", "admin")
async def import_page(visit: Visit) -> web.Response:
    _check_imports_count(visit)
    return await visit.page("import", suffixes=sorted(SUFFIXES))


@routes.post("/import", "admin", MAX_BYTES)
async def preview_or_import(visit: Visit) -> web.Response:
    """It imports only a file whose digest the preview gave out."""
    _check_imports_count(visit)
    config = visit.core.home.config
    name, data = (await visit.files("file"))[0]
    try:
        orders = await asyncio.to_thread(
            read_orders, name, data, config.importing, currency=config.currency, zone=config.time_zone
        )
    except UnreadableFile as problem:
        raise Problem("unreadable", name=name, why=problem) from None
    digest = (await asyncio.to_thread(hashlib.sha256, data)).hexdigest()
    saved_at = _saved_at(visit)
    if visit.text("previewed") != digest:
        return visit.fragment(
            "parts/import_preview",
            orders=orders[:ROWS_PREVIEWED],
            total=len(orders),
            statuses=Counter(order.status for order in orders).most_common(),
            digest=digest,
            saved_at=saved_at,
        )
    counts = await import_orders(visit.core.database, orders, saved_at, force=bool(visit.text("force")))
    return visit.fragment("parts/import_result", counts=counts)


def _saved_at(visit: Visit) -> datetime:
    """An export is as old as its file, and old data makes refunds wait for staff."""
    if re.fullmatch("[0-9]{1,13}", milliseconds := visit.text("file_saved")):
        return min(datetime.fromtimestamp(int(milliseconds) / 1000, UTC), clock.now())
    return clock.now()


def _check_imports_count(visit: Visit) -> None:
    if not isinstance(visit.core.shop.orders.source, ImportedOrders):
        raise Problem("own_system", 409)
