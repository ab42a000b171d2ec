"""A customer's only way to an order."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Literal

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.live import Live
from huoji.messages import ConversationKey
from huoji.shop.identity import links, proofs, repository
from huoji.shop.identity.links import LinkCode, Linking
from huoji.shop.identity.visitor import Visitor, visitor_in
from huoji.shop.locking import lock_shop
from huoji.shop.options import IdentityOptions
from huoji.shop.orders.book import Orders
from huoji.shop.orders.model import Order
from huoji.shop.orders.numbers import MAX_LENGTH, answers_to, loose_key, order_key, with_prefix
from huoji.shop.orders.view import OrderView
from huoji.shop.phones import international_phone
from huoji.shop.refusal import Refusal
from huoji.store.database import Database
from huoji.store.effects import Effect

MAX_OWN_ORDERS = 200
SHORTEST_TRACKING = 10


@dataclass(frozen=True)
class Attempt:
    """`wrong` and `locked` are the same whether or not the order exists."""

    outcome: Literal["opened", "wrong", "locked"]
    visitor: Visitor
    """As they are once the effect is applied."""
    order: OrderView | None = None
    effect: Effect | None = None


class Identity:
    def __init__(self, database: Database, orders: Orders, options: Live[IdentityOptions]) -> None:
        self._database = database
        self._orders = orders
        self._options = options

    async def visitor(self, channel: str, sender: str | None, customer_id: str | None = None) -> Visitor:
        """One query. Pass `customer_id` only when the channel has verified it."""
        async with self._database.read() as connection:
            return await visitor_in(connection, channel, sender, customer_id)

    async def order(self, visitor: Visitor, number: str) -> OrderView | None:
        """Their order with that number, in any spelling, or with that tracking number.

        None for a missing order, for someone else's, and for a spelling that fits several of theirs.
        """
        if not visitor.is_linked and not visitor.proven:
            return None
        source, lookup = self._orders.source, self._orders.lookup
        theirs: list[Order] = []
        if visitor.is_linked or order_key(number) in visitor.proven or source.searcher:
            theirs = [order for order in await lookup.matching(number) if visitor.access_to(order)]
        if not theirs and not source.searcher:
            # Such a source may know a number in one spelling only.
            theirs = [each for each in await self._own(visitor, MAX_OWN_ORDERS) if answers_to(each, number)]
        order = _the_one_meant(number, theirs)
        return await self._orders.traced(order) if order else None

    async def in_full(self, number: str) -> str:
        """With the shop's prefix, which people leave out: 4106 for SB-4106.

        It goes by shape alone, and digits that are enough for a parcel's number stay as they are.
        """
        if not (key := order_key(number)).isdigit():
            return number.removeprefix("#")
        return with_prefix(number, await self._orders.series()) if len(key) < SHORTEST_TRACKING else number

    async def orders(self, visitor: Visitor, limit: int = 10) -> list[OrderView]:
        """Their own orders and the ones they proved, newest first. A higher limit costs no more queries."""
        return await self._orders.views(await self._own(visitor, limit))

    async def _own(self, visitor: Visitor, limit: int) -> list[Order]:
        lookup = self._orders.lookup
        found: list[Order | None] = []
        if visitor.is_linked:
            found += await lookup.find(customer_id=visitor.customer_id, phone=visitor.phone, limit=limit)
        found += [await lookup.get(key) for key in sorted(visitor.proven)]
        theirs = {order.order_id: order for order in found if order and visitor.access_to(order)}
        return sorted(theirs.values(), key=lambda o: -o.ordered_at.timestamp() if o.ordered_at else 0)[:limit]

    def find_proof(self, text: str) -> str | None:
        """The e-mail address, phone number or four digits in a message, beside any order number."""
        return proofs.find_proof(self._orders.numbers.without(text))

    async def prove(self, visitor: Visitor, number: str, proof: str) -> Attempt:
        """Once a turn, and only with what the customer wrote. The effect is what limits guessing.

        `number` is read as in `order`. A wrong proof counts against every order that it may mean.
        """
        # A missing order is counted by its loose key too, or the lockout would tell the two apart.
        as_written = (loose_key(number)[: MAX_LENGTH + 1],)
        if await self._is_locked_out(visitor, as_written):
            return Attempt("locked", visitor)
        candidates = await self._orders.lookup.matching(number)
        tried = tuple(sorted({loose_key(order.order_id) for order in candidates})) or as_written
        if tried != as_written and await self._is_locked_out(visitor, tried):
            return Attempt("locked", visitor)
        order = _the_one_meant(number, (each for each in candidates if proofs.proves(proof, each)))
        if order is None:
            return Attempt(
                "wrong", visitor, effect=proofs.RecordAttempt(self._options.current, visitor, tried)
            )
        key = order_key(order.order_id)
        return Attempt(
            "opened",
            replace(visitor, proven=visitor.proven | {key}),
            await self._orders.traced(order),
            proofs.RecordAttempt(self._options.current, visitor, tried, opened=key),
        )

    async def _is_locked_out(self, visitor: Visitor, loose_keys: tuple[str, ...]) -> bool:
        if visitor.sender is None:
            return True
        async with self._database.read() as connection:
            return await proofs.is_locked_out(connection, self._options.current, visitor, loose_keys)

    async def mint_link(self, customer_id: str) -> LinkCode:
        """The code is shown once: only its digest is kept."""
        link = LinkCode(links.new_code(), clock.now() + timedelta(minutes=self._options.current.link_minutes))
        async with self._database.write() as connection:
            await lock_shop(connection)
            await repository.add_code(connection, link.code, _named(customer_id), link.expires_at)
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
            customer_id = await repository.customer_of_code(connection, code)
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
        async with self._sender_of(conversation) as (connection, channel, sender):
            await repository.save_link(connection, channel, sender, f"staff:{staff}", customer_id=customer_id)
            if not ConversationKey.parse(conversation).is_group:
                await repository.set_conversation_customer(connection, conversation, customer_id)

    async def link_phone_by_staff(self, conversation: str, phone: str, staff: str) -> None:
        """As a shared contact does, it opens the orders with that phone."""
        async with self._sender_of(conversation) as (connection, channel, sender):
            await repository.save_link(connection, channel, sender, f"staff:{staff}", phone=phone)

    async def open_order_by_staff(self, conversation: str, order_id: str) -> None:
        """For an order that names no customer. It lasts as long as a proof."""
        until = clock.now() + timedelta(hours=self._options.current.proof_hours)
        async with self._sender_of(conversation) as (connection, channel, sender):
            await repository.add_proof(connection, channel, sender, order_key(order_id), until)

    @asynccontextmanager
    async def _sender_of(self, conversation: str) -> AsyncIterator[tuple[AsyncConnection, str, str]]:
        async with self._database.write() as connection:
            row = await repository.lock_conversation(connection, conversation)
            if row is None:
                raise Refusal("no_such_conversation", f"There is no conversation {conversation}.")
            if row.sender is None:
                raise Refusal("cannot_link", "An anonymous sender cannot be linked to a customer.")
            await lock_shop(connection)
            yield connection, row.channel, row.sender

    async def forget_visitor(self, connection: AsyncConnection, channel: str, sender: str) -> None:
        """Wrong proofs stay until they expire, or forgetting would buy new guesses."""
        await lock_shop(connection)
        await repository.forget_sender(connection, channel, sender)

    async def expire(self) -> None:
        """Deletes the codes, proofs and wrong proofs that no longer count."""
        async with self._database.write() as connection:
            await lock_shop(connection)
            await repository.delete_expired(connection)


def _the_one_meant(number: str, orders: Iterable[Order]) -> Order | None:
    """The order with exactly that number, or else the only one."""
    found = list(orders)
    exact = [order for order in found if order_key(order.order_id) == order_key(number)]
    return (exact or found)[0] if exact or len(found) == 1 else None


def _named(customer_id: str) -> str:
    if not customer_id.strip():
        raise Refusal("empty", "Give the id of the customer to link.")
    return customer_id.strip()
