"""Replies that leave in the response to a message, instead of being sent."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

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


async def collect(connection: AsyncConnection, requests: Sequence[tuple[Receipt, Packer]]) -> list[str]:
    """The row locks are what keep a reply from being both collected and sent."""
    now = clock.now()
    stored = await connection.execute(_BODIES, {"ids": [receipt.id for receipt, _ in requests]})
    bodies = {row.id: row.collected for row in stored if row.collected is not None}
    lanes: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for row in await connection.execute(_UNSENT, {"lanes": [str(r.message.key) for r, _ in requests]}):
        lanes[row.lane].append(row._asdict())

    fresh: dict[int, str] = {}
    changed: dict[int, dict[str, Any]] = {}
    for receipt, pack in requests:
        if receipt.id not in bodies:
            rows = [row for row in lanes[str(receipt.message.key)] if row["status"] != "sent"]
            bodies[receipt.id] = fresh[receipt.id] = _pack(receipt, pack, rows, changed, now)
    if fresh:
        await connection.execute(_KEEP_BODY, [{"row": id_, "collected": body} for id_, body in fresh.items()])
    if changed:
        columns = ("status", "progress", "not_before", "sent_at", "problem", "lease")
        await connection.execute(
            _MOVE_ON, [{"row": id_} | {name: row[name] for name in columns} for id_, row in changed.items()]
        )
    return [bodies[receipt.id] for receipt, _ in requests]


def _pack(
    receipt: Receipt,
    pack: Packer,
    rows: list[dict[str, Any]],
    changed: dict[int, dict[str, Any]],
    now: datetime,
) -> str:
    # While one reply is on its way, those behind it must not overtake it.
    busy = any(row["status"] == "sending" and row["not_before"] > now for row in rows)
    key = receipt.message.key
    offered = [
        Outgoing(row["id"], key, Reply.model_validate(row["payload"]), row["progress"], row["answers"])
        for row in rows
    ]
    packed = pack([] if busy else offered)
    for row in rows:
        if busy and row["status"] == "sending":
            continue
        row.update(status="pending", not_before=now, lease=None)
        if row["id"] in packed.progress:
            progress = packed.progress[row["id"]]
            row.update(sent_at=now, problem=None)
            row.update({"status": "sent"} if progress is None else {"progress": progress})
        changed[row["id"]] = row
    return packed.body
