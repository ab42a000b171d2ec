"""What a flow returns: message keys, data and effects, and never prose."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from huoji.agents.dialogue.commands import AskForPerson, Command, StartFlow
from huoji.agents.dialogue.state import Facts, Proposal, QuestionKind
from huoji.agents.responses.parts import Message, Part
from huoji.agents.understanding.intents.labels import Intent
from huoji.knowledge_base.findings import Hit
from huoji.messages import Button, ProductCard
from huoji.shop.identity.visitor import Visitor
from huoji.store.effects import Effect


@dataclass(frozen=True)
class Choice:
    """A button, and the command that pressing it gives."""

    label: Part
    command: Command
    kind: Literal["choice", "confirm", "feedback"] = "choice"
    group: str = ""


@dataclass(frozen=True)
class ChannelButton:
    """A button that the channel acts on: opening the private chat, or sharing one's phone number."""

    label: Part
    kind: Literal["private", "contact"]
    value: str = ""

    def labelled(self, label: str) -> Button:
        return Button(label=label, value=self.value, kind=self.kind)


@dataclass(frozen=True)
class Ask:
    """A question for the customer. The engine lets one through, and keeps the others for later."""

    kind: QuestionKind
    prompt: Sequence[Part]
    choices: Sequence[Choice | ChannelButton] = ()
    slot: str | None = None
    proposal: Proposal | None = None
    on_yes: StartFlow | None = None
    options: tuple[StartFlow, ...] = ()
    reminds: bool = True
    """Whether it is worth asking again after a detour."""


@dataclass(frozen=True)
class ToolCall:
    """What was done, as `Reply.tools` and the console's trace name it."""

    name: str
    arguments: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Result:
    say: Sequence[Part] = ()
    ask: Ask | None = None
    choices: Sequence[Choice | ChannelButton] = ()
    effects: Sequence[Effect] = ()
    then: Sequence[Command] = ()
    """Commands to run next, in the same turn."""
    facts: Facts | None = None
    visitor: Visitor | None = None
    """Who the customer is once the effects are applied."""
    sources: Sequence[Hit] = ()
    card: ProductCard | None = None
    calls: Sequence[ToolCall] = ()
    intent: Intent | None = None
    stays_open: bool = False
    """The next few messages may add to it."""
    closes_topic: bool = False
    """No reminder of an earlier request should follow it."""
    missed: bool = False
    """The customer got no answer."""


def offer(command: StartFlow) -> Choice:
    return Choice(Message(f"button.{command.flow}"), command)


def offer_person(about: str = "") -> Choice:
    return offer(AskForPerson(text=about))


def ask_about_person(about: str) -> Ask:
    return Ask("offer", [Message("person.offer")], [offer_person(about)], on_yes=AskForPerson(text=about))
