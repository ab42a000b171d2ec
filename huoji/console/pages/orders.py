"""Finding orders."""

from aiohttp import web

from huoji.console.context import PAGE_SIZE, RequestContext
from huoji.console.problem import found
from huoji.console.routes import Routes

routes = Routes()


@routes.get("/orders", "agent")
async def orders_page(context: RequestContext) -> web.Response:
    book, search = context.services.shop.orders, context.query("q")[:200]
    orders = await book.search(search, PAGE_SIZE + 1, context.offset)
    return await context.page("orders", orders=orders, search=search, imported=book.takes_imports)


@routes.get("/orders/{order_id:[^/]+}", "agent")
async def order_page(context: RequestContext) -> web.Response:
    return await context.page(
        "order", order=found(await context.services.shop.orders.get(context.part("order_id")))
    )
