"""Shopify's Admin API on loopback. It executes the GraphQL that it is sent.

The attributes under "unconfirmed" switch between the behaviours that Shopify's pages leave open.
"""

import asyncio
import re
import secrets
import time
from datetime import datetime, timedelta
from functools import cache

import graphql
from aiohttp import web
from aiohttp.test_utils import TestServer

from huoji import clock
from tests.standins.shopify_records import bag
from tests.standins.shopify_schema import SCHEMA, actual_cost, requested_cost

MAX_COST = 1000
PERSONAL = {
    "Order": {"email", "phone"},
    "Customer": {"firstName", "lastName", "defaultPhoneNumber"},
    "MailingAddress": {"name", "phone"},
}
SCOPES = {
    "orders": "read_orders",
    "order": "read_orders",
    "customer": "read_customers",
    "customerByIdentifier": "read_customers",
    "products": "read_products",
    "product": "read_products",
}
_TERM = re.compile(r'(\w+):(?:"((?:[^"\\]|\\.)*)"|(\S+))')


class ShopifyStandIn:
    client_id, client_secret, permanent_token = "client-id", "shpss_secret", "shpat_permanent"

    def __init__(self):
        self.orders, self.products = {}, []
        """Records from `shopify_records`, the orders by name."""
        self.currency = "USD"
        self.scopes = {"read_orders", "read_all_orders", "read_customers", "read_products"}
        self.customer_data_level = 2
        self.bucket_size = self.points = 2000
        self.restore_rate = 100_000
        """Shopify's is 100 a second."""
        self.status = None
        """An HTTP status to answer everything with."""
        self.hangs = False
        self.tokens, self.asked, self.throttled = {}, [], 0
        # Unconfirmed:
        self.token_seconds = 86_399
        self.throttles_with_429 = False
        self.denies_silently = False
        self.search = "loose"
        """Or "exact", or "ignored" for a filter that Shopify does not know."""
        self._refilled = time.monotonic()

    async def __aenter__(self):
        app = web.Application()
        app.router.add_post("/admin/oauth/access_token", self._grant)
        app.router.add_post("/admin/api/2026-04/graphql.json", self._graphql)
        self._server = TestServer(app, host="127.0.0.1", handler_cancellation=True)
        await self._server.start_server()
        self.url = str(self._server.make_url("")).rstrip("/")
        return self

    async def __aexit__(self, *_):
        await self._server.close()

    @property
    def settings(self):
        credentials = {"shopify_client_id": self.client_id, "shopify_client_secret": self.client_secret}
        return {"shopify_shop": "tern", "shopify_api_url": self.url, **credentials}

    def stock(self, *records):
        self.orders |= {record["name"]: record for record in records}

    def refund(self, name, *amounts, status="SUCCESS"):
        """As staff would in the admin. Returns its transactions, whose status may change later."""
        currency = self.orders[name]["totalReceivedSet"]["presentmentMoney"]["currencyCode"]
        moves = [{"kind": "REFUND", "status": status, "amountSet": bag(each, currency)} for each in amounts]
        self.orders[name]["refunds"].append({"createdAt": clock.now().isoformat(), "transactions": moves})
        return moves

    async def _grant(self, request):
        form = dict(await request.post())
        if self.status:
            return web.Response(status=self.status)
        credentials = {"client_id": self.client_id, "client_secret": self.client_secret}
        if form != {"grant_type": "client_credentials", **credentials}:
            return web.json_response({"error": "invalid_client"}, status=400)
        token = f"shpat_{secrets.token_hex(8)}"
        self.tokens[token] = clock.now() + timedelta(seconds=self.token_seconds)
        return web.json_response({"access_token": token, "expires_in": self.token_seconds})

    async def _graphql(self, request):
        body = await request.json()
        document, errors = _validated(body["query"])
        self.asked.append(graphql.get_operation_ast(document).name.value)
        if self.hangs:
            await asyncio.Event().wait()
        if self.status:
            return web.Response(status=self.status, text="<html>Something went wrong</html>")
        token = request.headers.get("X-Shopify-Access-Token")
        if token != self.permanent_token and not (token in self.tokens and clock.now() < self.tokens[token]):
            return web.json_response({"errors": "[API] Invalid API key or access token"}, status=401)
        if errors:
            return web.json_response({"errors": [error.formatted for error in errors]})
        cost, now = requested_cost(document, body["variables"]), time.monotonic()
        if cost > MAX_COST:
            return self._answer(cost, errors=[_error(f"Query cost is {cost}", "MAX_COST_EXCEEDED").formatted])
        self.points = min(self.bucket_size, self.points + (now - self._refilled) * self.restore_rate)
        self._refilled = now
        if cost > self.points:
            self.throttled += 1
            if self.throttles_with_429:
                wait = (cost - self.points) / self.restore_rate
                return web.Response(status=429, headers={"Retry-After": f"{wait:.3f}"})
            return self._answer(cost, errors=[_error("Throttled", "THROTTLED").formatted])
        result = graphql.execute_sync(
            SCHEMA, document, variable_values=body["variables"], field_resolver=self._resolve
        )
        self.points -= min(cost, actual_cost(result.data))
        return self._answer(cost, **result.formatted)

    def _answer(self, cost, **body):
        bucket = {
            "maximumAvailable": self.bucket_size,
            "currentlyAvailable": int(self.points),
            "restoreRate": self.restore_rate,
        }
        extensions = {"cost": {"requestedQueryCost": cost, "throttleStatus": bucket}}
        return web.json_response(body | {"extensions": extensions})

    def _resolve(self, parent, info, first=None, after=None, **arguments):
        name = info.field_name
        if name in SCOPES and SCOPES[name] not in self.scopes:
            raise _error(
                f"Access denied for {name} field. Required access: `{SCOPES[name]}`", "ACCESS_DENIED"
            )
        is_personal = name in PERSONAL.get(info.parent_type.name, ())
        if is_personal and self.customer_data_level < 2 and self.denies_silently:
            return None
        if self.customer_data_level < (2 if is_personal else name in ("orders", "order")):
            raise _error(f"This app is not approved to use the {name} field.", "ACCESS_DENIED")
        value = getattr(self, f"_query_{name}")(**arguments) if parent is None else parent.get(name)
        if not graphql.get_named_type(info.return_type).name.endswith("Connection"):
            return value
        assert first is not None and 0 < first <= 250
        end = int(after or 0) + first
        page_info = {"hasNextPage": end < len(value), "endCursor": str(end)}
        return {"nodes": value[end - first : end], "pageInfo": page_info}

    def _visible(self):
        oldest = clock.now() - timedelta(days=60)
        return [
            order
            for order in self.orders.values()
            if "read_all_orders" in self.scopes or datetime.fromisoformat(order["processedAt"]) > oldest
        ]

    def _query_orders(self, query=None, sortKey=None, reverse=False):
        terms = [
            (name, re.sub(r"\\(.)", r"\1", quoted) or bare)
            for name, quoted, bare in _TERM.findall(query or "")
        ]
        found = [o for o in self._visible() if not terms or any(self._matches(o, *term) for term in terms)]
        return sorted(found, key=lambda order: order["processedAt"], reverse=reverse)

    def _matches(self, order, name, value):
        customer = (order["customer"] or {"id": ""})["id"].rpartition("/")[2]
        own = {
            "name": order["name"],
            "confirmation_number": order["confirmationNumber"],
            "customer_id": customer,
        }
        if name not in own or self.search == "ignored":
            return True
        wanted, had = value.upper(), (own[name] or "").upper()
        return wanted in had if self.search == "loose" else wanted == had

    def _query_order(self, id):
        return next((order for order in self._visible() if order["id"] == id), None)

    def _query_customerByIdentifier(self, identifier):
        customers = filter(None, (order["customer"] for order in self.orders.values()))
        return next((each for each in customers if each["defaultPhoneNumber"] == identifier), None)

    def _query_products(self, query):
        return [each for each in self.products if self.search == "ignored" or each["status"] == "ACTIVE"]

    def _query_product(self, id):
        return next((each for each in self.products if each["id"] == id), None)

    def _query_shop(self):
        return {"name": "Tern & Co", "currencyCode": self.currency}

    def _query_currentAppInstallation(self):
        return {"accessScopes": [{"handle": scope} for scope in self.scopes]}


@cache
def _validated(query):
    document = graphql.parse(query)
    return document, graphql.validate(SCHEMA, document)


def _error(message, code):
    return graphql.GraphQLError(message, extensions={"code": code})
