"""One turn's working papers. Nothing in here is real until the transaction that ends the turn."""

import asyncio
import secrets
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, Self

from huoji import clock
from huoji.agents.kit import Kit
from huoji.agents.responses.wording import WORDING
from huoji.agents.state import Awaited, Offer, Request, ThreadState
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.knowledge_base.findings import Findings, Hit
from huoji.messages import Button, Incoming, Language, Receipt, Reply
from huoji.shop.identity.visitor import Visitor
from huoji.shop.orders.view import OrderView
from huoji.store.conversations import Conversation
from huoji.store.effects import Effect

SHORTEST_USEFUL_CALL_SECONDS = 0.3
LIVE_BUTTONS = 16


@dataclass
class InboundMessage:
    """A message, once its attachments are fetched and its voice is transcribed."""

    receipt: Receipt
    text: str
    kept: list[Effect] = field(default_factory=list)
    problem: Literal["too_large", "not_fetched"] | None = None

    @property
    def message(self) -> Incoming:
        return self.receipt.message


@dataclass(frozen=True)
class Outcome:
    heard: Sequence[tuple[Receipt, str]]
    replies: Sequence[Reply]
    state: Mapping[str, Any]
    customer_id: str | None
    sender_name: str
    effects: Sequence[Effect]
    trace: Mapping[str, Any] | None
    facts: str
    """The state in words, for a summary made without a model."""
    for_staff: bool
    """The bot kept silent, since the customer is talking to a person or waiting for one."""


@dataclass(frozen=True)
class Paragraph:
    text: str
    markdown: bool = False


@dataclass(frozen=True)
class Attempt:
    """What the model said, what it had to go on, and the fork of the turn that its tools worked on."""

    fork: "Turn"
    prose: str
    tool_results: str
    recalled: str


@dataclass
class Turn:
    kit: Kit
    conversation: Conversation
    heard: Sequence[InboundMessage]
    visitor: Visitor
    state: ThreadState
    model_deadline: datetime
    asked: Awaited | None = None
    """What the previous reply asked for. `state.awaited` is what this one asks for."""

    texts: list[str] = field(default_factory=list)
    """Words that are still to be classified."""
    requests: list[Request] = field(default_factory=list)
    """What is still to be dealt with."""
    findings: dict[str, Findings] = field(default_factory=dict)
    model_tried: bool = False
    attempt: Attempt | None = None

    intent: Intent | None = None
    paragraphs: list[Paragraph] = field(default_factory=list)
    buttons: list[Button] = field(default_factory=list)
    sources: list[Hit] = field(default_factory=list)
    shown: list[OrderView] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)
    calls: list[dict[str, Any]] = field(default_factory=list)
    done: set[str] = field(default_factory=set)
    """What may happen only once in a turn, and has."""
    notes: dict[str, Any] = field(default_factory=dict)
    """For the trace."""
    one_tool_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def customer_id(self) -> str | None:
        """The verified customer. None in a group."""
        return None if self.in_group else self.visitor.customer_id

    @property
    def in_group(self) -> bool:
        return self.conversation.key.is_group

    @property
    def language(self) -> Language:
        return self.state.language or self.heard[-1].message.language_hint or self.kit.persona.language

    @property
    def can_ask_model(self) -> bool:
        models, seconds = self.kit.models, clock.seconds_until(self.model_deadline)
        return bool(models and models.available and seconds > SHORTEST_USEFUL_CALL_SECONDS)

    def words(self, key: str, /, **values: object) -> str:
        return WORDING.text(self.language, key, **values)

    def say(self, key: str, /, **values: object) -> None:
        self.say_text(self.words(key, **values))

    def say_text(self, text: str, *, markdown: bool = False) -> None:
        if (paragraph := Paragraph(text, markdown)) not in self.paragraphs:
            self.paragraphs.append(paragraph)

    def offer(self, offer: Offer, kind: Literal["choice", "confirm", "feedback"] = "choice") -> None:
        if all(button.label != offer.label for button in self.buttons):
            token = secrets.token_urlsafe(6)
            self.state.offers = dict([*self.state.offers.items(), (token, offer)][-LIVE_BUTTONS:])
            self.buttons.append(Button(label=offer.label, value=token, kind=kind))

    def offer_request(self, request: Request, label: str | None = None) -> None:
        label = label or self.words(f"button.{request.label}")
        self.offer(Offer(label=label, does="request", request=request))

    def offer_person(self, about: str = "") -> None:
        self.offer_request(Request(label=Label.TRANSFER_HUMAN, text=about))

    def first_time(self, what: str) -> bool:
        first = what not in self.done
        self.done.add(what)
        return first

    def note_call(self, tool: str, **arguments: object) -> None:
        self.calls.append({"name": tool, "arguments": arguments})

    def fork(self) -> Self:
        """A copy for the model to work on, which is thrown away if the model fails."""
        fork = copy(self)
        fork.state = self.state.model_copy(deep=True)
        for name in ("paragraphs", "buttons", "sources", "shown", "effects", "calls", "done", "findings"):
            setattr(fork, name, copy(getattr(self, name)))
        return fork

    def adopt(self, fork: Self) -> None:
        vars(self).update(vars(fork))
