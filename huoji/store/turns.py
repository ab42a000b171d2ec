"""The one transaction that ends a turn."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import bindparam, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.messages import Receipt, Reply
from huoji.store.batching import Batched
from huoji.store.conversations import Conversation
from huoji.store.database import Database
from huoji.store.effects import Effect, Stale
from huoji.store.inbox import Claim
from huoji.store.tables.messaging import conversations, inbox, outbox, transcript
from huoji.store.transcript import Line

Relay = Callable[[AsyncConnection, Conversation, Sequence[Line]], Awaitable[None]]


@dataclass(frozen=True)
class Ending:
    claim: Claim
    heard: Sequence[tuple[Receipt, str]]
    """Each message that the turn dealt with, and its words for the transcript."""
    replies: Sequence[Reply]
    state: Mapping[str, Any]
    customer_id: str | None
    sender_name: str
    effects: Sequence[Effect] = ()
    trace: Mapping[str, Any] | None = None
    status: Literal["done", "set_aside"] = "done"
    relay: Relay | None = None
    """Passes the customer's new lines on to staff, in the same transaction."""

    @property
    def key(self) -> str:
        return str(self.claim.conversation.key)


class Ended(NamedTuple):
    lines: Sequence[Line]
    more_waiting: bool


class Turns:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._end_together = Batched(database, _end)

    async def end(self, ending: Ending) -> Ended:
        """Write all of it, or write nothing and raise `Stale`."""
        if ending.effects or ending.relay:
            # An effect may roll the transaction back, so it shares it with nobody.
            async with self._database.write() as connection:
                (ended,) = await _end(connection, [ending])
        else:
            ended = await self._end_together(ending)
        if ended is None:
            raise Stale("the lease ran out, or a person took over")
        return ended


_WAITING = select(func.count()).where(
    inbox.c.status == "waiting", inbox.c.conversation == conversations.c.key
)
_LOCK = (
    select(conversations.c.key, conversations.c.lease, conversations.c.taken_by, _WAITING.scalar_subquery())
    .where(conversations.c.key.in_(bindparam("keys", expanding=True)))
    .order_by(conversations.c.key)
    .with_for_update()
)
_CLOSE = (
    update(inbox)
    .where(inbox.c.id.in_(bindparam("ids", expanding=True)))
    .returning(inbox.c.id, inbox.c.collected)
)
_QUEUE = insert(outbox).returning(outbox.c.id)
_RECORD = insert(transcript).returning(transcript.c.id)
_SAVE = update(conversations).where(conversations.c.key == bindparam("thread"))


async def _end(connection: AsyncConnection, endings: Sequence[Ending]) -> list[Ended | None]:
    rows = await connection.execute(_LOCK, {"keys": [ending.key for ending in endings]})
    current = {(key, lease, taken_by): waiting for key, lease, taken_by, waiting in rows}
    waiting = [current.get((e.key, e.claim.lease, e.claim.conversation.taken_by)) for e in endings]
    valid = [ending for ending, count in zip(endings, waiting, strict=True) if count]
    lines = await _write(connection, valid) if valid else {}
    return [
        Ended(lines[ending.key], count > len(ending.heard)) if count else None
        for ending, count in zip(endings, waiting, strict=True)
    ]


async def _write(connection: AsyncConnection, endings: Sequence[Ending]) -> dict[str, list[Line]]:
    now = clock.now()
    uncollected: set[int] = set()
    for status in {ending.status for ending in endings}:
        ids = [receipt.id for e in endings if e.status == status for receipt, _ in e.heard]
        closed = await connection.execute(_CLOSE, {"ids": ids, "status": status, "done_at": now})
        uncollected.update(row.id for row in closed if row.collected is None)
    for ending in endings:
        for effect in ending.effects:
            await effect.apply(connection)

    replies = [_outbox_row(e, reply, uncollected, now) for e in endings for reply in e.replies]
    # Rows get rising ids in the order given, whatever order they are returned in.
    outbox_ids = iter(sorted((await connection.execute(_QUEUE, replies)).scalars()) if replies else ())
    said: list[dict[str, Any]] = []
    for ending in endings:
        line = {"conversation": ending.key, "created_at": now, "outbox_id": None, "trace": None}
        said += [line | {"role": "customer", "text": text, "inbox_id": r.id} for r, text in ending.heard]
        answer = line | {"role": "bot", "inbox_id": ending.heard[-1][0].id, "trace": ending.trace}
        said += [answer | {"text": reply.text, "outbox_id": next(outbox_ids)} for reply in ending.replies]
    lines: dict[str, list[Line]] = {ending.key: [] for ending in endings}
    for line_id, row in zip(sorted((await connection.execute(_RECORD, said)).scalars()), said, strict=True):
        lines[row["conversation"]].append(Line(line_id, row["role"], row["text"]))

    await connection.execute(
        _SAVE,
        [
            {
                "thread": ending.key,
                "state": ending.state,
                "customer_id": ending.customer_id,
                "sender_name": ending.sender_name,
                "last_line": lines[ending.key][-1].id,
                "updated_at": now,
                "lease": None,
                "lease_until": None,
                "attempts": 0,
            }
            for ending in endings
        ],
    )
    for ending in endings:
        if ending.relay:
            await ending.relay(connection, ending.claim.conversation, lines[ending.key][: len(ending.heard)])
    return lines


def _outbox_row(ending: Ending, reply: Reply, uncollected: set[int], now: datetime) -> dict[str, Any]:
    reserved = [r.message.collect_until or now for r, _ in ending.heard if r.id in uncollected]
    return {
        "destination": ending.claim.conversation.key.channel,
        "lane": ending.key,
        "payload": reply.model_dump(exclude_defaults=True),
        "answers": ending.heard[-1][0].id,
        "status": "pending",
        "not_before": max(reserved, default=now),
        "created_at": now,
    }
