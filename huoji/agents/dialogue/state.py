"""What the bot keeps from one turn to the next: one immutable value, stored with the conversation."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, JsonValue

from huoji import clock
from huoji.agents.dialogue.commands import Command, Slots, StartFlow
from huoji.messages import Language
from huoji.shop.products.sizes.units import Measure

VERSION = 2
REMEMBERED = 3

QuestionKind = Literal["confirm", "slot", "clarify", "offer", "suggestion"]
"""In order of precedence, when several flows have something to ask."""


class Value(BaseModel, frozen=True):
    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Proposal(Value, frozen=True):
    """What a flow will do on a yes."""

    id: str
    terms: dict[str, JsonValue]
    replied_to: int = 0
    """The inbox id of the message whose reply holds it."""


class Frame(Value, frozen=True):
    """One open flow."""

    flow: str
    words: tuple[str, ...] = ()
    """What the customer has said about it."""
    slots: Slots = {}
    awaiting: str | None = None
    """The slot that it last asked for."""
    proposal: Proposal | None = None
    has_run: bool = False
    """It has done its work, and stays open only for details."""
    words_used: int = 0
    times_asked: int = 0
    stuck: bool = False
    """The customer does not have what was asked for."""
    detours: int = 0
    updated_at: datetime = Field(default_factory=lambda: clock.now())
    due: bool = Field(False, exclude=True)
    """A command of this turn touched it."""
    confirmed: bool = Field(False, exclude=True)

    @property
    def story(self) -> str:
        return "\n".join(self.words)

    @property
    def news(self) -> str:
        """What was said since it last ran."""
        return "\n".join(self.words[self.words_used :])

    @property
    def replaced(self) -> list["Frame"]:
        """The unfinished remedies whose place it took, oldest first."""
        frames = self.slots.get("replaced")
        return [Frame.model_validate(each) for each in frames] if isinstance(frames, list) else []

    def text(self, slot: str) -> str:
        return str(self.slots.get(slot) or "")

    def texts(self, slot: str) -> list[str]:
        value = self.slots.get(slot)
        return [str(each) for each in value] if isinstance(value, list) else []


class OpenQuestion(Value, frozen=True):
    """The one question that the last reply asked. A yes answers this and nothing else."""

    kind: QuestionKind
    proposal: str | None = None
    on_yes: StartFlow | None = None
    options: tuple[StartFlow, ...] = ()
    """The requests that it offers, which the customer may take up by just carrying on."""


class ButtonAction(Value, frozen=True):
    """What a button does. The button itself carries only a random token."""

    label: str
    command: Command
    group: str = ""
    """Of the buttons in one group, only one can be pressed."""


class Proof(Value, frozen=True):
    value: str
    offered: bool = Field(False, exclude=True)
    """Given in this turn, and meant as a proof."""


class Shopping(Value, frozen=True):
    """Where the talk before a sale stands. Products are named by id."""

    products: tuple[str, ...] = ()
    """Those in focus."""
    options: dict[str, list[str]] = {}
    shown: tuple[str, ...] = ()
    """Those that were last listed."""
    earlier: tuple[tuple[str, dict[str, list[str]]], ...] = ()
    """The last few that were talked about one by one, the latest first, for "both"."""
    asks: tuple[str, ...] = ()
    about: str = ""
    """With `asks`, the last question, which "and the other one?" puts again."""
    unsettled: str = ""
    """A question that waits for them to say which product."""
    is_choosing: bool = False
    measurements: dict[Measure, list[float]] = {}
    measure: Measure | None = None
    """The one that was just asked for."""
    basket: tuple[tuple[str, dict[str, list[str]], int], ...] = ()
    """The last total's products, options and counts."""
    codes: tuple[str, ...] = ()
    question: str = ""
    page: str = ""
    """The latest question and web page when this was written. A newer one may name another product."""


class Facts(Value, frozen=True):
    """What the customer has already said, and what "it" means."""

    order: str | None = None
    """The order in focus. Naming one does not make it theirs."""
    orders: tuple[str, ...] = ()
    """Those that were opened."""
    questions: tuple[str, ...] = ()
    said: tuple[str, ...] = ()
    """Their last few messages on the present subject, masked. A short request leans on them."""
    said_at: datetime | None = None
    proof: Proof | None = None
    """Given, and not yet tried."""
    fault: Literal["damaged", "wrong", "missing"] | None = None
    """What they reported to be wrong with the goods."""
    last_flow: str | None = None
    """The latest that was about an order or went to staff."""
    topic: str | None = None
    """The same, until a question changes the subject."""
    just_confirmed: bool = False
    misses: int = 0
    handed_off: bool = False
    shopping: Shopping = Shopping()

    def with_order(self, order_id: str) -> Self:
        return self.but(order=order_id, orders=_with_latest(self.orders, order_id))

    def with_said(self, text: str) -> Self:
        return self.but(said=_with_latest(self.said, text[:200]), said_at=clock.now())

    def with_question(self, question: str) -> Self:
        return self.but(topic=None, questions=_with_latest(self.questions, question[:200]))


class DialogueState(Value, frozen=True):
    language: Language | None = None
    language_guessed: bool = False
    """From the customer's app or the shop, since they have written no words yet."""
    stack: tuple[Frame, ...] = ()
    """The newest last."""
    question: OpenQuestion | None = None
    facts: Facts = Facts()
    buttons: dict[str, ButtonAction] = {}
    choices: tuple[str, ...] = ()
    """The tokens of the last reply's numbered choices."""
    album: str = ""

    @property
    def top(self) -> Frame | None:
        return self.stack[-1] if self.stack else None

    def frame_of(self, flow: str) -> Frame | None:
        return next((frame for frame in reversed(self.stack) if frame.flow == flow), None)

    def without(self, *frames: Frame) -> Self:
        return self.but(stack=tuple(each for each in self.stack if not any(each is one for one in frames)))

    def pushing(self, frame: Frame) -> Self:
        return self.but(stack=(*self.stack, frame))

    def replacing(self, old: Frame, new: Frame) -> Self:
        return self.but(stack=tuple(new if each is old else each for each in self.stack))

    def stored(self) -> dict[str, Any]:
        return {"version": VERSION} | self.model_dump(mode="json", exclude_none=True)


def _with_latest(earlier: tuple[str, ...], latest: str) -> tuple[str, ...]:
    return (*(each for each in earlier if each != latest), latest)[-REMEMBERED:]
