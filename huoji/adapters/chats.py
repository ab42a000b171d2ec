"""Conversations as stored, for a channel whose platform keeps no history of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from huoji.messages import Button, ConversationKey, OutgoingFile, ProductCard


@dataclass(frozen=True)
class ChatLine:
    id: str
    """A customer's line has the same one before and after it is answered."""
    role: Literal["customer", "bot", "staff"]
    text: str
    at: datetime
    markdown: bool = False
    buttons: tuple[Button, ...] = ()
    """Those that can still be pressed."""
    photo: int | None = None
    card: ProductCard | None = None
    file: OutgoingFile | None = None
    """From staff."""


@dataclass(frozen=True)
class Chat:
    position: int = 0
    """Changes whenever something is said."""
    lines: Sequence[ChatLine] = ()
    unanswered: int = 0
    with_staff: bool = False
    paused: bool = False
    """Staff have paused the bot, so whoever writes waits for a person."""
    linked: bool = False
    """To a customer of the shop."""


class Chats(Protocol):
    async def read(self, key: ConversationKey) -> Chat:
        """The newest lines, with the messages that still wait for their turn."""

    async def attachment(self, key: ConversationKey, attachment: int) -> bytes | None:
        """Only one of this conversation's own."""

    async def wait(self, key: ConversationKey, position: int, seconds: float) -> bool:
        """Until any process moves the chat from there, or the time is up. False once `watch` has ended."""

    async def watch(self) -> None:
        """Serves `wait`, until cancelled."""


@dataclass(frozen=True)
class SampleOrder:
    order_id: str
    product: str
    amount: str
    status: str
    proof: str
    shows: str
    """What asking for its refund would do: a key under `shows` in the wording."""
