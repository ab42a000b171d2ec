"""Messages from the moment that they are accepted until a worker has them."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any

from sqlalchemy import Executable, Row, bindparam, or_, select, tuple_, update
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.messages import Incoming, Receipt
from huoji.store.collecting import doubt
from huoji.store.conversations import Conversation
from huoji.store.edits import close_if_unchanged
from huoji.store.outbox import release_held
from huoji.store.tables.messaging import conversations, inbox


@dataclass(frozen=True)
class Claim:
    """A leased conversation, with its waiting messages in order."""

    conversation: Conversation
    lease: str
    attempt: int
    waiting: Sequence[Receipt]


async def accept(connection: AsyncConnection, messages: Sequence[Incoming]) -> list[Receipt]:
    """Store the messages. A redelivery is only counted, and gets the first delivery's receipt."""
    now = clock.now()
    deliveries = Counter(map(_identity, messages))
    first: dict[tuple[str, str, str], Incoming] = {}
    for message in messages:
        first.setdefault(_identity(message), message)
    open_threads, store_messages = _accepting(connection.dialect.name)
    threads = {
        str(message.key): {"channel": message.key.channel, "sender": message.sender}
        for message in first.values()
    }
    await connection.execute(
        open_threads,
        [{"key": key, "created_at": now, "updated_at": now, **threads[key]} for key in sorted(threads)],
    )
    rows = [
        {
            "channel": message.key.channel,
            "account": message.account,
            "delivery_key": message.delivery_key,
            "conversation": str(message.key),
            "message": message.model_dump(mode="json", exclude_defaults=True),
            "status": "waiting",
            "deliveries": deliveries[identity],
            "received_at": now,
        }
        for identity, message in first.items()
    ]
    stored = {
        (row.channel, row.account, row.delivery_key): row
        for row in await connection.execute(store_messages, rows)
    }
    await release_held(connection, {str(m.key): m.collect_until or now for m in first.values()})
    receipts = [_receipt(stored[_identity(message)], erased=message) for message in messages]
    await doubt(connection, receipts)
    for receipt in receipts:
        if receipt.message.edited and receipt.deliveries == deliveries[_identity(receipt.message)]:
            await close_if_unchanged(connection, receipt)
    return receipts


async def doubt_responses(connection: AsyncConnection, messages: Sequence[Incoming]) -> list[None]:
    """What `accept` concludes from a redelivery, without storing a message that is new."""
    known = {_identity(message): message for message in messages}
    identity = (inbox.c.channel, inbox.c.account, inbox.c.delivery_key)
    rows = await connection.execute(select(inbox).where(tuple_(*identity).in_(known)))
    await doubt(
        connection, [_receipt(row, erased=known[row.channel, row.account, row.delivery_key]) for row in rows]
    )
    return [None] * len(messages)


def _identity(message: Incoming) -> tuple[str, str, str]:
    return message.key.channel, message.account, message.delivery_key


@cache
def _accepting(dialect: str) -> tuple[Executable, Executable]:
    insert = sqlite.insert if dialect == "sqlite" else postgresql.insert
    message = insert(inbox)
    return (
        insert(conversations).on_conflict_do_nothing(),
        message.on_conflict_do_update(
            index_elements=["channel", "account", "delivery_key"],
            set_={"deliveries": inbox.c.deliveries + message.excluded.deliveries},
        ).returning(inbox),
    )


def _receipt(row: Row[Any], erased: Incoming | None = None) -> Receipt:
    message = Incoming.model_validate(row.message or erased)
    return Receipt(row.id, message, row.received_at, row.deliveries, row.collected)


_free = conversations.alias("free")
_LEASE = (
    update(conversations)
    .where(
        conversations.c.key.in_(
            select(_free.c.key)
            .where(_free.c.key.in_(select(inbox.c.conversation).where(inbox.c.status == "waiting")))
            .where(_free.c.channel.in_(bindparam("channels", expanding=True)))
            .where(or_(_free.c.lease_until.is_(None), _free.c.lease_until <= bindparam("now")))
            .order_by(_free.c.updated_at)
            .limit(bindparam("limit"))
            .with_for_update(skip_locked=True, of=_free)
        )
    )
    .values(attempts=conversations.c.attempts + 1)
    .returning(conversations)
)
_WAITING = select(inbox).where(
    inbox.c.status == "waiting", inbox.c.conversation.in_(bindparam("keys", expanding=True))
)


async def claim(
    connection: AsyncConnection, channels: Collection[str], limit: int, seconds: float
) -> list[Claim]:
    """Lease conversations that have waiting messages; the one served longest ago comes first."""
    now, lease = clock.now(), secrets.token_hex(8)
    terms = {"channels": list(channels), "now": now, "limit": limit, "lease": lease}
    leased = (
        await connection.execute(_LEASE, terms | {"lease_until": now + timedelta(seconds=seconds)})
    ).all()
    if not leased:
        return []
    waiting = defaultdict(list)
    rows = await connection.execute(_WAITING, {"keys": [row.key for row in leased]})
    for row in sorted(rows, key=lambda row: row.id):
        waiting[row.conversation].append(_receipt(row))
    claims = [Claim(Conversation.of(row), lease, row.attempts, waiting[row.key]) for row in leased]
    for empty in (claim for claim in claims if not claim.waiting):
        # Another process answered them between this statement's snapshot and its lock.
        await release(connection, empty, failed=False)
    return [claim for claim in claims if claim.waiting]


async def renew(connection: AsyncConnection, claims: Collection[Claim], seconds: float) -> None:
    held = (
        select(_free.c.key)
        .where(_free.c.key.in_([str(claim.conversation.key) for claim in claims]))
        .where(_free.c.lease.in_({claim.lease for claim in claims}))
        .with_for_update(skip_locked=True)
    )
    await connection.execute(
        update(conversations)
        .where(conversations.c.key.in_(held))
        .values(lease_until=clock.now() + timedelta(seconds=seconds))
    )


async def release(connection: AsyncConnection, claim: Claim, *, failed: bool, pause: float = 0) -> None:
    """Give a conversation back unanswered. Nobody takes it for `pause` seconds."""
    await connection.execute(
        update(conversations)
        .where(conversations.c.key == str(claim.conversation.key), conversations.c.lease == claim.lease)
        .values(
            lease=None,
            lease_until=clock.now() + timedelta(seconds=pause),
            attempts=claim.attempt if failed else claim.attempt - 1,
        )
    )


async def answered(connection: AsyncConnection, ids: Collection[int]) -> Sequence[int]:
    rows = await connection.execute(select(inbox.c.id, inbox.c.status).where(inbox.c.id.in_(ids)))
    return [row.id for row in rows if row.status != "waiting"]


async def messages_from(connection: AsyncConnection, inbox_id: int, count: int) -> list[Incoming]:
    """A message and the next ones in its conversation, unless they were erased."""
    thread = select(inbox.c.conversation).where(inbox.c.id == inbox_id).scalar_subquery()
    found = select(inbox.c.message).where(inbox.c.conversation == thread, inbox.c.id >= inbox_id)
    stored = await connection.scalars(found.order_by(inbox.c.id).limit(count))
    return [Incoming.model_validate(message) for message in stored if message]
