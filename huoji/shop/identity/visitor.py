"""The person behind a message, and the one rule for which orders are theirs to see."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.shop.identity import repository
from huoji.shop.orders.model import Order
from huoji.shop.orders.numbers import order_key
from huoji.shop.phones import same_phone
from huoji.shop.references import digest

Access = Literal["owner", "proof"]


@dataclass(frozen=True)
class Visitor:
    channel: str
    sender: str | None
    customer_id: str | None = None
    """Verified by a link or by the channel. A proof never sets it."""
    phone: str = ""
    """Their own number, verified by the platform."""
    proven: frozenset[str] = frozenset()
    """The keys of the orders that they opened with a proof."""
    vouched_for: bool = False
    """The channel itself named the customer."""

    @property
    def is_linked(self) -> bool:
        return bool(self.customer_id or self.phone)

    @property
    def fingerprint(self) -> str:
        return digest(f"{self.channel}:{self.sender}")

    def access_to(self, order: Order) -> Access | None:
        if (self.customer_id and self.customer_id == order.customer_id) or same_phone(
            self.phone, order.phone
        ):
            return "owner"
        return "proof" if order_key(order.order_id) in self.proven else None


async def visitor_in(
    connection: AsyncConnection, channel: str, sender: str | None, customer_id: str | None = None
) -> Visitor:
    known = await repository.known_sender(connection, channel, sender)
    customer = customer_id or known.customer_id
    return Visitor(channel, sender, customer, known.phone, known.proven, vouched_for=bool(customer_id))


async def reread_visitor(connection: AsyncConnection, visitor: Visitor) -> Visitor:
    vouched = visitor.customer_id if visitor.vouched_for else None
    return await visitor_in(connection, visitor.channel, visitor.sender, vouched)
