"""What one turn reads about its customer, fetched at most once."""

from collections.abc import Sequence

from huoji.agents.understanding.products.index import Indexer, ProductIndex
from huoji.agents.understanding.products.mentions import find_product
from huoji.knowledge_base.findings import Findings
from huoji.knowledge_base.knowledge import KnowledgeBase
from huoji.shop.identity.visitor import Visitor
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.orders.view import OrderView
from huoji.shop.shop import Shop
from huoji.shop.tickets.model import Ticket

MAX_OWN_ORDERS = 200


class Lookups:
    def __init__(self, shop: Shop, knowledge: KnowledgeBase, conversation: str, indexer: Indexer) -> None:
        self._indexer = indexer
        self._products: ProductIndex | None = None
        self._shop = shop
        self._knowledge = knowledge
        self._conversation = conversation
        self._orders: dict[Visitor, Sequence[OrderView] | SourceUnavailable] = {}
        self._tickets: Sequence[Ticket] | None = None
        self.findings: dict[str, Findings] = {}

    async def orders(self, visitor: Visitor) -> Sequence[OrderView]:
        """An outage is remembered too, so that a turn waits for one time-out and no more."""
        if visitor not in self._orders:
            try:
                own = await self._shop.identity.orders(visitor, limit=MAX_OWN_ORDERS)
                self._orders[visitor] = [await self.with_categories(order) for order in own]
            except SourceUnavailable as outage:
                self._orders[visitor] = outage
        if isinstance(found := self._orders[visitor], SourceUnavailable):
            raise found
        return found

    async def with_categories(self, order: OrderView) -> OrderView:
        """So that "the shoes" can name a line whose title is only a model's name."""
        index = await self.products()
        found = ((item, find_product(item.name, index, item.sku)) for item in order.items)
        items = tuple(item.model_copy(update={"category": p.category}) if p else item for item, p in found)
        return order.model_copy(update={"items": items})

    async def tickets(self) -> Sequence[Ticket]:
        """This conversation's, open and closed, the newest first."""
        if self._tickets is None:
            found = await self._shop.tickets.in_conversation(self._conversation)
            theirs = (ticket for ticket in found if ticket.kind != "failure")
            self._tickets = sorted(theirs, key=lambda ticket: ticket.created_at, reverse=True)
        return self._tickets

    async def open_tickets(self) -> list[Ticket]:
        return [ticket for ticket in await self.tickets() if ticket.status != "closed"]

    async def products(self) -> ProductIndex:
        """The catalogue, which stays the same throughout the turn."""
        if self._products is None:
            self._products = await self._indexer.current()
        return self._products

    async def is_corrected(self, text: str) -> bool:
        """Whether the owner wrote the answer to this very question, which wins over any other reading."""
        return await self._knowledge.correction(text) is not None

    async def search(self, question: str, earlier: str) -> Findings:
        if question not in self.findings:
            self.findings[question] = await self._knowledge.search(question, context=earlier)
        return self.findings[question]
