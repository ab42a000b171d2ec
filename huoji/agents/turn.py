"""What goes into a turn, and what comes out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from huoji.messages import Incoming, Receipt, Reply
from huoji.store.effects import Effect

MAX_TEXT = 2000


@dataclass
class InboundMessage:
    """A message, once its attachments are fetched and its voice is transcribed."""

    receipt: Receipt
    text: str
    kept: list[Effect] = field(default_factory=list)
    problem: Literal["too_large", "not_fetched"] | None = None
    photo: str = ""
    """What a vision model saw in it."""
    verbatim: str = ""
    """What was written, where `text` has had a card or ID number taken out."""

    @property
    def message(self) -> Incoming:
        return self.receipt.message


@dataclass(frozen=True)
class Outcome:
    """All that the transaction which ends the turn writes."""

    heard: Sequence[tuple[Receipt, str]]
    """Each message, and its words for the transcript."""
    replies: Sequence[Reply]
    state: Mapping[str, Any]
    customer_id: str | None
    sender_name: str
    effects: Sequence[Effect]
    trace: Mapping[str, Any] | None
    facts: str
    """The state in words, for a summary made without a model."""
    orders: Sequence[str]
    """The order numbers that memory must not mask."""
    for_staff: bool
    """The bot kept silent, since the customer is talking to a person or waiting for one."""
