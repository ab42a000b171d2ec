"""The whole boundary between a channel and the rest of Huoji."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Protocol

from aiohttp import web

from huoji.messages import Attachment, ConversationKey, FeedPage, Incoming, Outgoing, Packer, Receipt


class Gateway(Protocol):
    """Takes a channel's messages in, and hands replies to a channel that answers in its response."""

    async def submit(self, message: Incoming) -> Receipt:
        """Store the message. Only after this may the platform be told that it arrived."""

    async def submit_page(self, page: FeedPage) -> bool:
        """Store the entries and move the cursor, all or nothing. False if another reader moved it first."""

    async def wait(self, receipt: Receipt, until: datetime) -> bool:
        """Whether the message's turn ended in time, in this process or another."""

    async def collect(self, receipt: Receipt, pack: Packer, *, can_send: bool = False) -> str:
        """Claim the conversation's unsent replies, oldest first, and return what `pack` makes of them.

        `pack` runs once for a receipt, inside a transaction; every later call returns the same body.
        What it leaves goes to `Channel.send`. With `can_send`, nothing overtakes a reply that is being sent.
        """

    async def confirm(self, receipt: Receipt) -> None:
        """The collected body has been handed over. Without this its replies are soon sent again."""

    async def doubt(self, message: Incoming) -> None:
        """For a delivery that is not submitted: a response to an earlier one was lost, so send it again."""


class SharedState(Protocol):
    """A channel's own notes (offset, token, allowance), the same in every process."""

    async def get(self, name: str) -> Any:
        """The JSON value, or None."""

    async def update(self, name: str, change: Callable[[Any], Any]) -> Any:
        """Atomically replace the value with `change(value)` and return the new one. None deletes."""

    async def lease(self, name: str, seconds: float) -> bool:
        """Take or renew a role that only one process may have. Zero seconds gives it up."""

    async def pace(self, name: str, limit: int, seconds: int) -> float:
        """Use one of `limit` slots per `seconds` and return 0, or return how long until one is free."""


@dataclass(frozen=True)
class Capabilities:
    """What the rest of Huoji needs to know about a channel, so that it never asks for the name."""

    pushes: bool = True
    """False where the customer fetches replies, so that a sent reply may not have been seen."""
    reply_window: timedelta | None = None
    """How long after the customer's last message the platform still takes a reply."""
    voice_needs_ffmpeg: bool = False
    """Whether its voice messages are in a format that few transcription providers read."""
    page: str | None = None
    """The path of a page on this server at which customers chat."""
    cards: bool = False
    """Whether it shows a reply's product card. Otherwise the card reaches it as part of the text."""
    max_photo_bytes: int = 0
    """The largest picture that staff may send. Zero where the channel takes none."""
    max_file_bytes: int = 0
    """The same for any other file."""


class Channel(ABC):
    """One way for customers to reach the shop, such as a messaging platform."""

    name: str
    lockstep = False
    """True where a customer cannot write again before the reply, so that waiting for more is pointless."""

    def routes(self) -> Sequence[web.RouteDef]:
        return ()

    async def receive(self) -> None:  # noqa: B027
        """Register with the platform and poll it, until cancelled. Runs only where messages are taken in."""

    @abstractmethod
    async def send(self, outgoing: Outgoing) -> int | None:
        """Send the next part. Return the new progress, or None when the reply is complete.

        Raises `RetryLater`, `Hold` or `Undeliverable`. Anything else is retried with a growing pause.
        """

    async def show_typing(self, key: ConversationKey) -> None:  # noqa: B027
        """Called every few seconds while a turn takes long. A failure is ignored."""

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        """Raises `TooLarge` as soon as the size is known to pass `max_bytes`."""
        raise NotImplementedError(f"{self.name} has no files to download")

    async def start_url(self, code: str) -> str | None:
        """A link that opens a chat and sends `/start <code>`, on a platform that has such links."""
        return None

    async def check(self) -> str:
        """Reach the platform and say as whom, or raise `Misconfigured` with what to change."""
        return "ready"

    async def close(self) -> None:  # noqa: B027
        """Release connections."""


class TooLarge(Exception):
    """An attachment is over the size limit."""


class Misconfigured(Exception):
    """A channel cannot work as it is set up. The message names the setting to change."""
