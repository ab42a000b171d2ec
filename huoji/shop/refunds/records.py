"""Reading the ledger."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, or_, select

from huoji import clock
from huoji.shop.actor import Actor
from huoji.shop.orders.book import Orders
from huoji.shop.orders.numbers import order_key
from huoji.shop.references import as_stored
from huoji.shop.refunds import repository
from huoji.shop.refunds.model import VOID, Refund, RefundKind, RefundStatus, TrailEntry
from huoji.shop.refunds.rules import Rules
from huoji.store.database import Database
from huoji.store.tables.shop import refund_trail, refunds

PAID_STAYS_LISTED = timedelta(days=30)


class RefundRecords:
    def __init__(self, database: Database, orders: Orders, rules: Rules) -> None:
        self._database = database
        self._orders = orders
        self._rules = rules
        self.options = rules.options
        self.moves_money = orders.moves_money
        """Whether the shop's own system pays. Otherwise staff do, and mark it paid."""

    def working_days(self, kind: RefundKind) -> tuple[int, int]:
        days: tuple[int, int] = getattr(self.options.working_days, kind)
        return days

    async def get(self, reference: str) -> Refund | None:
        async with self._database.read() as connection:
            return await repository.find(connection, refunds.c.reference == as_stored(reference))

    async def listing(
        self,
        *,
        statuses: Sequence[RefundStatus] = (),
        order_id: str | None = None,
        customer_id: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Refund]:
        """Newest first. For staff: a customer's refunds are on the orders that they may see."""
        conditions: list[ColumnElement[bool]] = [refunds.c.status.in_(statuses)] if statuses else []
        if order_id is not None:
            conditions.append(refunds.c.order_key == order_key(order_id))
        if customer_id is not None:
            conditions.append(refunds.c.customer_id == customer_id)
        return await self._select(*conditions, limit=limit, offset=offset)

    async def do_not_ship(self) -> list[Refund]:
        """Cancelled orders and parcels to stop, until the goods are safe or the shop's own data agrees."""
        unsettled = refunds.c.status != "paid"
        if not self.moves_money:
            unsettled = or_(unsettled, refunds.c.paid_at > clock.now() - PAID_STAYS_LISTED)
        candidates = await self._select(
            refunds.c.kind.in_(("cancel", "stop_parcel")),
            refunds.c.status.not_in(("awaiting_approval", *VOID)),
            ~refunds.c.goods_back,
            unsettled,
        )
        return [refund for refund in candidates if refund.is_open or await self._could_still_ship(refund)]

    async def trail(self, reference: str) -> list[TrailEntry]:
        query = select(refund_trail).where(refund_trail.c.reference == as_stored(reference))
        async with self._database.read() as connection:
            rows = (await connection.execute(query.order_by(refund_trail.c.id))).mappings()
        return [
            TrailEntry(**row, actor=Actor(kind=row["actor_kind"], name=row["actor_name"])) for row in rows
        ]

    async def _could_still_ship(self, refund: Refund) -> bool:
        order = await self._orders.source.get(refund.order_id)
        return order is not None and order.status in ("pending", "shipped")

    async def _select(
        self, *conditions: ColumnElement[bool], limit: int | None = None, offset: int = 0
    ) -> list[Refund]:
        query = select(refunds).where(*conditions).order_by(refunds.c.id.desc()).limit(limit).offset(offset)
        async with self._database.read() as connection:
            return [Refund.model_validate(row) for row in await connection.execute(query)]

    def _once_accepted(self, kind: RefundKind) -> RefundStatus:
        if kind == "stop_parcel":
            return "awaiting_stop"
        return "awaiting_return" if kind == "return_goods" else self._payable

    @property
    def _payable(self) -> RefundStatus:
        return "sending" if self.moves_money else "awaiting_payment"
