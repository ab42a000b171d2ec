"""A customer's only way to an order."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Literal

from sqlalchemy import delete, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.messages import ConversationKey
from huoji.shop.identity import links, proofs
from huoji.shop.identity.links import LinkCode, Linking
from huoji.shop.identity.visitor import Visitor, visitor_in
from huoji.shop.locking import lock_shop
from huoji.shop.options import IdentityOptions
from huoji.shop.orders.book import Orders
from huoji.shop.orders.numbers import MAX_LENGTH, order_key
from huoji.shop.orders.view import OrderView
from huoji.shop.phones import international_phone
from huoji.shop.references import digest
from huoji.shop.refusal import Refusal
from huoji.store.database import Database
from huoji.store.effects import Effect
from huoji.store.tables.messaging import conversations
from huoji.store.tables.shop import customer_links, link_codes, proven_orders


@dataclass(frozen=True)
class Attempt:
    """`wrong` and `locked` are the same whether or not the order exists."""

    outcome: Literal["opened", "wrong", "locked"]
    visitor: Visitor
    """As they are once the effect is applied."""
    order: OrderView | None = None
    effect: Effect | None = None


class Identity:
    def __init__(self, database: Database, orders: Orders, options: IdentityOptions) -> None:
        self._database = database
        self._orders = orders
        self.options = options

    async def visitor(self, channel: str, sender: str | None, customer_id: str | None = None) -> Visitor:
        """One query. Pass `customer_id` only when the channel has verified it."""
        async with self._database.read() as connection:
            return await visitor_in(connection, channel, sender, customer_id)

    async def order(self, visitor: Visitor, order_id: str) -> OrderView | None:
        """None for a missing order and for someone else's alike."""
        if not visitor.is_linked and order_key(order_id) not in visitor.proven:
            return None
        order = await self._orders.source.get(order_id)
        return (await self._orders.views([order]))[0] if order and visitor.access_to(order) else None

    async def orders(self, visitor: Visitor, limit: int = 10) -> list[OrderView]:
        """Their own orders and the ones they proved, newest first."""
        source = self._orders.source
        found = [await source.get(key) for key in sorted(visitor.proven)]
        if visitor.customer_id:
            found += await source.find(customer_id=visitor.customer_id, limit=limit)
        if visitor.phone:
            found += await source.find(phone=visitor.phone, limit=limit)
        theirs = {order.order_id: order for order in found if order and visitor.access_to(order)}
        newest = sorted(theirs.values(), key=lambda o: -o.ordered_at.timestamp() if o.ordered_at else 0)
        return await self._orders.views(newest[:limit])

    def find_proof(self, text: str) -> str | None:
        """The e-mail address, phone number or four digits in a message, beside any order number."""
        return proofs.find_proof(self._orders.numbers.without(text))

    async def prove(self, visitor: Visitor, order_id: str, proof: str) -> Attempt:
        """Once a turn, and only with what the customer wrote. The effect is what limits guessing."""
        key = order_key(order_id)[: MAX_LENGTH + 1]
        async with self._database.read() as connection:
            if visitor.sender is None or await proofs.is_locked_out(connection, self.options, visitor, key):
                return Attempt("locked", visitor)
        order = await self._orders.source.get(order_id)
        if order is None or not proofs.proves(proof, order):
            return Attempt(
                "wrong", visitor, effect=proofs.RecordAttempt(self.options, visitor, key, right=False)
            )
        return Attempt(
            "opened",
            replace(visitor, proven=visitor.proven | {key}),
            (await self._orders.views([order]))[0],
            proofs.RecordAttempt(self.options, visitor, key, right=True),
        )

    async def mint_link(self, customer_id: str) -> LinkCode:
        """The code is shown once: only its digest is kept."""
        now = clock.now()
        link = LinkCode(links.new_code(), now + timedelta(minutes=self.options.link_minutes))
        row = {"digest": digest(link.code), "customer_id": _named(customer_id), "expires_at": link.expires_at}
        async with self._database.write() as connection:
            await lock_shop(connection)
            await connection.execute(delete(link_codes).where(link_codes.c.expires_at <= now))
            await connection.execute(insert(link_codes), row)
        return link

    @staticmethod
    def find_link_code(text: str) -> str | None:
        return links.find_link_code(text)

    async def link_by_code(self, visitor: Visitor, text: str) -> Linking | None:
        """None when the text holds no code, or a wrong, used or expired one."""
        code = links.find_link_code(text)
        if code is None or visitor.sender is None:
            return None
        async with self._database.read() as connection:
            customer_id = await connection.scalar(
                select(link_codes.c.customer_id).where(links.is_unused(code))
            )
        if customer_id is None:
            return None
        linked = visitor if visitor.vouched_for else replace(visitor, customer_id=customer_id)
        return Linking(linked, links.UseCode(visitor.channel, visitor.sender, code))

    def link_by_contact(self, visitor: Visitor, own_number: str) -> Linking | None:
        """For a number, with its country code, that the platform says is the sender's own.

        It opens the orders with that phone and never their customer, who may have sent a gift.
        """
        phone = international_phone(own_number)
        if not phone or visitor.sender is None:
            return None
        return Linking(replace(visitor, phone=phone), links.SavePhone(visitor.channel, visitor.sender, phone))

    async def link_by_staff(self, conversation: str, customer_id: str, staff: str) -> None:
        customer_id = _named(customer_id)
        this = conversations.c.key == conversation
        async with self._database.write() as connection:
            row = (await connection.execute(select(conversations).where(this).with_for_update())).first()
            if row is None:
                raise Refusal("no_such_conversation", f"There is no conversation {conversation}.")
            if row.sender is None:
                raise Refusal("cannot_link", "An anonymous sender cannot be linked to a customer.")
            await links.save_link(
                connection, row.channel, row.sender, f"staff:{staff}", customer_id=customer_id
            )
            if not ConversationKey.parse(conversation).is_group:
                await connection.execute(conversations.update().where(this).values(customer_id=customer_id))

    async def forget_visitor(self, connection: AsyncConnection, channel: str, sender: str) -> None:
        """Wrong proofs stay until they expire, or forgetting would buy new guesses."""
        await lock_shop(connection)
        for table in (customer_links, proven_orders):
            await connection.execute(
                delete(table).where(table.c.channel == channel, table.c.sender == sender)
            )


def _named(customer_id: str) -> str:
    if not customer_id.strip():
        raise Refusal("empty", "Give the id of the customer to link.")
    return customer_id.strip()
