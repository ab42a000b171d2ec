"""What the bot keeps in mind from one turn to the next. It is stored with the conversation."""

from typing import Literal

from pydantic import BaseModel, Field

from huoji.agents.understanding.intents.labels import Label
from huoji.messages import Language
from huoji.shop.refunds.model import Proposal

REMEMBERED = 3


class Request(BaseModel):
    """One thing that the customer wants."""

    label: Label
    text: str = ""
    orders: tuple[str, ...] = ()
    """The order numbers that they named. Naming one does not make it theirs."""
    return_tracking: str = ""
    proof: str | None = Field(None, exclude=True)
    confidence: float = Field(1, exclude=True)
    sure: bool = Field(True, exclude=True)


class Awaited(BaseModel):
    """What the bot asked for, and the request that goes on once it has it."""

    what: Literal["order", "proof", "details", "yes_to_person"]
    request: Request
    lapsed: bool = False
    """Something else was said since."""
    before: "Awaited | None" = None
    """What was still awaited when a person was offered."""


class Proposed(BaseModel):
    proposal: Proposal
    answers: int
    """The inbox id of the message whose reply holds the proposal."""
    lapsed: bool = False
    """Something else was said since, so a yes might mean anything."""


class Offer(BaseModel):
    """What a button does. The button itself carries only a random token."""

    label: str
    does: Literal["request", "passage", "confirm", "decline", "helpful", "unhelpful"]
    request: Request | None = None
    ref: str = ""
    """A passage's id, a proposal's key, or the inbox id of a rated answer."""


class ThreadState(BaseModel):
    language: Language | None = None
    focus: str | None = None
    """The order that "it" and 那个订单 mean."""
    orders: list[str] = []
    questions: list[str] = []
    misses: int = 0
    awaited: Awaited | None = None
    proposed: Proposed | None = None
    offers: dict[str, Offer] = {}
    choices: list[str] = []
    """The tokens of the last reply's numbered choices."""
    album: str = ""
    handed_off: bool = False

    def note_order(self, order_id: str) -> None:
        self.focus = order_id
        self.orders = _with_latest(self.orders, order_id)

    def note_question(self, question: str) -> None:
        self.questions = _with_latest(self.questions, question[:200])


def _with_latest(earlier: list[str], latest: str) -> list[str]:
    return [*(each for each in earlier if each != latest), latest][-REMEMBERED:]
