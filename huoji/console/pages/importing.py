"""Importing orders. The browser sends the file for the preview and again to import it, so none is kept."""

import asyncio
import hashlib
import re
from collections import Counter
from datetime import UTC, datetime

from aiohttp import web

from huoji import clock
from huoji.console.context import RequestContext
from huoji.console.problem import Problem
from huoji.console.routes import Routes
from huoji.files import UnreadableFile
from huoji.integrations.order_files.reading import MAX_BYTES, SUFFIXES, read_orders
from huoji.integrations.order_files.storing import import_orders

ROWS_PREVIEWED = 10

routes = Routes()


@routes.get("/import", "admin")
async def import_page(context: RequestContext) -> web.Response:
    _check_imports_count(context)
    return await context.page("import", suffixes=sorted(SUFFIXES))


@routes.post("/import", "admin", MAX_BYTES)
async def preview_or_import(context: RequestContext) -> web.Response:
    """It imports only a file whose digest the preview gave out."""
    _check_imports_count(context)
    config = context.config
    name, data = (await context.files("file"))[0]
    try:
        orders = await asyncio.to_thread(
            read_orders, name, data, config.importing, currency=config.currency, zone=config.time_zone
        )
    except UnreadableFile as problem:
        raise Problem("unreadable", name=name, why=problem) from None
    digest = (await asyncio.to_thread(hashlib.sha256, data)).hexdigest()
    saved_at = _saved_at(context)
    if context.text("previewed") != digest:
        return context.fragment(
            "parts/import_preview",
            orders=orders[:ROWS_PREVIEWED],
            total=len(orders),
            statuses=Counter(order.status for order in orders).most_common(),
            digest=digest,
            saved_at=saved_at,
        )
    counts = await import_orders(
        context.services.database, orders, saved_at, force=bool(context.text("force"))
    )
    return context.fragment("parts/import_result", counts=counts)


def _saved_at(context: RequestContext) -> datetime:
    """An export is as old as its file, and old data makes refunds wait for staff."""
    if re.fullmatch("[0-9]{1,13}", milliseconds := context.text("file_saved")):
        return min(datetime.fromtimestamp(int(milliseconds) / 1000, UTC), clock.now())
    return clock.now()


def _check_imports_count(context: RequestContext) -> None:
    if not context.services.shop.orders.takes_imports:
        raise Problem("own_system", 409)
