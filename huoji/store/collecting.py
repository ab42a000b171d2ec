"""Replies that leave in the response to a message, instead of being sent."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import bindparam, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.messages import Outgoing, Packer, Receipt, Reply
from huoji.store.outbox import UNSENT
from huoji.store.tables.messaging import inbox, outbox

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


class Collection(NamedTuple):
    receipt: Receipt
    pack: Packer
    may_overtake: bool = True
    """Whether to go ahead while an earlier reply is being sent."""


async def collect(connection: AsyncConnection, requests: Sequence[Collection]) -> list[str | None]:
    """Each request's body, or None if it chose to wait. Row locks keep a reply from also being sent."""
    now = clock.now()
    stored = await connection.execute(_BODIES, {"ids": [each.receipt.id for each in requests]})
    bodies = {row.id: row.collected for row in stored if row.collected is not None}
    lanes: dict[str, list[dict[str, Any]]] = defaultdict(list)
    keys = [str(each.receipt.message.key) for each in requests]
    for row in await connection.execute(_UNSENT, {"lanes": keys}):
        lanes[row.lane].append(row._asdict())

    fresh: dict[int, str] = {}
    changed: dict[int, dict[str, Any]] = {}
    for key, (receipt, pack, may_overtake) in zip(keys, requests, strict=True):
        unsent = [row for row in lanes[key] if row["status"] != "sent"]
        free = [row for row in unsent if row["status"] != "sending" or row["not_before"] <= now]
        if receipt.id not in bodies and (may_overtake or len(free) == len(unsent)):
            bodies[receipt.id] = fresh[receipt.id] = _pack(receipt, pack, free, now)
            changed |= {row["id"]: row for row in free}
    if fresh:
        await connection.execute(_KEEP_BODY, [{"row": id_, "collected": body} for id_, body in fresh.items()])
    if changed:
        columns = ("status", "progress", "not_before", "sent_at", "problem", "lease")
        await connection.execute(
            _MOVE_ON, [{"row": id_} | {name: row[name] for name in columns} for id_, row in changed.items()]
        )
    return [bodies.get(each.receipt.id) for each in requests]


def _pack(receipt: Receipt, pack: Packer, rows: list[dict[str, Any]], now: datetime) -> str:
    """Changes the rows to what they become."""
    key = receipt.message.key
    offered = [
        Outgoing(row["id"], key, Reply.model_validate(row["payload"]), row["progress"], row["answers"])
        for row in rows
    ]
    packed = pack(offered)
    for row in rows:
        row.update(status="pending", not_before=now, lease=None)
        if row["id"] in packed.progress:
            progress = packed.progress[row["id"]]
            row.update(sent_at=now, problem=None)
            row.update({"status": "sent"} if progress is None else {"progress": progress})
    return packed.body
