"""Finding orders."""

from aiohttp import web

from huoji.console.context import PAGE_SIZE, RequestContext
from huoji.console.problem import found
from huoji.console.routes import Routes
from huoji.shop.orders.book import Orders
from huoji.shop.orders.imported import ImportedOrders
from huoji.shop.orders.view import OrderView
from huoji.shop.phones import real_phone

routes = Routes()


@routes.get("/orders", "agent")
async def orders_page(context: RequestContext) -> web.Response:
    book, search = context.app.shop.orders, context.query("q")[:200]
    if isinstance(book.source, ImportedOrders):
        orders = await book.views(await book.source.search(search, PAGE_SIZE + 1, context.offset))
    else:
        orders = await _ask_the_shops_system(book, search) if search else []
    return await context.page(
        "orders", orders=orders, search=search, imported=not context.app.shop.refunds.moves_money
    )


@routes.get("/orders/{order_id:[^/]+}", "agent")
async def order_page(context: RequestContext) -> web.Response:
    return await context.page(
        "order", order=found(await context.app.shop.orders.get(context.part("order_id")))
    )


async def _ask_the_shops_system(book: Orders, search: str) -> list[OrderView]:
    """Its contract knows whole order numbers, customer ids and phone numbers, and no parts of them."""
    matches = [await book.get(search), *await book.find(customer_id=search, limit=PAGE_SIZE)]
    if real_phone(search):
        matches += await book.find(phone=search, limit=PAGE_SIZE)
    return list({order.order_id: order for order in matches if order}.values())[:PAGE_SIZE]
