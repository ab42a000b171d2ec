"""The shop's rules, gathered in one object."""

from collections.abc import Awaitable, Callable, Mapping
from datetime import tzinfo
from typing import Any

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.live import Live
from huoji.shop.identity.service import Identity
from huoji.shop.options import IdentityOptions, OrderOptions, RefundOptions, StaffOptions
from huoji.shop.orders.book import Orders
from huoji.shop.orders.repository.imported import ImportedOrders
from huoji.shop.orders.source import OrderSource
from huoji.shop.parcels.model import ScanSource
from huoji.shop.parcels.options import ParcelOptions
from huoji.shop.parcels.service import ParcelScans
from huoji.shop.pause_switches import PauseSwitches
from huoji.shop.products.demand import Demand, erase_interest
from huoji.shop.products.offers import Offers
from huoji.shop.products.options import ProductOptions
from huoji.shop.products.promotions import Promotion
from huoji.shop.products.restock import Restock
from huoji.shop.products.service import Products
from huoji.shop.products.syncing import ProductSync
from huoji.shop.refunds import repository
from huoji.shop.refunds.rechecking import RefundRechecker
from huoji.shop.refunds.reports import RefundReports
from huoji.shop.refunds.rules import Rules
from huoji.shop.refunds.service import Refunds
from huoji.shop.refunds.settling import RefundSettler
from huoji.shop.refunds.staff import StaffRefunds
from huoji.shop.refunds.submitter import RefundSubmitter
from huoji.shop.repository.erasing import erase_words
from huoji.shop.tickets.exchanges import Exchanges
from huoji.shop.tickets.service import Tickets
from huoji.shop.tickets.staff import StaffTickets
from huoji.shop.tickets.staff_exchanges import StaffExchanges
from huoji.shop.tickets.sweeper import TicketSweeper
from huoji.store.database import Database


class Shop:
    def __init__(
        self,
        database: Database,
        *,
        currency: str,
        timezone: tzinfo,
        orders: OrderOptions | None = None,
        refunds: Live[RefundOptions] | None = None,
        identity: Live[IdentityOptions] | None = None,
        staff: Live[StaffOptions] | None = None,
        products: Live[ProductOptions] | None = None,
        promotions: Live[tuple[Promotion, ...]] | None = None,
        parcels: Live[ParcelOptions] | None = None,
        source: OrderSource | None = None,
        scan_source: ScanSource | None = None,
    ) -> None:
        """Without a `source`, orders are imported from files."""
        source = source or ImportedOrders(database)
        self.outbox_handlers: dict[str, Callable[[Mapping[str, Any]], Awaitable[None]]] = {}
        """For the outbox, by destination."""
        if source.payer:
            self.outbox_handlers[repository.DESTINATION] = RefundSubmitter(database, source.payer)
        self.currency = currency
        self.timezone = timezone
        self.parcels = ParcelScans(database, scan_source, parcels or Live(ParcelOptions()))
        self.orders = Orders(database, source, orders or OrderOptions(), self.parcels)
        self.identity = Identity(database, self.orders, identity or Live(IdentityOptions()))
        rules = (refunds or Live(RefundOptions())).view(
            lambda options: Rules(options, currency, timezone, self.orders.moves_money)
        )
        self.refunds = Refunds(database, self.orders, rules)
        self.staff_refunds = StaffRefunds(database, self.orders, rules)
        self.refund_rechecker = RefundRechecker(database, self.orders)
        self.refund_settler = RefundSettler(database, self.orders)
        self.refund_reports = RefundReports(database, self.orders)
        self.exchanges = Exchanges(self.orders, rules)
        self.staff_exchanges = StaffExchanges(database, self.orders, rules)
        staff = staff or Live(StaffOptions())
        self.tickets = Tickets(database, staff, timezone)
        self.staff_tickets = StaffTickets(database)
        self.ticket_sweeper = TicketSweeper(database, staff, timezone)
        self.products = Products(database, products or Live(ProductOptions()))
        self.product_sync = ProductSync(database, self.products, source.product_source)
        self.offers = Offers(promotions or Live(()), currency, timezone)
        self.restock = Restock(database, self.products)
        self.demand = Demand(database, self.products)
        self.pause_switches = PauseSwitches(database)

    async def erase_words(
        self, connection: AsyncConnection, conversation: str, customer_id: str | None = None
    ) -> None:
        """For /forget, beside `identity.forget_visitor` and `parcels.erase`."""
        await erase_words(connection, conversation, customer_id)
        await erase_interest(connection, [conversation])

    async def close(self) -> None:
        await self.orders.source.close()
        await self.parcels.close()
