"""A small order system that keeps the contract in docs/order-api.md, to copy from.

    python examples/order_server.py --port 8090 --token change-me

It keeps everything in memory. A real one saves a refund and its key in one transaction.
"""

import argparse
import hmac
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

Json = dict[str, Any]

SAMPLE_ORDERS = [
    {
        "order_id": "A-1001",
        "customer_id": "c1",
        "customer_name": "王小明",
        "phone": "13800000011",
        "items": [{"name": "保温杯", "variant": "白色", "sku": "CUP-W", "quantity": 2, "paid": 15000}],
        "paid": 15800,
        "postage": 800,
        "currency": "CNY",
        "status": "shipped",
        "ordered_at": "2026-12-01T10:15:00+08:00",
        "parcels": [{"courier": "圆通", "tracking_number": "YT0000000000011"}],
    },
    {
        "order_id": "A-1002",
        "customer_id": "c1",
        "customer_name": "王小明",
        "phone": "13800000011",
        "items": [{"name": "茶杯", "quantity": 1}],
        "paid": 4900,
        "currency": "CNY",
        "status": "pending",
        "ordered_at": "2026-12-13T21:40:00+08:00",
    },
]

SAMPLE_PRODUCTS = [
    {
        "id": "flask",
        "name": "保温杯",
        "currency": "CNY",
        "description": "316不锈钢内胆，保温12小时。",
        "attributes": {"容量": "500ml"},
        "variants": [
            {"sku": "CUP-W", "options": {"颜色": "白色"}, "price": 7500, "stock": 12},
            {"sku": "CUP-B", "options": {"颜色": "黑色"}, "price": 7500, "stock": 0},
        ],
    },
    {"id": "teacup", "name": "茶杯", "currency": "CNY", "variants": [{"price": 4900, "stock": 30}]},
]
PRODUCTS_A_PAGE = 100


def key_of(order_id: str) -> str:
    return order_id.upper().lstrip("#")


class OrderSystem:
    def __init__(self, orders: list[Json], token: str, products: list[Json] | None = None) -> None:
        self.orders = {key_of(order["order_id"]): dict(order) for order in orders}
        self.products = products
        self.answers: dict[str, Json] = {}
        self._authorization = f"Bearer {token}".encode()

    def app(self) -> web.Application:
        app = web.Application(middlewares=[self.check_token])
        app.router.add_get("/orders", self.find_orders)
        app.router.add_get("/orders/{order_id}", self.get_order)
        app.router.add_post("/refunds", self.refund)
        app.router.add_get("/products", self.list_products)
        return app

    @web.middleware
    async def check_token(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        given = request.headers.get("Authorization", "").encode(errors="replace")
        if not hmac.compare_digest(given, self._authorization):
            raise web.HTTPUnauthorized
        return await handler(request)

    async def find_orders(self, request: web.Request) -> web.Response:
        field = "customer_id" if "customer_id" in request.query else "phone"
        limit = request.query.get("limit", "10")
        if not request.query.get(field) or not limit.isdecimal():
            raise web.HTTPBadRequest(text="Give customer_id or phone, and a whole number as limit.")
        found = [order for order in self.orders.values() if order.get(field) == request.query[field]]
        found.sort(key=lambda order: order.get("ordered_at") or "", reverse=True)
        return web.json_response({"orders": found[: int(limit)]})

    async def get_order(self, request: web.Request) -> web.Response:
        order = self.orders.get(key_of(request.match_info["order_id"]))
        if order is None:
            raise web.HTTPNotFound
        return web.json_response(order)

    async def list_products(self, request: web.Request) -> web.Response:
        """Optional. The cursor is any text that finds the next page: here, its offset."""
        if self.products is None:
            raise web.HTTPNotFound
        products, cursor = self.products, request.query.get("cursor", "0")
        if not cursor.isdecimal():
            raise web.HTTPBadRequest(text="Give the next_cursor of an earlier answer.")
        start, end = int(cursor), int(cursor) + PRODUCTS_A_PAGE
        next_cursor = str(end) if end < len(products) else None
        return web.json_response({"products": products[start:end], "next_cursor": next_cursor})

    async def refund(self, request: web.Request) -> web.Response:
        try:
            key, wanted = request.headers["Idempotency-Key"], await request.json()
            if key not in self.answers:
                self.answers[key] = self.make_refund(wanted)
        except (KeyError, TypeError, ValueError):
            raise web.HTTPBadRequest(text="Give an Idempotency-Key and a refund request.") from None
        return web.json_response(self.answers[key])

    def make_refund(self, wanted: Json) -> Json:
        order = self.orders.get(key_of(str(wanted["order_id"])))
        if order is None:
            return {"status": "rejected", "reason": "There is no such order."}
        if wanted.get("items_kind", wanted["kind"]) == "cancel" and order["status"] in (
            "shipped",
            "delivered",
        ):
            return {"status": "rejected", "reason": "The order has shipped."}
        refunded = order.get("already_refunded", 0) + wanted["amount"]
        if wanted["currency"] != order["currency"] or wanted["amount"] <= 0 or refunded > order["paid"]:
            return {"status": "rejected", "reason": "That is not an amount left on the order."}
        # Ask the payment provider here, and answer "processing" until it has paid.
        order["already_refunded"] = refunded
        if refunded == order["paid"]:
            order["status"] = "refunded"
        elif wanted["kind"] in ("cancel", "stop_parcel"):
            order["status"] = "cancelled"
        return {"status": "paid"}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="An example order system for Huoji.")
    parser.add_argument("--port", type=int, default=8090)
    parser.add_argument("--token", required=True)
    arguments = parser.parse_args()
    system = OrderSystem(SAMPLE_ORDERS, arguments.token, SAMPLE_PRODUCTS)
    web.run_app(system.app(), host="127.0.0.1", port=arguments.port)
