"""The catalogue: finding products, changing a price or stock, and what customers could not buy."""

import asyncio

from aiohttp import web

from huoji.console.context import PAGE_SIZE, RequestContext
from huoji.console.display import link_to
from huoji.console.problem import Problem, found
from huoji.console.routes import Routes
from huoji.integrations.product_files import values
from huoji.shop.money import BadAmount, parse_amount
from huoji.shop.products.model import Availability

DEMAND_DAYS = 30

routes = Routes()


@routes.get("/products", "agent")
async def products_page(context: RequestContext) -> web.Response:
    catalogue, search = await context.services.shop.products.refresh(), context.query("q")[:200]
    rows = await asyncio.to_thread(catalogue.containing, search)
    absent = await context.services.product_importer.absent_files() if context.staff.is_admin else {}
    return await context.page(
        "products/list", rows=rows[context.offset :][: PAGE_SIZE + 1], search=search, absent_files=absent
    )


@routes.post("/products/withdraw", "admin")
async def withdraw_file(context: RequestContext) -> web.Response:
    if (source := context.text("source")) in await context.services.product_importer.absent_files():
        await context.services.shop.products.withdraw(source)
    return context.go_to("/console/products", "products_withdrawn")


@routes.get("/products/wanted", "agent")
async def wanted_page(context: RequestContext) -> web.Response:
    sold_out, not_sold = await context.services.shop.demand.most_wanted(DEMAND_DAYS)
    return await context.page("products/wanted", sold_out=sold_out, not_sold=not_sold, days=DEMAND_DAYS)


@routes.get("/products/{product:[0-9a-f]+}", "agent")
async def product_page(context: RequestContext) -> web.Response:
    shop = context.services.shop
    catalogue = await shop.products.refresh()
    product = found(catalogue.product(context.part("product")))
    return await context.page("products/product", product=product, chart=catalogue.size_chart(product))


@routes.post("/products/variants/{variant:[0-9a-f]+}", "admin")
async def edit_variant(context: RequestContext) -> web.Response:
    """Only what was changed in the form, so that a page left open undoes no import."""
    products = context.services.shop.products
    product, variant = found((await products.refresh()).variant(context.part("variant")))
    price, stock = context.text("price", 40).strip(), context.text("stock", 40).strip()
    try:
        amount = parse_amount(price, product.currency) if price else None
    except BadAmount:
        raise Problem("bad_price") from None
    count, availability = _stock(stock)
    if price != context.text("shown_price"):
        await products.set_price(variant.id, amount)
    if stock != context.text("shown_stock"):
        await products.set_stock(variant.id, count, availability)
    return context.go_to(link_to("products", product.id), "product_saved")


def _stock(text: str) -> tuple[int | None, Availability]:
    if text.startswith("-"):
        raise Problem("bad_stock")
    try:
        return values.stock(text) if text else (None, "unknown")
    except ValueError:
        raise Problem("bad_stock") from None
