"""Keeps what a live source has said until the end of the customer's turn."""

from collections.abc import Awaitable, Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from huoji.shop.orders.model import Order, SourceUnavailable
from huoji.shop.orders.numbers import order_key, with_number
from huoji.shop.orders.source import OrderSource


@dataclass
class _Turn:
    orders: dict[str, Order] = field(default_factory=dict)
    answers: dict[Hashable, Sequence[Order]] = field(default_factory=dict)
    outage: SourceUnavailable | None = None


_turn: ContextVar[_Turn | None] = ContextVar("orders_of_this_turn", default=None)


@contextmanager
def fetching_once() -> Iterator[None]:
    """Inside, an order is fetched once, and an outage costs one time-out."""
    token = _turn.set(_Turn())
    try:
        yield
    finally:
        _turn.reset(token)


class OncePerTurn(OrderSource):
    """Outside `fetching_once`, every look-up goes to the source."""

    def __init__(self, source: OrderSource) -> None:
        self._source = source

    async def get(self, order_id: str) -> Order | None:
        return with_number(await self.matching(order_id), order_id)

    async def matching(self, number: str) -> Sequence[Order]:
        turn, key = _turn.get(), order_key(number)
        if turn and key in turn.orders:
            return [turn.orders[key]]
        return await _once(key, lambda: self._source.matching(number))

    async def find(
        self, *, customer_id: str | None = None, phone: str | None = None, limit: int = 10
    ) -> Sequence[Order]:
        return await _once(
            (customer_id, phone, limit),
            lambda: self._source.find(customer_id=customer_id, phone=phone, limit=limit),
        )


async def _once(question: Hashable, ask: Callable[[], Awaitable[Sequence[Order]]]) -> Sequence[Order]:
    if (turn := _turn.get()) is None:
        return await ask()
    if question not in turn.answers:
        if turn.outage:
            raise turn.outage
        try:
            turn.answers[question] = await ask()
        except SourceUnavailable as outage:
            turn.outage = outage
            raise
        turn.orders |= {order_key(order.order_id): order for order in turn.answers[question]}
    return turn.answers[question]
