"""Refunds in the database. Every write adds a trail entry and an event, and expects the shop's lock."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, case, func, insert, or_, select, tuple_, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.messages import ConversationKey
from huoji.shop.actor import Actor
from huoji.shop.events import RefundEvent, announce
from huoji.shop.identity.visitor import Visitor
from huoji.shop.orders.numbers import order_key
from huoji.shop.orders.view import OrderView
from huoji.shop.pause_switches import paused_in
from huoji.shop.phones import same_phone
from huoji.shop.references import as_stored, digest
from huoji.shop.refunds.model import VOID, Refund, RefundChange, RefundStatus, TrailEntry, Units
from huoji.shop.refunds.rules import Circumstances, Rules
from huoji.store.database import upsert
from huoji.store.outbox import enqueue
from huoji.store.tables.messaging import conversations
from huoji.store.tables.shop import (
    customer_links,
    line_balances,
    proven_orders,
    refund_balances,
    refund_trail,
    refunds,
)

DESTINATION = "shop"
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


async def search(
    connection: AsyncConnection,
    text: str,
    order_ids: Sequence[str],
    statuses: Sequence[RefundStatus],
    limit: int | None,
    offset: int,
) -> list[Refund]:
    """The refunds of those orders, and any that have the text in their own fields or in a note."""
    own = ("reference", "order_id", "customer_id", "customer_reason", "message", "return_tracking")
    noted = select(refund_trail.c.reference).where(refund_trail.c.note.icontains(text, autoescape=True))
    matches = or_(
        *(refunds.c[name].icontains(text, autoescape=True) for name in own),
        refunds.c.order_key.in_([order_key(each) for each in order_ids]),
        refunds.c.reference.in_(noted),
    )
    in_view = [refunds.c.status.in_(statuses)] if statuses else []
    return await _select(connection, matches, *in_view, limit=limit, offset=offset)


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


async def notes(connection: AsyncConnection, references: Sequence[str]) -> dict[str, list[str]]:
    """Every note in each refund's trail, oldest first."""
    trail = refund_trail.c
    query = select(trail.reference, trail.note).where(trail.reference.in_(references), trail.note != "")
    found: dict[str, list[str]] = {reference: [] for reference in references}
    for row in await connection.execute(query.order_by(trail.id)):
        found[row.reference].append(row.note)
    return found


async def conversation_to_tell(connection: AsyncConnection, order: OrderView) -> str | None:
    """The latest private chat whose sender owns the order, has proved it, or has made a request about it."""
    chat, link, proof = conversations.c, customer_links.c, proven_orders.c
    sender = tuple_(chat.channel, chat.sender)
    verified = await connection.execute(
        select(link.channel, link.sender, link.phone).where(link.phone.endswith(order.phone[-4:] or "none"))
    )
    asked_in = [each.conversation for each in order.refunds if each.origin != "staff"] + [
        each.conversation for each in order.exchanges
    ]
    ties: list[ColumnElement[bool]] = [
        sender.in_(select(proof.channel, proof.sender).where(proof.order_key == order_key(order.order_id))),
        sender.in_([(row.channel, row.sender) for row in verified if same_phone(row.phone, order.phone)]),
        chat.key.in_([key for key in asked_in if key]),
    ]
    if order.customer_id:
        linked = select(link.channel, link.sender).where(link.customer_id == order.customer_id)
        ties += [chat.customer_id == order.customer_id, sender.in_(linked)]
    keys = await connection.scalars(select(chat.key).where(or_(*ties)).order_by(chat.updated_at.desc()))
    return next((key for key in keys if not ConversationKey.parse(key).is_group), None)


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
) -> Refund:
    """It is dated now, so that it counts towards the day whose total it was checked against."""
    now = clock.now()
    figures = {"order_paid": order.paid, "order_refunded_elsewhere": order.refunded_elsewhere}
    refund = refund.model_copy(update=figures | {"created_at": now, "updated_at": now})
    await record_balance(connection, order)
    await record_lines(connection, order, refund.items)
    links = {"order_key": order_key(order.order_id), "buyer": _buyer(order)}
    asker = {"visitor": visitor.fingerprint if visitor else None}
    await connection.execute(insert(refunds), dict(refund) | links | asker)
    what: RefundChange = "requested" if refund.status == "awaiting_approval" else "accepted"
    await _record(connection, refund, what, actor)
    await _send_if_due(connection, refund)
    return refund


async def change(
    connection: AsyncConnection,
    refund: Refund,
    what: RefundChange,
    actor: Actor,
    note: str = "",
    **fields: Any,
) -> Refund:
    now = clock.now()
    fields |= {"note": note, "updated_at": now, "revision": refund.revision + 1}
    if what == "paid":
        fields["paid_at"] = now
    await connection.execute(update(refunds).where(refunds.c.reference == refund.reference).values(fields))
    changed = refund.model_copy(update=fields)
    await _record(connection, changed, what, actor)
    await _send_if_due(connection, changed)
    return changed


async def record_balance(connection: AsyncConnection, order: OrderView) -> None:
    """Tells the database what was paid, for it to hold the order's refunds against."""
    known = {"paid": order.paid, "elsewhere": order.refunded_elsewhere}
    statement = upsert(connection, refund_balances).values(order_key=order_key(order.order_id), **known)
    await connection.execute(statement.on_conflict_do_update(index_elements=["order_key"], set_=known))


async def record_lines(connection: AsyncConnection, order: OrderView, items: Sequence[Units]) -> None:
    """Tells the database the quantity and price of the items' lines. What is reserved already stays valid."""
    line, named = line_balances.c, {item.key for item in items}
    for item in (each for each in order.items if each.key in named):
        statement = upsert(connection, line_balances).values(
            order_key=order_key(order.order_id), line_key=item.key, quantity=item.quantity, paid=item.paid
        )
        new = statement.excluded
        known = {
            "quantity": case(
                (new.quantity < line.reserved_quantity, line.reserved_quantity), else_=new.quantity
            ),
            "paid": case((new.paid < line.reserved_amount, line.reserved_amount), else_=new.paid),
        }
        await connection.execute(
            statement.on_conflict_do_update(index_elements=["order_key", "line_key"], set_=known)
        )


async def lower_elsewhere(connection: AsyncConnection, order: OrderView, elsewhere: int) -> None:
    """Some of what was counted as refunded elsewhere has turned out to be a refund of the ledger."""
    key = order_key(order.order_id)
    for table, column in ((refund_balances, "elsewhere"), (refunds, "order_refunded_elsewhere")):
        higher = update(table).where(table.c.order_key == key, table.c[column] > elsewhere)
        await connection.execute(higher.values({column: elsewhere}))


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
        payload = {"key": refund.key, "request": _as_request(refund)}
        lane = f"{DESTINATION}:{refund.reference}"
        await enqueue(connection, DESTINATION, lane, payload, once_key=lane)


def _as_request(refund: Refund) -> dict[str, Any]:
    """A server that knows nothing of lines takes `cancel` and `stop_parcel` to mean the whole order."""
    request = refund.model_dump(include=_SENT_FIELDS)
    if refund.partial:
        items = [item.model_dump(include={"name", "variant", "sku", "quantity"}) for item in refund.items]
        request |= {"kind": "money_only", "items": items, "items_kind": refund.kind}
    return request


def _buyer(order: OrderView) -> str:
    return digest(order.customer_id or order.phone or order.email.lower() or order.order_id)
