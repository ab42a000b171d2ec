"""The only writer of refunds. Each write adds its trail entry and its event; the caller holds the lock."""

from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, func, insert, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.shop.actor import Actor
from huoji.shop.events import RefundEvent, announce
from huoji.shop.identity.visitor import Visitor
from huoji.shop.orders.numbers import order_key
from huoji.shop.orders.view import OrderView
from huoji.shop.pause_switches import paused_in
from huoji.shop.references import digest
from huoji.shop.refunds.model import VOID, Refund, RefundChange
from huoji.shop.refunds.rules import Circumstances, Rules
from huoji.store.database import upsert
from huoji.store.outbox import enqueue
from huoji.store.tables.shop import refund_balances, refund_trail, refunds

DESTINATION = "shop"
_SENT_FIELDS = {"reference", "order_id", "kind", "amount", "currency"}


async def find(connection: AsyncConnection, condition: ColumnElement[bool]) -> Refund | None:
    row = (await connection.execute(select(refunds).where(condition))).first()
    return Refund.model_validate(row) if row else None


async def circumstances(
    connection: AsyncConnection, rules: Rules, order: OrderView, visitor: Visitor
) -> Circumstances:
    counts = refunds.c.status.not_in(VOID)
    today = select(func.coalesce(func.sum(refunds.c.amount), 0)).where(
        counts, refunds.c.automatic, refunds.c.created_at >= rules.start_of_day()
    )
    recent = select(func.count()).where(
        counts,
        refunds.c.origin == "customer",
        refunds.c.created_at >= clock.now() - timedelta(days=rules.options.per_customer_days),
        or_(refunds.c.buyer == _buyer(order), refunds.c.visitor == visitor.fingerprint),
    )
    spent, made = (await connection.execute(select(today.scalar_subquery(), recent.scalar_subquery()))).one()
    return Circumstances(int(spent), made, paused=bool(await paused_in(connection)))


async def add(
    connection: AsyncConnection,
    refund: Refund,
    order: OrderView,
    actor: Actor,
    visitor: Visitor | None = None,
) -> None:
    await record_balance(connection, order)
    links = {"order_key": order_key(order.order_id), "buyer": _buyer(order)}
    asker = {"visitor": visitor.fingerprint if visitor else None}
    await connection.execute(insert(refunds), dict(refund) | links | asker)
    await _record(
        connection, refund, "requested" if refund.status == "awaiting_approval" else "accepted", actor
    )
    await _send_if_due(connection, refund)


async def change(
    connection: AsyncConnection,
    refund: Refund,
    what: RefundChange,
    actor: Actor,
    note: str = "",
    **fields: Any,
) -> Refund:
    now = clock.now()
    fields |= {"note": note, "updated_at": now} | ({"paid_at": now} if what == "paid" else {})
    await connection.execute(update(refunds).where(refunds.c.reference == refund.reference).values(fields))
    changed = refund.model_copy(update=fields)
    await _record(connection, changed, what, actor)
    await _send_if_due(connection, changed)
    return changed


async def record_balance(connection: AsyncConnection, order: OrderView) -> None:
    """Tell the database what was paid, for it to hold the order's refunds against."""
    known = {"paid": order.paid, "elsewhere": order.refunded_elsewhere}
    statement = upsert(connection, refund_balances).values(order_key=order_key(order.order_id), **known)
    await connection.execute(statement.on_conflict_do_update(index_elements=["order_key"], set_=known))


async def _record(connection: AsyncConnection, refund: Refund, what: RefundChange, actor: Actor) -> None:
    entry = refund.model_dump(include={"reference", "status", "amount", "note"})
    entry |= {"what": what, "actor_kind": actor.kind, "actor_name": actor.name, "at": refund.updated_at}
    await connection.execute(insert(refund_trail), entry)
    event = RefundEvent(
        what=what, refund=refund, actor=actor, conversation=refund.conversation, at=refund.updated_at
    )
    await announce(connection, event)


async def _send_if_due(connection: AsyncConnection, refund: Refund) -> None:
    if refund.status == "sending":
        payload = {"key": refund.key, "request": refund.model_dump(include=_SENT_FIELDS)}
        lane = f"{DESTINATION}:{refund.reference}"
        await enqueue(connection, DESTINATION, lane, payload, once_key=lane)


def _buyer(order: OrderView) -> str:
    return digest(order.customer_id or order.phone or order.email.lower() or order.order_id)
