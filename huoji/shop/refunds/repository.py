"""Refunds in the database. Every write adds a trail entry and an event, and expects the shop's lock."""

from collections.abc import Sequence
from datetime import datetime, timedelta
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
from huoji.shop.references import as_stored, digest
from huoji.shop.refunds.model import VOID, Refund, RefundChange, RefundStatus, TrailEntry
from huoji.shop.refunds.rules import Circumstances, Rules
from huoji.store.database import upsert
from huoji.store.outbox import enqueue
from huoji.store.tables.messaging import conversations
from huoji.store.tables.shop import refund_balances, refund_trail, refunds

DESTINATION = "shop"
ERASED = {"customer_reason": ""}
"""The fields that hold a customer's words, as erasing leaves them."""
_SENT_FIELDS = {"reference", "order_id", "kind", "amount", "currency"}


async def get(connection: AsyncConnection, reference: str) -> Refund | None:
    return next(iter(await _select(connection, refunds.c.reference == as_stored(reference))), None)


async def get_by_key(connection: AsyncConnection, key: str) -> Refund | None:
    return next(iter(await _select(connection, refunds.c.key == key)), None)


async def listing(
    connection: AsyncConnection,
    *,
    statuses: Sequence[RefundStatus] = (),
    order_id: str | None = None,
    customer_id: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> list[Refund]:
    conditions: list[ColumnElement[bool]] = [refunds.c.status.in_(statuses)] if statuses else []
    if order_id is not None:
        conditions.append(refunds.c.order_key == order_key(order_id))
    if customer_id is not None:
        conditions.append(refunds.c.customer_id == customer_id)
    return await _select(connection, *conditions, limit=limit, offset=offset)


async def holding_goods(connection: AsyncConnection, paid_since: datetime) -> list[Refund]:
    """Accepted cancellations and parcels to stop whose goods are not recorded as back."""
    return await _select(
        connection,
        refunds.c.kind.in_(("cancel", "stop_parcel")),
        refunds.c.status.not_in(("awaiting_approval", *VOID)),
        ~refunds.c.goods_back,
        or_(refunds.c.status != "paid", refunds.c.paid_at > paid_since),
    )


async def trail(connection: AsyncConnection, reference: str) -> list[TrailEntry]:
    query = select(refund_trail).where(refund_trail.c.reference == as_stored(reference))
    rows = (await connection.execute(query.order_by(refund_trail.c.id))).mappings()
    return [TrailEntry(**row, actor=Actor(kind=row["actor_kind"], name=row["actor_name"])) for row in rows]


async def latest_conversation(connection: AsyncConnection, order: OrderView) -> str | None:
    if order.customer_id is None:
        return None
    theirs = select(conversations.c.key).where(conversations.c.customer_id == order.customer_id)
    key: str | None = await connection.scalar(theirs.order_by(conversations.c.updated_at.desc()).limit(1))
    return key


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


async def erase_words(connection: AsyncConnection, conversation: str) -> Sequence[str]:
    """Returns the references of the conversation's refunds."""
    erased = update(refunds).where(refunds.c.conversation == conversation).values(ERASED)
    return (await connection.scalars(erased.returning(refunds.c.reference))).all()


async def _select(
    connection: AsyncConnection, *conditions: ColumnElement[bool], limit: int | None = None, offset: int = 0
) -> list[Refund]:
    query = select(refunds).where(*conditions).order_by(refunds.c.id.desc()).limit(limit).offset(offset)
    return [Refund.model_validate(row) for row in await connection.execute(query)]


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
