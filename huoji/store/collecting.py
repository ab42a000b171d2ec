"""Replies that leave in the response to a message, instead of being sent."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

from sqlalchemy import bindparam, case, func, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.messages import Outgoing, Packer, Receipt, Reply
from huoji.store.outbox import UNSENT
from huoji.store.tables.messaging import inbox, outbox

RESPONSE_LEASE = timedelta(seconds=12)
"""Long enough for a redelivery to fetch the same response. After that the replies are sent again."""
_IN_A_RESPONSE = "response "

_BODIES = (
    select(inbox.c.id, inbox.c.collected)
    .where(inbox.c.id.in_(bindparam("ids", expanding=True)))
    .order_by(inbox.c.id)
    .with_for_update()
)
_UNSENT = (
    select(outbox)
    .where(outbox.c.lane.in_(bindparam("lanes", expanding=True)), outbox.c.status.in_(UNSENT))
    .order_by(outbox.c.id)
    .with_for_update()
)
_KEEP_BODY = update(inbox).where(inbox.c.id == bindparam("row"))
_MOVE_ON = update(outbox).where(outbox.c.id == bindparam("row"))
_SEEN = (
    update(outbox)
    .where(outbox.c.lane == bindparam("thread"), outbox.c.status == "sending")
    .where(outbox.c.lease == bindparam("held"))
    .values(
        status=case((outbox.c.progress_if_seen.is_(None), "sent"), else_="pending"),
        progress=func.coalesce(outbox.c.progress_if_seen, outbox.c.progress),
    )
)
_NOT_SEEN = (
    update(outbox)
    .where(outbox.c.lane == bindparam("thread"), outbox.c.lease == bindparam("held"))
    .values(status="sending", progress=case((outbox.c.status == "pending", 0), else_=outbox.c.progress))
)


class Collection(NamedTuple):
    receipt: Receipt
    pack: Packer
    behind_a_push: Literal["wait", "overtake", "follow"] = "overtake"
    """While an earlier reply is being sent: ask again later, take the others now, or have them sent too."""


async def collect(connection: AsyncConnection, requests: Sequence[Collection]) -> list[str | None]:
    """Each request's body, or None if it chose to wait. Row locks keep a reply from also being sent."""
    now = clock.now()
    stored = await connection.execute(_BODIES, {"ids": [each.receipt.id for each in requests]})
    bodies = {row.id: row.collected for row in stored if row.collected is not None}
    lanes: dict[str, list[dict[str, Any]]] = defaultdict(list)
    keys = [str(each.receipt.message.key) for each in requests]
    for queued in await connection.execute(_UNSENT, {"lanes": keys}):
        lanes[queued.lane].append(queued._asdict())

    fresh: dict[int, str] = {}
    changed: dict[int, dict[str, Any]] = {}
    for key, (receipt, pack, behind_a_push) in zip(keys, requests, strict=True):
        unsent = lanes[key]
        free = [row for row in unsent if row["status"] != "sending" or row["not_before"] <= now]
        policy = behind_a_push if len(free) < len(unsent) else None
        if policy == "overtake":  # a response that was not confirmed by now is repeated, not skipped
            free = [row for row in unsent if row in free or row["lease"].startswith(_IN_A_RESPONSE)]
        if receipt.id not in bodies and policy != "wait":
            for row in free:
                row.update(status="pending", not_before=now, lease=None)
            offered = [] if policy == "follow" else free
            bodies[receipt.id] = fresh[receipt.id] = _pack(receipt, pack, offered, now)
            changed |= {row["id"]: row for row in free}
    if fresh:
        await connection.execute(_KEEP_BODY, [{"row": id_, "collected": body} for id_, body in fresh.items()])
    if changed:
        columns = ("status", "progress_if_seen", "not_before", "sent_at", "problem", "lease")
        await connection.execute(
            _MOVE_ON, [{"row": id_} | {name: row[name] for name in columns} for id_, row in changed.items()]
        )
    return [bodies.get(each.receipt.id) for each in requests]


def _pack(receipt: Receipt, pack: Packer, rows: list[dict[str, Any]], now: datetime) -> str:
    """Changes the rows to what they become."""
    key = receipt.message.key
    offered = [
        Outgoing(
            row["id"],
            key,
            Reply.model_validate(row["payload"]).with_card_as_text(),
            row["progress"],
            row["answers"],
        )
        for row in rows
    ]
    packed = pack(offered)
    for row in rows:
        if row["id"] in packed.progress:
            row.update(
                status="sending", sent_at=now, problem=None, progress_if_seen=packed.progress[row["id"]]
            )
            row.update(lease=_lease(receipt), not_before=now + RESPONSE_LEASE)
    return packed.body


async def confirm(connection: AsyncConnection, receipts: Sequence[Receipt]) -> list[None]:
    """The responses were written. Until now a crash would have repeated their replies, and not lost them."""
    await connection.execute(_SEEN, _responses(receipts, clock.now()))
    return [None] * len(receipts)


async def doubt(connection: AsyncConnection, receipts: Sequence[Receipt]) -> None:
    """A redelivery shows that a written response did not arrive, so it has to be confirmed afresh."""
    if answered := [receipt for receipt in receipts if receipt.collected]:
        await connection.execute(_NOT_SEEN, _responses(answered, clock.now() + RESPONSE_LEASE))


def _responses(receipts: Sequence[Receipt], due: datetime) -> list[dict[str, Any]]:
    return [{"thread": str(each.message.key), "held": _lease(each), "not_before": due} for each in receipts]


def _lease(receipt: Receipt) -> str:
    return f"{_IN_A_RESPONSE}{receipt.id}"
