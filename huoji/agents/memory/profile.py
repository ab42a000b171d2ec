"""A few short notes on a person, which outlast a conversation. A group has none."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import bindparam, delete, insert, select, union_all
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.agents.models.tokens import clip
from huoji.messages import ConversationKey
from huoji.store.tables.base import Words
from huoji.store.tables.memory import profile_notes
from huoji.store.tables.messaging import conversations
from huoji.text.masking import mask

Kind = Literal["name", "membership", "preference", "complaint", "outcome"]
MOST_NOTES: dict[Kind, int] = {"name": 1, "membership": 1, "preference": 5, "complaint": 3, "outcome": 3}
NOTE_TOKENS = 70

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


@dataclass(frozen=True)
class Note:
    kind: Kind
    text: str
    created_at: datetime


def customer_owner(customer_id: str) -> str:
    return f"customer {customer_id}"  # No conversation key has a space in it.


def _owner(key: ConversationKey | None, customer_id: str | None) -> str | None:
    if key and key.is_group:
        return None
    if customer_id:
        return customer_owner(customer_id)
    return str(key) if key else None


async def read_profile(
    connection: AsyncConnection, key: ConversationKey | None, customer_id: str | None
) -> list[Note]:
    """By kind, and the newest first within each."""
    if (owner := _owner(key, customer_id)) is None:
        return []
    rows = await connection.execute(_NOTES, {"owner": owner, "key": str(key or ""), "customer": customer_id})
    distinct: dict[tuple[Kind, str], Note] = {}
    for row in rows:
        distinct.setdefault((row.kind, row.text), Note(*row))
    return [
        note
        for kind, most in MOST_NOTES.items()
        for note in [note for note in distinct.values() if note.kind == kind][:most]
    ]


@dataclass(frozen=True)
class Remember:
    """An effect: add a note for the verified customer, or else for this chat. The oldest of its kind goes."""

    key: ConversationKey | None
    customer_id: str | None
    kind: Kind
    text: str
    keep: Sequence[str] = ()
    """Order and tracking numbers in the text."""

    async def apply(self, connection: AsyncConnection) -> None:
        owner = _owner(self.key, self.customer_id)
        text = clip(" ".join(mask(self.text, self.keep).split()), NOTE_TOKENS)
        if not (owner and text):
            return
        notes = profile_notes.c
        alike = (notes.owner == owner) & (notes.kind == self.kind)
        staying = select(notes.id).where(alike, notes.text != text).order_by(notes.id.desc())
        await connection.execute(
            delete(profile_notes).where(alike, notes.id.not_in(staying.limit(MOST_NOTES[self.kind] - 1)))
        )
        await connection.execute(
            insert(profile_notes).values(owner=owner, kind=self.kind, text=text, created_at=clock.now())
        )
