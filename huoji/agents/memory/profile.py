"""A few short notes on a person, which outlast a conversation. A group has none."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.agents.memory.repository.notes import add_note, customer_owner, read_notes
from huoji.agents.models.tokens import clip
from huoji.messages import ConversationKey
from huoji.text.masking import mask

Kind = Literal["name", "membership", "preference", "complaint", "outcome"]
MOST_NOTES: dict[Kind, int] = {"name": 1, "membership": 1, "preference": 5, "complaint": 3, "outcome": 3}
NOTE_TOKENS = 70


@dataclass(frozen=True)
class Note:
    kind: Kind
    text: str
    created_at: datetime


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
    rows = await read_notes(connection, owner, str(key or ""), customer_id)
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
        if owner and text:
            await add_note(connection, owner, self.kind, text, most=MOST_NOTES[self.kind])
