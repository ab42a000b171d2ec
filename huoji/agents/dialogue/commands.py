"""What a message can ask of the engine. Understanding returns these, and buttons hold them."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, JsonValue

Slots = dict[str, JsonValue]
UNSPOKEN = "unspoken"
"""A slot of a look-up whose answer the model has given: the flow runs, and its words are left out."""


class StartFlow(BaseModel, frozen=True):
    kind: Literal["start"] = "start"
    flow: str
    text: str = ""
    """The customer's own words for it."""
    slots: Slots = {}


class AskQuestion(StartFlow, frozen=True):
    flow: str = "question"


class AskForPerson(StartFlow, frozen=True):
    flow: str = "transfer_human"


class SmallTalk(StartFlow, frozen=True):
    flow: str = "small_talk"


class SetSlots(BaseModel, frozen=True):
    """Gives an open flow what it asked for, or corrects what it has."""

    kind: Literal["set"] = "set"
    flow: str
    text: str = ""
    slots: Slots = {}


class Cancel(BaseModel, frozen=True):
    """Takes a request back."""

    kind: Literal["cancel"] = "cancel"
    text: str = ""
    flows: tuple[str, ...] = ()
    """Those that the customer named. None means the latest."""
    orders: tuple[str, ...] = ()

    @property
    def too_late(self) -> StartFlow:
        """What to do instead when the request has gone to staff already."""
        return StartFlow(
            flow="withdraw", text=self.text, slots={"flows": [*self.flows], "orders": [*self.orders]}
        )


class CannotAnswer(BaseModel, frozen=True):
    """The customer does not have what was asked for."""

    kind: Literal["cannot_answer"] = "cannot_answer"
    text: str = ""


class Repeat(BaseModel, frozen=True):
    """Puts the open flow's question again."""

    kind: Literal["repeat"] = "repeat"


class Clarify(BaseModel, frozen=True):
    """Asks which of these is meant. Nothing starts until the customer says."""

    kind: Literal["clarify"] = "clarify"
    options: tuple[StartFlow, ...] = Field(min_length=1)


class Suggest(BaseModel, frozen=True):
    """Offers a flow beside an answer, without asking."""

    kind: Literal["suggest"] = "suggest"
    option: StartFlow


class MentionOrder(BaseModel, frozen=True):
    """Keeps an order number that no flow needs yet, so that it is not asked for later."""

    kind: Literal["mention"] = "mention"
    number: str


class GiveProof(BaseModel, frozen=True):
    """A phone number, its last digits or an e-mail address. Only rules may produce this."""

    kind: Literal["proof"] = "proof"
    value: str
    incidental: bool = False
    """It stood among other details, such as a new address, so a mismatch is not called wrong."""


class Confirm(BaseModel, frozen=True):
    """A yes to one proposal. Only rules may produce this."""

    kind: Literal["confirm"] = "confirm"
    proposal: str


class Decline(BaseModel, frozen=True):
    """A no to one proposal, or to the open question."""

    kind: Literal["decline"] = "decline"
    proposal: str | None = None


Command = Annotated[
    StartFlow
    | SetSlots
    | Cancel
    | CannotAnswer
    | Repeat
    | Clarify
    | Suggest
    | MentionOrder
    | GiveProof
    | Confirm
    | Decline,
    Field(discriminator="kind"),
]


def words_of(command: Command) -> str:
    """The customer's own words that it carries, if any."""
    if isinstance(command, Clarify):
        return command.options[0].text
    return command.text if isinstance(command, StartFlow | SetSlots) else ""
