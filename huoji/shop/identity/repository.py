"""Links, link codes and proofs in the database."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Row, and_, bindparam, delete, func, insert, null, select, union_all
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.shop.references import digest
from huoji.store.database import upsert
from huoji.store.tables.messaging import conversations
from huoji.store.tables.shop import customer_links, link_codes, proven_orders, wrong_proofs

_WHAT_IS_KNOWN = union_all(
    select(customer_links.c.customer_id, customer_links.c.phone, null().label("order_key")).where(
        customer_links.c.channel == bindparam("channel"), customer_links.c.sender == bindparam("sender")
    ),
    select(null(), null(), proven_orders.c.order_key).where(
        proven_orders.c.channel == bindparam("channel"),
        proven_orders.c.sender == bindparam("sender"),
        proven_orders.c.expires_at > bindparam("now"),
    ),
)


class KnownSender(NamedTuple):
    customer_id: str | None
    phone: str
    proven: frozenset[str]


async def known_sender(connection: AsyncConnection, channel: str, sender: str | None) -> KnownSender:
    asked = {"channel": channel, "sender": sender, "now": clock.now()}
    rows = (await connection.execute(_WHAT_IS_KNOWN, asked)).all()
    link = next((row for row in rows if row.order_key is None), None)
    proven = frozenset(row.order_key for row in rows if row.order_key is not None)
    return KnownSender(link.customer_id, link.phone or "", proven) if link else KnownSender(None, "", proven)


async def forget_sender(connection: AsyncConnection, channel: str, sender: str) -> None:
    for table in (customer_links, proven_orders):
        await connection.execute(delete(table).where(table.c.channel == channel, table.c.sender == sender))


async def save_link(connection: AsyncConnection, channel: str, sender: str, by: str, **known: str) -> None:
    changes = {"linked_by": by, "linked_at": clock.now(), **known}
    statement = upsert(connection, customer_links).values(channel=channel, sender=sender, **changes)
    await connection.execute(
        statement.on_conflict_do_update(index_elements=["channel", "sender"], set_=changes)
    )


async def lock_conversation(connection: AsyncConnection, key: str) -> Row[str, str | None] | None:
    """Its channel and sender."""
    query = select(conversations.c.channel, conversations.c.sender).where(conversations.c.key == key)
    return (await connection.execute(query.with_for_update())).first()


async def set_conversation_customer(connection: AsyncConnection, key: str, customer_id: str) -> None:
    await connection.execute(
        conversations.update().where(conversations.c.key == key).values(customer_id=customer_id)
    )


async def add_code(connection: AsyncConnection, code: str, customer_id: str, expires_at: datetime) -> None:
    row = {"digest": digest(code), "customer_id": customer_id, "expires_at": expires_at}
    await connection.execute(insert(link_codes), row)


async def customer_of_code(connection: AsyncConnection, code: str) -> str | None:
    found = await connection.execute(select(link_codes.c.customer_id).where(_is_unused(code)))
    return found.scalar()


async def use_code(connection: AsyncConnection, code: str) -> str | None:
    """Its customer, or None if it was used or has expired."""
    used = await connection.execute(
        delete(link_codes).where(_is_unused(code)).returning(link_codes.c.customer_id)
    )
    return used.scalar()


def _is_unused(code: str) -> ColumnElement[bool]:
    return and_(link_codes.c.digest == digest(code), link_codes.c.expires_at > clock.now())


async def add_proof(
    connection: AsyncConnection, channel: str, sender: str | None, order_key: str, expires_at: datetime
) -> None:
    row = {"channel": channel, "sender": sender, "order_key": order_key}
    expiry = {"expires_at": expires_at}
    statement = upsert(connection, proven_orders).values(row | expiry)
    await connection.execute(statement.on_conflict_do_update(index_elements=list(row), set_=expiry))


async def add_wrong_proof(
    connection: AsyncConnection, fingerprint: str, order_keys: Sequence[str], expires_at: datetime
) -> None:
    """Counts against each of the orders, and once against the sender."""
    rows = [
        {"visitor": "" if index else fingerprint, "order_key": _hashed(key), "expires_at": expires_at}
        for index, key in enumerate(order_keys)
    ]
    await connection.execute(insert(wrong_proofs), rows)


async def wrong_proofs_by(connection: AsyncConnection, fingerprint: str) -> int:
    counted = wrong_proofs.c.visitor == fingerprint, wrong_proofs.c.expires_at > clock.now()
    return await connection.scalar(select(func.count()).where(*counted)) or 0


async def most_wrong_proofs_on(connection: AsyncConnection, order_keys: Collection[str]) -> int:
    # An older Huoji stored the key itself.
    stored = {name: key for key in order_keys for name in (key, _hashed(key))}
    counted = wrong_proofs.c.order_key.in_(stored), wrong_proofs.c.expires_at > clock.now()
    names = await connection.scalars(select(wrong_proofs.c.order_key).where(*counted))
    return max(Counter(stored[name] for name in names).values(), default=0)


async def delete_expired(connection: AsyncConnection) -> None:
    for table in (link_codes, proven_orders, wrong_proofs):
        await connection.execute(delete(table).where(table.c.expires_at <= clock.now()))


def _hashed(key: str) -> str:
    """The row outlives /forget. The hash is too short to give back a long number that was typed."""
    return digest(key)[:8]
