"""What Huoji asks of a system that holds orders."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol

from pydantic import BaseModel
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.shop.orders.model import Order
from huoji.shop.products.source import ProductSource


class RefundAnswer(BaseModel):
    status: Literal["processing", "paid", "rejected"]
    reason: str | None = None


class RefundPayer(Protocol):
    async def refund(self, key: str, request: Mapping[str, Any]) -> RefundAnswer:
        """Pays once for each key. `SourceUnavailable` means that it may or may not have paid."""


class OrderSearch(Protocol):
    async def search(self, text: str = "", limit: int = 50, offset: int = 0) -> Sequence[Order]:
        """For staff only: any part of a number, a customer's details or a product. No text matches all."""


class TransactionReader(Protocol):
    async def get_in(self, connection: AsyncConnection, order_id: str) -> Order | None:
        """The order as this transaction sees it."""


class OrderSource(Protocol):
    """A source subclasses this, writes `get` and `find`, and sets the capabilities that it has.

    Any look-up may raise `SourceUnavailable`.
    """

    takes_imports: bool = False
    has_confirmation_numbers: bool = False
    lists_payouts: bool = False
    """Its orders show each refund that staff make there, so nobody has to mark one paid here."""
    searcher: OrderSearch | None = None
    payer: RefundPayer | None = None
    """Without one, staff pay refunds and mark them paid."""
    transaction_reader: TransactionReader | None = None
    product_source: ProductSource | None = None

    async def get(self, order_id: str) -> Order | None:
        """The order with the same `order_key`."""

    async def find(
        self, *, customer_id: str | None = None, phone: str | None = None, limit: int = 10
    ) -> Sequence[Order]:
        """The orders of that customer or with that phone, newest first."""

    async def matching(self, number: str) -> Sequence[Order]:
        """The orders that a customer may mean by a number: see `numbers.answers_to`."""
        order = await self.get(number)
        return [order] if order else []

    async def close(self) -> None:
        return
