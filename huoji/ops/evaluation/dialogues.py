"""What a dialogue file may say. docs/commands.md describes the format."""

from decimal import Decimal
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, field_validator, model_validator

from huoji.ops.evaluation.intents import TypedIntent
from huoji.shop.options import Priority, RefundOptions
from huoji.shop.orders.model import OrderStatus
from huoji.shop.refunds.model import RefundKind, RefundStatus
from huoji.shop.tickets.model import TicketKind, TicketStatus

MAX_TIMES = 500

Item = TypeVar("Item")
Text = Annotated[str, Field(pattern=r"\S")]
OneOrMore = Annotated[
    tuple[Item, ...], BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given])
]
OrderRows = OneOrMore[dict[str, str]]
"""With the columns of the plain order file."""
RefundAction = Literal["approve", "decline", "stopped", "returned", "paid"]
TicketAction = Literal["reply", "close", "hand_back"]


class Part(BaseModel, frozen=True, extra="forbid"):
    pass


class ExpectedRefund(Part, frozen=True):
    order_id: Text
    status: RefundStatus | None = None
    kind: RefundKind | None = None
    amount: Decimal | None = None
    return_tracking: Text | None = None


class ExpectedTicket(Part, frozen=True):
    kind: TicketKind
    order_id: str | None = None
    status: TicketStatus | None = None
    category: Text | None = None
    priority: Priority | None = None
    details: OneOrMore[Text] = ()
    """Pieces of what the ticket tells staff."""


class State(Part, frozen=True):
    """The database at one moment. A list names everything that may be there."""

    orders: dict[Text, OrderStatus] = Field(default_factory=dict)
    refunds: OneOrMore[ExpectedRefund] | None = None
    tickets: OneOrMore[ExpectedTicket] | None = None


class End(State, frozen=True):
    refunds: OneOrMore[ExpectedRefund] | None = ()


class Turn(State, frozen=True):
    """One thing that happens, what the customer is told of it, and the database afterwards."""

    say: Text | None = None
    press: Text | None = None
    staff: Literal[RefundAction, TicketAction] | None = None
    imported: OrderRows | None = Field(None, alias="import")

    customer: Text | None = None
    stranger: Text | None = None
    times: int = Field(1, ge=1, le=MAX_TIMES)
    amount: Decimal | None = Field(None, gt=0)
    text: Text | None = None

    intent: TypedIntent | None = None
    tools: OneOrMore[Text] | None = None
    sources: OneOrMore[Text] | None = None
    buttons: OneOrMore[Text] | None = None
    says: OneOrMore[Text] = ()
    lacks: OneOrMore[Text] = ()
    never_says: OneOrMore[Text] = ()
    silent: bool = False

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if sum(each is not None for each in (self.say, self.press, self.staff, self.imported)) != 1:
            raise ValueError("a turn needs exactly one of say, press, staff and import")
        if self.customer and self.stranger:
            raise ValueError("a turn is a customer's or a stranger's, not both")
        if (self.text is not None) != (self.staff == "reply"):
            raise ValueError("`text` and `staff: reply` go together")
        if self.amount is not None and self.staff != "approve":
            raise ValueError("`amount` goes with `staff: approve`")
        return self

    @property
    def action(self) -> str:
        if self.staff:
            return f"[staff: {self.staff}] {self.text or self.amount or ''}".strip()
        return self.say or (f"[press] {self.press}" if self.press else "[import]")


class Dialogue(Part, frozen=True):
    name: Text
    customer: Text | None = None
    """Already verified. Without one, a stranger is writing."""
    orders: OrderRows | None = None
    """In place of the shop's own."""
    refund_rules: dict[str, Any] = Field(default_factory=dict)
    """Laid over [refunds] in huoji.toml."""
    never_says: OneOrMore[Text] = ()
    turns: tuple[Turn, ...] = Field(min_length=1)
    end: End = End()

    @field_validator("refund_rules")
    @classmethod
    def _are_rules(cls, rules: dict[str, Any]) -> dict[str, Any]:
        RefundOptions.model_validate(rules)
        return rules
