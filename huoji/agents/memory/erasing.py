"""Starting afresh, erasing a person, and deleting what is older than the shop keeps."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    Delete,
    Text,
    Update,
    cast,
    delete,
    exists,
    select,
    tuple_,
    update,
)
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.agents.memory.profile import customer_owner
from huoji.messages import ConversationKey
from huoji.store.database import Database, upsert
from huoji.store.outbox import UNSENT, enqueue
from huoji.store.tables.memory import profile_notes, resets
from huoji.store.tables.messaging import attachments, conversations, inbox, outbox, transcript

Eraser = Callable[[AsyncConnection, Sequence[str]], Awaitable[None]]
"""Erases what another part of Huoji keeps about the conversations with these keys."""

HISTORY = "history"
"""The outbox destination whose courier is `Memory.clear_history`: Redis may be down just now."""

PURGE_BATCH = 500
_thread = conversations.c
_FINISHED_IN = inbox.c.status != "waiting"
_FINISHED_OUT = outbox.c.status.not_in(UNSENT)


@dataclass(frozen=True)
class Reset:
    """An effect: the bot no longer recalls this conversation so far. The transcript and the profile stay."""

    key: ConversationKey

    async def apply(self, connection: AsyncConnection) -> None:
        for key, through in await _start_afresh(connection, [str(self.key)]):
            mark = upsert(connection, resets).values(conversation=key, through=through)
            await connection.execute(
                mark.on_conflict_do_update(index_elements=["conversation"], set_={"through": through})
            )


@dataclass(frozen=True)
class Forget:
    """An effect: erase this person's conversations, on every linked channel and in groups, and their profile.

    Messages that still wait for an answer or to be sent stay, and so do the rows that recognise a redelivery.
    """

    key: ConversationKey
    customer_id: str | None = None
    erasers: Sequence[Eraser] = ()

    async def apply(self, connection: AsyncConnection) -> None:
        keys, customers = await self._person(connection)
        await _start_afresh(connection, keys, sender_name="")
        for statement in (
            delete(attachments).where(
                attachments.c.conversation.in_(keys),
                ~exists().where(inbox.c.id == attachments.c.inbox_id, ~_FINISHED_IN),
            ),
            delete(transcript).where(transcript.c.conversation.in_(keys)),
            delete(profile_notes).where(profile_notes.c.owner.in_([*keys, *map(customer_owner, customers)])),
            update(inbox)
            .where(inbox.c.conversation.in_(keys), _FINISHED_IN)
            .values(message=None, collected=None),
            update(outbox).where(outbox.c.lane.in_(keys), _FINISHED_OUT).values(payload={"text": ""}),
        ):
            await connection.execute(statement)
        for erase in self.erasers:
            await erase(connection, keys)

    async def _person(self, connection: AsyncConnection) -> tuple[list[str], set[str]]:
        async def with_their_groups(chosen: ColumnElement[bool]) -> dict[str, str | None]:
            columns = select(_thread.key, _thread.customer_id, _thread.channel, _thread.sender)
            rows = (await connection.execute(columns.where(chosen))).all()
            senders = [(row.channel, row.sender) for row in rows if row.sender]
            same = await connection.execute(
                columns.where(tuple_(_thread.channel, _thread.sender).in_(senders))
            )
            return {row.key: row.customer_id for row in (*rows, *same)}

        here = await with_their_groups(_thread.key == str(self.key))
        customers = {customer for customer in (self.customer_id, *here.values()) if customer}
        linked = await with_their_groups(_thread.customer_id.in_(customers))
        return sorted(here | linked), customers


async def _start_afresh(connection: AsyncConnection, keys: list[str], **also: str) -> list[tuple[str, int]]:
    rows = await connection.execute(
        update(conversations)
        .where(_thread.key.in_(keys))
        .values(summary="", summary_through=_thread.last_line, state={}, **also)
        .returning(_thread.key, _thread.last_line)
    )
    cleared = [(row.key, row.last_line) for row in rows]
    await enqueue(connection, HISTORY, f"{HISTORY} {keys[0]}", {"through": dict(cleared)})
    return cleared


async def purge(database: Database, older_than: timedelta) -> int:
    """Delete what is older, in transactions too short to keep a message waiting. Returns the rows touched."""
    cutoff = clock.now() - older_than
    remembers = (_thread.summary_through < _thread.last_line) | (_thread.summary != "")
    blank = update(conversations).values(
        summary="", summary_through=_thread.last_line, sender_name="", state={}
    )
    jobs: list[tuple[Delete | Update, Column[Any], ColumnElement[bool]]] = [
        (delete(attachments), attachments.c.id, attachments.c.created_at < cutoff),
        (delete(transcript), transcript.c.id, transcript.c.created_at < cutoff),
        (delete(profile_notes), profile_notes.c.id, profile_notes.c.created_at < cutoff),
        (delete(inbox), inbox.c.id, _FINISHED_IN & (inbox.c.done_at < cutoff)),
        (
            delete(outbox),
            outbox.c.id,
            _FINISHED_OUT & (outbox.c.created_at < cutoff) & outbox.c.once_key.is_(None),
        ),
        # A row with a key stays, emptied: it is what keeps its notice or call from being made twice.
        (
            update(outbox).values(payload={"text": ""}),
            outbox.c.id,
            (outbox.c.status == "sent")
            & (outbox.c.created_at < cutoff)
            & (cast(outbox.c.payload, Text) != '{"text": ""}'),
        ),
        (blank, _thread.key, (_thread.updated_at < cutoff) & (remembers | (_thread.sender_name != ""))),
    ]
    return sum([await _in_batches(database, *job) for job in jobs])


async def _in_batches(
    database: Database, change: Delete | Update, key: Column[Any], old: ColumnElement[bool]
) -> int:
    """Rows are looked for outside the transaction, so that a long scan holds no lock."""
    touched, batch = 0, select(key).where(old).order_by(key).limit(PURGE_BATCH)
    remaining = batch
    while True:
        async with database.read() as connection:
            keys = (await connection.execute(remaining)).scalars().all()
        if not keys:
            return touched
        async with database.write() as connection:
            touched += (await connection.execute(change.where(key.in_(keys), old))).rowcount
        remaining = batch.where(key > keys[-1])
        await asyncio.sleep(0.02)  # Another process's turn at SQLite's one write lock.
