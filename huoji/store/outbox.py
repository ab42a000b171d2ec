"""Everything that must leave Huoji: replies, notices, webhooks and calls to the shop's system."""

import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import Row, bindparam, case, exists, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.messages import Bounce
from huoji.store.database import upsert
from huoji.store.tables.messaging import inbox, outbox

Status = Literal["pending", "sending", "held", "sent", "failed"]
UNSENT: tuple[Status, ...] = ("pending", "sending", "held")
LONGEST_PAUSE = timedelta(hours=1)
"""Whatever a platform asks for. A row that is due later than this was dated by a wrong clock."""


@dataclass(frozen=True)
class Dispatch:
    """A row that this process has leased to send."""

    id: int
    destination: str
    lane: str
    payload: Mapping[str, Any]
    answers: int | None
    progress: int
    attempts: int
    lease: str
    created_at: datetime


@dataclass(frozen=True)
class Settlement:
    """How an attempt to send ended."""

    dispatch: Dispatch
    status: Status
    progress: int
    attempts: int
    pause: float = 0
    problem: str | None = None


async def enqueue(
    connection: AsyncConnection,
    destination: str,
    lane: str,
    payload: Mapping[str, Any],
    *,
    once_key: str | None = None,
    not_before: datetime | None = None,
) -> int | None:
    """Rows of one lane leave in order. Returns the row's id, or None if `once_key` was used before."""
    now = clock.now()
    statement = upsert(connection, outbox).on_conflict_do_nothing().returning(outbox.c.id)
    row: dict[str, Any] = {"destination": destination, "lane": lane, "payload": payload, "once_key": once_key}
    row |= {"status": "pending", "not_before": not_before or now, "created_at": now}
    return (await connection.execute(statement, row)).scalar()


_due, _earlier = outbox.alias("due"), outbox.alias("earlier")
_LEASE = (
    update(outbox)
    .where(
        outbox.c.id.in_(
            select(_due.c.id)
            .where(_due.c.status.in_(("pending", "sending")), _due.c.not_before <= bindparam("now"))
            .where(_due.c.destination.in_(bindparam("destinations", expanding=True)))
            .where(
                ~exists().where(
                    _earlier.c.lane == _due.c.lane, _earlier.c.status.in_(UNSENT), _earlier.c.id < _due.c.id
                )
            )
            .order_by(_due.c.not_before)
            .limit(bindparam("limit"))
            .with_for_update(skip_locked=True, of=_due)
        )
    )
    .returning(*(outbox.c[name] for name in Dispatch.__annotations__))
)
_SETTLE = update(outbox).where(outbox.c.id == bindparam("row"), outbox.c.lease == bindparam("held"))
_WITH_PENDING = select(outbox.c.lane).where(
    outbox.c.lane.in_(bindparam("lanes", expanding=True)), outbox.c.status == "pending"
)
_RELEASE = update(outbox).where(outbox.c.lane == bindparam("thread"), outbox.c.status == "held")
_RELEASE_OVERTAKEN = (
    update(outbox)
    .where(outbox.c.id.in_(bindparam("rows", expanding=True)), outbox.c.status == "held")
    .where(
        exists().where(
            inbox.c.conversation == outbox.c.lane,
            inbox.c.received_at > outbox.c.sent_at,
            inbox.c.received_at <= bindparam("horizon", callable_=clock.horizon),
        )
    )
    .values(status="pending")
)
"""A reply waits for the customer's next message, so not if that came while it was being refused."""


async def claim(
    connection: AsyncConnection, destinations: Collection[str], limit: int, seconds: float
) -> list[Dispatch]:
    """Lease the first unsent row of each lane, if it is due."""
    now = clock.now()
    terms = {"destinations": list(destinations), "now": now, "limit": limit}
    lease = {"lease": secrets.token_hex(8), "not_before": now + timedelta(seconds=seconds)}
    rows = await connection.execute(_LEASE, terms | lease | {"status": "sending", "sent_at": now})
    return [Dispatch(*row) for row in rows]


async def renew(connection: AsyncConnection, dispatches: Collection[Dispatch], seconds: float) -> None:
    held = (
        select(_due.c.id)
        .where(_due.c.id.in_([d.id for d in dispatches]), _due.c.lease.in_({d.lease for d in dispatches}))
        .with_for_update(skip_locked=True)
    )
    await connection.execute(
        update(outbox)
        .where(outbox.c.id.in_(held))
        .values(not_before=clock.now() + timedelta(seconds=seconds))
    )


async def settle(connection: AsyncConnection, settlements: Sequence[Settlement]) -> list[bool]:
    """Says for each whether its lane has more to send."""
    now = clock.now()
    rows = [
        {
            "row": settlement.dispatch.id,
            "held": settlement.dispatch.lease,
            "status": settlement.status,
            "progress": settlement.progress,
            "attempts": settlement.attempts,
            "not_before": now + timedelta(seconds=min(settlement.pause, LONGEST_PAUSE.total_seconds())),
            "problem": settlement.problem,
            "lease": None,
        }
        for settlement in settlements
    ]
    await connection.execute(_SETTLE, rows)
    if held := [settlement.dispatch.id for settlement in settlements if settlement.status == "held"]:
        await connection.execute(_RELEASE_OVERTAKEN, {"rows": held})
    lanes = [settlement.dispatch.lane for settlement in settlements]
    busy = set(await connection.scalars(_WITH_PENDING, {"lanes": lanes}))
    return [lane in busy for lane in lanes]


async def take_back(connection: AsyncConnection, bounce: Bounce) -> None:
    """A bounce may overtake the record of its own sending, which without the lease then changes nothing."""
    progress = case((outbox.c.progress < bounce.progress, outbox.c.progress), else_=bounce.progress)
    await connection.execute(
        update(outbox)
        .where(
            outbox.c.id == bounce.outgoing_id, outbox.c.lane == str(bounce.key), outbox.c.status != "failed"
        )
        .values(
            status="held" if bounce.held else "failed",
            progress=progress,
            problem=bounce.reason,
            lease=None,
            not_before=clock.now(),
        )
    )
    await connection.execute(_RELEASE_OVERTAKEN, {"rows": [bounce.outgoing_id]})


async def release_held(connection: AsyncConnection, due_by_lane: Mapping[str, datetime]) -> None:
    """The customer wrote again, so what was held for them may go."""
    await connection.execute(
        _RELEASE,
        [{"thread": lane, "status": "pending", "not_before": due} for lane, due in due_by_lane.items()],
    )


async def was_delivered(connection: AsyncConnection, lane: str, answers: int, before: datetime) -> bool:
    """Whether the whole reply to a message had gone out by then."""
    if clock.is_ahead(before):
        return False
    statement = select(outbox.c.status, outbox.c.sent_at).where(
        outbox.c.lane == lane, outbox.c.answers == answers
    )
    rows = (await connection.execute(statement)).all()
    return bool(rows) and all(row.status in ("sending", "sent") and row.sent_at <= before for row in rows)


async def payloads_in(connection: AsyncConnection, lanes: Collection[str]) -> dict[int, dict[str, Any]]:
    """By row id."""
    rows = await connection.execute(select(outbox.c.id, outbox.c.payload).where(outbox.c.lane.in_(lanes)))
    return {row.id: row.payload for row in rows}


async def replace_payload(connection: AsyncConnection, row: int, payload: Mapping[str, Any]) -> None:
    await connection.execute(update(outbox).where(outbox.c.id == row).values(payload=payload))


async def is_queued(connection: AsyncConnection, once_key: str) -> bool:
    """Now or at any earlier time."""
    return await connection.scalar(select(outbox.c.id).where(outbox.c.once_key == once_key)) is not None


async def find_row(connection: AsyncConnection, once_key: str) -> Row[Any]:
    return (await connection.execute(select(outbox).where(outbox.c.once_key == once_key))).one()


async def first_unsent(connection: AsyncConnection, lane: str) -> Row[Any] | None:
    query = select(outbox).where(outbox.c.lane == lane, outbox.c.status.in_(UNSENT))
    return (await connection.execute(query.order_by(outbox.c.id).limit(1))).first()


async def clear_payload(connection: AsyncConnection, once_key: str) -> None:
    await connection.execute(update(outbox).where(outbox.c.once_key == once_key).values(payload={}))
