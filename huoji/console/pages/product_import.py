"""Importing products. The browser sends the file for the preview and again to import it, so none is kept."""

import asyncio
import hashlib

from aiohttp import web

from huoji.console.context import RequestContext
from huoji.console.pages.importing import file_saved_at
from huoji.console.problem import Problem
from huoji.console.routes import Routes
from huoji.files import UnreadableFile
from huoji.integrations.product_files.reading import MAX_BYTES, SUFFIXES, read_products

ROWS_PREVIEWED = 20

routes = Routes()


@routes.get("/products/import", "admin")
async def import_page(context: RequestContext) -> web.Response:
    return await context.page("products/import", suffixes=sorted(SUFFIXES))


@routes.post("/products/import", "admin", MAX_BYTES)
async def preview_or_import(context: RequestContext) -> web.Response:
    """It imports only what the preview showed: the same file, with the same choice to replace or not."""
    config, products = context.config, context.services.shop.products
    name, data = (await context.files("file"))[0]
    try:
        file = await asyncio.to_thread(
            read_products,
            name,
            data,
            config.products,
            currency=config.currency,
            zone=config.time_zone,
            known_at=file_saved_at(context),
        )
    except UnreadableFile as problem:
        raise Problem("unreadable", name=name, why=problem) from None
    replace_all = bool(context.text("replace"))
    digest = (await asyncio.to_thread(hashlib.sha256, data)).hexdigest() + "-all" * replace_all
    is_done = context.text("previewed") == digest
    merged = await (products.import_listing if is_done else products.preview)(
        file.listing, replace_all=replace_all
    )
    return context.fragment(
        "products/preview", file=file, merged=merged, digest=digest, is_done=is_done, most=ROWS_PREVIEWED
    )
