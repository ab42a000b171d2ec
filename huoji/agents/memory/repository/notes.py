"""Profile notes. Their owner is a verified customer, or else a conversation's key."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import bindparam, delete, insert, select, union_all
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.store.tables.base import Words
from huoji.store.tables.memory import profile_notes
from huoji.store.tables.messaging import conversations

# What a person said before they were verified stays with that chat, and is read together with the rest.
_OWNERS = union_all(
    select(bindparam("owner", type_=Words)),
    select(bindparam("key", type_=Words)),
    select(conversations.c.key).where(conversations.c.customer_id == bindparam("customer")),
)
_NOTES = (
    select(profile_notes.c.kind, profile_notes.c.text, profile_notes.c.created_at)
    .where(profile_notes.c.owner.in_(_OWNERS))
    .order_by(profile_notes.c.id.desc())
)


def customer_owner(customer_id: str) -> str:
    return f"customer {customer_id}"  # No conversation key has a space in it.


async def read_notes(
    connection: AsyncConnection, owner: str, key: str, customer_id: str | None
) -> Sequence[Any]:
    """Rows of `kind`, `text` and `created_at`, the newest first."""
    return (await connection.execute(_NOTES, {"owner": owner, "key": key, "customer": customer_id})).all()


async def add_note(connection: AsyncConnection, owner: str, kind: str, text: str, *, most: int) -> None:
    """Keeps the newest `most` of this kind, each text once."""
    notes = profile_notes.c
    alike = (notes.owner == owner) & (notes.kind == kind)
    staying = select(notes.id).where(alike, notes.text != text).order_by(notes.id.desc())
    await connection.execute(delete(profile_notes).where(alike, notes.id.not_in(staying.limit(most - 1))))
    await connection.execute(
        insert(profile_notes).values(owner=owner, kind=kind, text=text, created_at=clock.now())
    )
