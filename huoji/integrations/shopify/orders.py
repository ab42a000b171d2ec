"""Finds orders in Shopify. Its search matches loosely, so every result is compared exactly."""

import re
from collections.abc import Sequence
from datetime import tzinfo

from huoji.integrations.shopify import queries
from huoji.integrations.shopify.client import ShopifyClient, Store
from huoji.integrations.shopify.order_nodes import Customer, Line, Numbered, OrderNode
from huoji.integrations.shopify.products import ShopifyProducts
from huoji.integrations.shopify.wire import Page, Wire, plain_id
from huoji.shop.orders.model import Order, SourceUnavailable
from huoji.shop.orders.numbers import MAX_LENGTH, loose_key, order_key, with_number
from huoji.shop.orders.source import OrderSource
from huoji.shop.phones import is_mainland, real_phone

MAX_LISTED = 30
"""Of one customer's orders. An older one is still found by its number."""
MAX_LINES = 1000


class _Orders(Wire):
    orders: Page[OrderNode]


class _Numbers(Wire):
    orders: Page[Numbered]


class _Order(Wire):
    order: OrderNode | None


class _Lines(Wire):
    line_items: Page[Line]


class _MoreLines(Wire):
    order: _Lines


class _Customer(Wire):
    customer_by_identifier: Customer | None


class ShopifyOrders(OrderSource):
    lists_payouts = True
    has_confirmation_numbers = True

    def __init__(self, store: Store, *, timeout_seconds: float = 3, zone: tzinfo | None = None) -> None:
        self.client = ShopifyClient(store, timeout_seconds)
        self.product_source = ShopifyProducts(self.client)
        self._domain = store.domain
        self._zone = zone

    async def get(self, order_id: str) -> Order | None:
        return with_number(await self.matching(order_id), order_id)

    async def matching(self, number: str) -> Sequence[Order]:
        """By name or by confirmation number, which several orders may share."""
        key = order_key(number)
        if len(key) > MAX_LENGTH or not key.isprintable() or not re.search(r"\w", key):
            return []
        terms = [_term("name", key), _term("name", f"#{key}")]
        if re.fullmatch("[A-Z0-9]{6,}", loose_key(key)):
            terms.append(_term("confirmation_number", loose_key(key)))
        search = " OR ".join(terms)
        page = await self._page(search, 2)
        nodes = [node for node in page.nodes if _has_number(node, key)]
        if page.next and not any(order_key(node.name) == key for node in nodes):
            nodes += await self._among_many(search, key, {node.id for node in nodes})
        return [await self._whole(node) for node in nodes]

    async def find(
        self, *, customer_id: str | None = None, phone: str | None = None, limit: int = 10
    ) -> Sequence[Order]:
        number = real_phone(phone or "")
        customers = {customer_id, await self._customer_with(number) if number else None}
        found = [order for each in customers if each for order in await self._orders_of(each, limit)]
        meant = [o for o in found if o.customer_id == customer_id or (number and o.phone == number)]
        return sorted(meant, key=lambda order: -order.ordered_at.timestamp() if order.ordered_at else 0)[
            :limit
        ]

    async def latest(self) -> Sequence[Order]:
        """A few of the store's newest orders."""
        return [await self._whole(node) for node in (await self._page(None, queries.ORDERS_A_PAGE)).nodes]

    async def close(self) -> None:
        await self.client.close()

    async def _page(self, search: str | None, first: int, after: str | None = None) -> Page[OrderNode]:
        answer = await self.client.query(_Orders, queries.ORDERS, search=search, first=first, after=after)
        return answer.orders

    async def _among_many(self, search: str, key: str, known: set[str]) -> list[OrderNode]:
        """Numbers alone are cheap to list, where a loose search has buried the right order."""
        listed = (await self.client.query(_Numbers, queries.ORDER_NUMBERS, search=search)).orders.nodes
        ids = [node.id for node in listed if _has_number(node, key) and node.id not in known]
        answers = [await self.client.query(_Order, queries.ORDER, id=each) for each in ids]
        return [answer.order for answer in answers if answer.order]

    async def _customer_with(self, phone: str) -> str | None:
        """Orders cannot be searched by phone number, so the way to them is through their customer."""
        whole = f"+86{phone}" if is_mainland(phone) else phone
        if not whole.startswith("+"):
            return None
        customer = (await self.client.query(_Customer, queries.CUSTOMER, phone=whole)).customer_by_identifier
        return plain_id(customer.id) if customer else None

    async def _orders_of(self, customer_id: str, limit: int) -> list[Order]:
        if not re.fullmatch(r"[A-Za-z0-9]{1,20}", customer_id):
            return []
        nodes: list[OrderNode] = []
        after, most = None, min(limit, MAX_LISTED)
        for start in range(0, most, queries.ORDERS_A_PAGE):
            first = min(queries.ORDERS_A_PAGE, most - start)
            page = await self._page(f"customer_id:{customer_id}", first, after)
            nodes += [
                node for node in page.nodes if node.customer and plain_id(node.customer.id) == customer_id
            ]
            if not (after := page.next):
                break
        return [await self._whole(node) for node in nodes]

    async def _whole(self, node: OrderNode) -> Order:
        lines = page = node.line_items
        while page.next:
            more = await self.client.query(_MoreLines, queries.MORE_LINES, id=node.id, after=page.next)
            page = more.order.line_items
            lines.nodes += page.nodes
            if len(lines.nodes) > MAX_LINES or (page.next and not page.nodes):
                raise SourceUnavailable(f"The lines of Shopify's order {node.name} do not end")
        return node.to_order(self._domain, self._zone)


def _has_number(node: Numbered, key: str) -> bool:
    confirmation = loose_key(node.confirmation_number or "")
    return order_key(node.name) == key or bool(confirmation and confirmation == loose_key(key))


def _term(name: str, value: str) -> str:
    """Quoted, so that what a customer typed cannot become search syntax."""
    escaped = re.sub(r'["\\]', r"\\\g<0>", value)
    return f'{name}:"{escaped}"'
