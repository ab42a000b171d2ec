"""Resets a conversation, erases a person, and deletes what is older than the shop keeps."""

import asyncio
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
from huoji.agents.memory.repository.notes import customer_owner
from huoji.messages import ConversationKey
from huoji.store.database import Database, upsert
from huoji.store.outbox import UNSENT
from huoji.store.tables.memory import profile_notes, resets
from huoji.store.tables.messaging import attachments, conversations, inbox, outbox, transcript

PURGE_BATCH = 500
_thread = conversations.c
_FINISHED_IN = inbox.c.status != "waiting"
_FINISHED_OUT = outbox.c.status.not_in(UNSENT)
_EMPTY = {"text": ""}
_GIVE_UP = update(outbox).values(
    status="failed", problem="It was erased before it could be sent.", lease=None
)


async def reset(connection: AsyncConnection, key: ConversationKey) -> dict[str, int]:
    """Hides the lines so far from recall. Returns the last of them, by conversation."""
    last_lines = await _start_afresh(connection, [str(key)])
    for conversation, through in last_lines.items():
        mark = upsert(connection, resets).values(conversation=conversation, through=through)
        await connection.execute(
            mark.on_conflict_do_update(index_elements=["conversation"], set_={"through": through})
        )
    return last_lines


async def erase(connection: AsyncConnection, keys: list[str], customers: set[str]) -> dict[str, int]:
    """Returns the last line that was erased, by conversation."""
    last_lines = await _start_afresh(connection, keys, sender_name="", customer_id=None)
    theirs = outbox.c.lane.in_(keys)
    for statement in (
        # A turn that is running in another of their chats would write its state back. Now it runs again.
        update(conversations)
        .where(_thread.key.in_(keys), _thread.lease.is_not(None))
        .values(lease=None, lease_until=None),
        delete(attachments).where(
            attachments.c.conversation.in_(keys),
            ~exists().where(inbox.c.id == attachments.c.inbox_id, ~_FINISHED_IN),
        ),
        delete(transcript).where(transcript.c.conversation.in_(keys)),
        delete(profile_notes).where(profile_notes.c.owner.in_([*keys, *map(customer_owner, customers)])),
        update(inbox)
        .where(inbox.c.conversation.in_(keys), _FINISHED_IN)
        .values(message=None, collected=None),
        delete(outbox).where(theirs, ~_FINISHED_OUT, outbox.c.once_key.is_(None)),
        _GIVE_UP.where(theirs, ~_FINISHED_OUT),
        update(outbox).where(theirs).values(payload=_EMPTY),
    ):
        await connection.execute(statement)
    return last_lines


async def find_person(
    connection: AsyncConnection, key: ConversationKey, customer_id: str | None
) -> tuple[list[str], set[str]]:
    """The keys of all their conversations, and their customer ids."""

    async def with_their_groups(chosen: ColumnElement[bool]) -> dict[str, str | None]:
        columns = select(_thread.key, _thread.customer_id, _thread.channel, _thread.sender)
        rows = (await connection.execute(columns.where(chosen))).all()
        senders = [(row.channel, row.sender) for row in rows if row.sender]
        same = await connection.execute(columns.where(tuple_(_thread.channel, _thread.sender).in_(senders)))
        return {row.key: row.customer_id for row in (*rows, *same)}

    here = await with_their_groups(_thread.key == str(key))
    customers = {customer for customer in (customer_id, *here.values()) if customer}
    linked = await with_their_groups(_thread.customer_id.in_(customers))
    return sorted(here | linked), customers


async def _start_afresh(connection: AsyncConnection, keys: list[str], **also: str | None) -> dict[str, int]:
    rows = await connection.execute(
        update(conversations)
        .where(_thread.key.in_(keys))
        .values(summary="", summary_through=_thread.last_line, state={}, **also)
        .returning(_thread.key, _thread.last_line)
    )
    return {row.key: row.last_line for row in rows}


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
        # A held reply waits for the customer's next message, which may never come.
        (_GIVE_UP, outbox.c.id, (outbox.c.status == "held") & (outbox.c.created_at < cutoff)),
        (
            delete(outbox),
            outbox.c.id,
            _FINISHED_OUT & (outbox.c.created_at < cutoff) & outbox.c.once_key.is_(None),
        ),
        # A row with a key stays, emptied: it is what keeps its notice or call from being made twice.
        (
            update(outbox).values(payload=_EMPTY),
            outbox.c.id,
            _FINISHED_OUT & (outbox.c.created_at < cutoff) & (cast(outbox.c.payload, Text) != '{"text": ""}'),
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
