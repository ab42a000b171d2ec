"""A conversation as staff see it: each line with its attachments, and what became of each reply."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Row, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.adapters.registry import capabilities_of
from huoji.messages import ConversationKey
from huoji.store.tables.messaging import attachments, inbox, outbox, transcript
from huoji.store.transcript import Role

LINES_SHOWN = 60

DeliveryState = Literal["delivered", "posted", "sending", "retrying", "held", "failed"]


@dataclass(frozen=True)
class Delivery:
    state: DeliveryState
    problem: str | None = None


@dataclass(frozen=True)
class ShownLine:
    id: int
    role: Role
    author: str | None
    text: str
    at: datetime
    trace: Mapping[str, Any] | None
    helpful: bool | None
    delivery: Delivery | None
    attachments: Sequence[Row[*tuple[Any, ...]]]


@dataclass(frozen=True)
class Thread:
    lines: Sequence[ShownLine]
    has_earlier: bool
    has_later: bool
    window_seconds: float | None
    """How long the platform will still take a reply. None on a channel without such a window."""


async def read_thread(
    connection: AsyncConnection, key: ConversationKey, before: int = 0, around: int = 0
) -> Thread:
    """The latest lines, or those before a line, or those around one."""
    if around and not before:
        later = select(transcript.c.id).where(transcript.c.conversation == str(key), transcript.c.id > around)
        before = (
            await connection.scalar(later.order_by(transcript.c.id).offset(LINES_SHOWN // 2).limit(1)) or 0
        )
    query = (
        select(transcript, outbox.c.status, outbox.c.problem, outbox.c.payload)
        .outerjoin(outbox, outbox.c.id == transcript.c.outbox_id)
        .where(transcript.c.conversation == str(key), *([transcript.c.id < before] if before else []))
        .order_by(transcript.c.id.desc())
        .limit(LINES_SHOWN + 1)
    )
    latest = (await connection.execute(query)).all()
    rows = latest[:LINES_SHOWN][::-1]
    held = select(outbox.c.id, outbox.c.problem).where(outbox.c.lane == str(key), outbox.c.status == "held")
    first_held = (await connection.execute(held.order_by(outbox.c.id).limit(1))).first()
    files = await _attachments(connection, key, rows)
    lines = [
        ShownLine(
            id=row.id,
            role=row.role,
            author=row.author,
            text=row.text,
            at=row.created_at,
            trace=row.trace,
            helpful=row.helpful,
            delivery=_delivery(key, row, first_held),
            attachments=[each for each in files if _belongs_to(each, row)],
        )
        for row in rows
    ]
    return Thread(lines, len(latest) > LINES_SHOWN, bool(before), await _window_seconds(connection, key))


def _delivery(
    key: ConversationKey, row: Row[*tuple[Any, ...]], first_held: Row[*tuple[Any, ...]] | None
) -> Delivery | None:
    if row.status is None:
        return None
    if row.status == "sent":
        return Delivery("delivered" if capabilities_of(key.channel).pushes else "posted")
    if row.status in ("held", "failed"):
        return Delivery(row.status, row.problem)
    if first_held and first_held.id < row.outbox_id:  # A lane leaves in order.
        return Delivery("held", first_held.problem)
    return Delivery("retrying" if row.problem else "sending", row.problem)


def _file_sent(line: Row[Any]) -> int | None:
    return line.payload["file"]["id"] if line.payload and line.payload.get("file") else None


def _belongs_to(attachment: Row[Any], line: Row[Any]) -> bool:
    return bool(
        attachment.inbox_id == line.inbox_id if line.role == "customer" else attachment.id == _file_sent(line)
    )


async def _attachments(
    connection: AsyncConnection, key: ConversationKey, lines: Sequence[Row[Any]]
) -> Sequence[Row[*tuple[Any, ...]]]:
    kept = attachments.c
    query = select(kept.id, kept.inbox_id, kept.kind, kept.name, func.length(kept.content).label("size"))
    received = kept.inbox_id.in_([line.inbox_id for line in lines if line.role == "customer"])
    sent = kept.id.in_([file for line in lines if (file := _file_sent(line))])
    query = query.where(kept.conversation == str(key), received | sent)
    return (await connection.execute(query.order_by(kept.id))).all()


async def _window_seconds(connection: AsyncConnection, key: ConversationKey) -> float | None:
    if (window := capabilities_of(key.channel).reply_window) is None:
        return None
    last = await connection.scalar(
        select(func.max(inbox.c.received_at)).where(inbox.c.conversation == str(key))
    )
    return clock.seconds_until(last + window) if last else 0
