"""A shop on either back end, and the steps that the core would take in it."""

import asyncio
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from sqlalchemy import insert, select, update

from examples.order_server import OrderSystem, key_of
from huoji import clock
from huoji.integrations.order_files.storing import import_orders
from huoji.integrations.order_sources import live_source
from huoji.integrations.shopify.client import Store
from huoji.live import Live
from huoji.messages import RetryLater
from huoji.shop.events import parse_event
from huoji.shop.money import to_major_units
from huoji.shop.options import OrderOptions, RefundOptions
from huoji.shop.orders.model import Item, Order
from huoji.shop.refunds.model import RefundRequest
from huoji.shop.refunds.service import Made
from huoji.shop.refusal import Refusal
from huoji.shop.shop import Shop
from huoji.shop.tickets.exchange_model import ExchangeRequest, Swap
from huoji.store.effects import Stale
from huoji.store.tables.messaging import conversations, outbox
from tests.standins.shopify import ShopifyStandIn
from tests.standins.shopify_records import record_of

SHANGHAI = ZoneInfo("Asia/Shanghai")
CHAT = "telegram:1"


def an_order(order_id="A-1001", **fields):
    usual = {
        "customer_id": "c1",
        "phone": "13800000001",
        "email": "Zhang@example.com",
        "items": (Item(name="机械键盘"),),
        "paid": 39900,
        "currency": "CNY",
        "status": "pending",
        "ordered_at": datetime(2026, 1, 1, tzinfo=UTC),
        "shipped_at": clock.now() if fields.get("status") == "shipped" else None,
    }
    return Order(order_id=order_id, **usual | fields)


def tableware(order_id="A-1001", priced=True, **fields):
    """Three bowls for ¥100, a teapot for ¥160, and ¥8 of postage."""
    items = (
        Item(name="Bowl", variant="blue", sku="BOWL-B", quantity=3, paid=10000 if priced else None),
        Item(name="Teapot", sku="POT", paid=16000 if priced else None),
    )
    return an_order(order_id, **{"items": items, "paid": 26800, "postage": 800 if priced else None} | fields)


BOWLS, POT = (item.key for item in tableware().items)


async def refusal(action):
    with pytest.raises(Refusal) as caught:
        await action
    return caught.value.code


class World:
    chat = CHAT

    def __init__(self, database, system=None):
        self.database, self.system, self.url = database, system, None
        self.store = self.scan_source = None
        self.fault = None
        """Replaces the order system's answer: `async def fault(request, handler)`."""
        self.shops = []
        self.configure()

    @classmethod
    def around(cls, shop, database, chat):
        """For a running shop, whose customer writes in that chat."""
        world = cls(database)
        world.chat = chat
        world.use(shop)
        return world

    def configure(self, *, identity=None, staff=None, timeout=10, **refunds):
        shop = Shop(
            self.database,
            currency="CNY",
            timezone=SHANGHAI,
            refunds=Live(RefundOptions(**{"return_address": "示例路1号"} | refunds)),
            identity=identity and Live(identity),
            staff=staff and Live(staff),
            source=live_source(
                OrderOptions(api_url=self.url, api_timeout_seconds=timeout), "secret", shopify=self.store
            ),
            scan_source=self.scan_source,
        )
        self.shops.append(shop)
        self.use(shop)

    def use(self, shop):
        self.shop = shop
        self.identity, self.refunds, self.tickets = self.shop.identity, self.shop.refunds, self.shop.tickets
        self.staff_refunds, self.staff_tickets = self.shop.staff_refunds, self.shop.staff_tickets

    async def stock(self, *orders):
        if self.system:
            self.system.orders |= {key_of(o.order_id): o.model_dump(mode="json") for o in orders}
        else:
            await import_orders(self.database, orders, clock.now())

    async def apply(self, *effects):
        async with self.database.write() as connection:
            for effect in effects:
                await effect.apply(connection)

    async def race(self, effects):
        """Applies each in a transaction of its own, all at once, and counts those that were not stale."""
        results = await asyncio.gather(*map(self.apply, effects), return_exceptions=True)
        assert all(result is None or isinstance(result, Stale) for result in results), results
        return results.count(None)

    async def customer(self, customer_id="c1"):
        return await self.identity.visitor("terminal", customer_id, customer_id)

    async def order(self, order_id="A-1001"):
        return await self.shop.orders.get(order_id)

    async def assess(self, order_id="A-1001", visitor=None, **request):
        order, visitor = await self.order(order_id), visitor or await self.customer()
        return await self.refunds.assess(order, visitor, RefundRequest(**request))

    async def confirmed(self, order_id="A-1001", visitor=None, **request):
        visitor = visitor or await self.customer()
        proposal = self.refunds.propose(await self.assess(order_id, visitor, **request), visitor, "买错了")
        made = await self.refunds.confirm(proposal, visitor, self.chat)
        assert isinstance(made, Made)
        return made

    async def refund(self, order_id="A-1001", visitor=None, **request):
        made = await self.confirmed(order_id, visitor, **request)
        await self.apply(made.effect)
        return made.refund

    async def exchange(self, key=POT, **swap):
        visitor, exchanges = await self.customer(), self.shop.exchanges
        request = ExchangeRequest(swaps=[Swap(key=key, new_sku="NEW", new_variant="large", **swap)])
        filing = await exchanges.confirm(
            exchanges.assess(await self.order(), visitor, request), visitor, self.chat
        )
        await self.apply(filing.effect)
        return filing.ticket

    async def pay(self, reference):
        if self.system:
            await self.send_refunds()
        else:
            await self.staff_refunds.mark_paid(reference, "ann")

    async def send_refunds(self):
        """One attempt at each, as the sender would make it."""
        for row in await self.queued("shop"):
            with suppress(RetryLater):
                await self.shop.outbox_handlers["shop"](row.payload)
                async with self.database.write() as connection:
                    await connection.execute(
                        update(outbox).where(outbox.c.id == row.id).values(status="sent")
                    )

    async def queued(self, destination):
        query = select(outbox).where(outbox.c.destination == destination, outbox.c.status == "pending")
        async with self.database.read() as connection:
            return (await connection.execute(query.order_by(outbox.c.id))).all()

    async def events(self):
        return [parse_event(row.payload) for row in await self.queued("events")]

    async def talk(self, key=CHAT, **fields):
        channel, sender = key.split(":")[:2]
        row = {"key": key, "channel": channel, "sender": sender, "created_at": clock.now()}
        async with self.database.write() as connection:
            await connection.execute(insert(conversations), row | {"updated_at": clock.now()} | fields)

    async def taken_by(self, key=CHAT):
        async with self.database.read() as connection:
            return await connection.scalar(select(conversations.c.taken_by).where(conversations.c.key == key))


class ShopifyWorld(World):
    def connect(self, shopify, timeout=10, **credentials):
        usual = {"client_id": shopify.client_id, "client_secret": shopify.client_secret}
        self.shopify = shopify
        self.store = Store("tern.myshopify.com", api_url=shopify.url, **credentials or usual)
        self.configure(timeout=timeout)

    async def stock(self, *orders):
        self.shopify.stock(*map(record_of, orders))

    async def pay(self, reference):
        refund = await self.refunds.get(reference)
        self.shopify.refund(refund.order_id, to_major_units(refund.amount, refund.currency))
        await self.shop.refund_settler.settle_payable()


@asynccontextmanager
async def on_shopify(database):
    world = ShopifyWorld(database)
    async with ShopifyStandIn() as shopify:
        world.connect(shopify)
        try:
            yield world
        finally:
            for shop in world.shops:
                await shop.close()


@asynccontextmanager
async def over_http(database):
    world = World(database, OrderSystem([], "secret"))

    @web.middleware
    async def faults(request, handler):
        return await (world.fault(request, handler) if world.fault else handler(request))

    app = world.system.app()
    app.middlewares.append(faults)
    async with TestServer(app, host="127.0.0.1") as server:
        world.url = str(server.make_url("/"))
        world.configure()
        try:
            yield world
        finally:
            for shop in world.shops:
                await shop.close()
