"""The sections of huoji.toml that hold the shop's rules. Amounts are in major units of its currency."""

import re
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)

Priority = Literal["low", "normal", "high", "urgent"]
PRIORITIES: tuple[Priority, ...] = ("low", "normal", "high", "urgent")
Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[Weekday, ...] = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def _pattern(pattern: str) -> str:
    try:
        matches_nothing = re.compile(f"(?:{pattern})", re.ASCII).fullmatch("")
    except re.error as error:
        raise ValueError(f"not a regular expression: {error.msg}") from error
    if matches_nothing:
        raise ValueError("the pattern must not match an empty text")
    return pattern


def _address(url: str) -> str:
    if not re.match(r"https?://[^/\s]", url):
        raise ValueError("an address begins with https:// or http://")
    return url


def _tracking_link(url: str) -> str:
    if "{number}" not in url:
        raise ValueError("the link needs {number} where the tracking number goes")
    return _address(url)


def _shift(shift: str) -> str:
    if not re.fullmatch(r"([01]?\d|2[0-3]):[0-5]\d-(([01]?\d|2[0-3]):[0-5]\d|24:00)", shift):
        raise ValueError("write hours as 09:00-18:00")
    return shift


def _rising(days: tuple[int, int]) -> tuple[int, int]:
    if days[0] > days[1]:
        raise ValueError("give the fewest days first, as in [3, 5]")
    return days


Amount = Annotated[Decimal, Field(ge=0, le=10**12)]
Duration = Annotated[float, Field(gt=0, le=10**6)]
DaySpan = Annotated[tuple[NonNegativeInt, NonNegativeInt], AfterValidator(_rising)]
Keyword = Annotated[str, Field(pattern=r"\S")]


class Section(BaseModel, frozen=True, extra="forbid"):
    pass


class OrderOptions(Section, frozen=True):
    """[orders]"""

    pattern: Annotated[str, AfterValidator(_pattern)] | None = None
    """A regular expression for one order number. Without it, the usual formats are recognised."""
    tracking_links: dict[Keyword, Annotated[str, AfterValidator(_tracking_link)]] = {}
    """Courier name to link, beside the built-in ones."""
    api_url: Annotated[str, AfterValidator(_address)] | None = None
    """The shop's own order system. Without it, orders are imported from files."""
    api_timeout_seconds: Duration = 3


class WorkingDays(Section, frozen=True):
    """How long the money takes, as the customer is told."""

    cancel: DaySpan = (1, 2)
    stop_parcel: DaySpan = (3, 5)
    return_goods: DaySpan = (3, 5)
    money_only: DaySpan = (1, 2)


class RefundOptions(Section, frozen=True):
    """[refunds]"""

    pending: Literal["automatic", "review", "refuse"] = "automatic"
    shipped: Literal["automatic", "review", "refuse"] = "automatic"
    delivered: Literal["review", "refuse"] = "review"
    automatic_limit: Amount = Decimal(500)
    daily_total: Amount = Decimal(5000)
    """Of automatic refunds, in one day of the shop's time zone."""
    per_customer: NonNegativeInt = 3
    """After this many refunds in `per_customer_days`, staff review the next."""
    per_customer_days: PositiveInt = Field(30, le=36500)
    return_window_days: NonNegativeInt = 7
    """Counted from the day after delivery."""
    non_returnable: tuple[Keyword, ...] = ()
    """Final sale: words in the names of goods, or whole SKUs, that a change of mind cannot return."""
    exchange_window_days: NonNegativeInt | None = None
    """Counted like `return_window_days`. Without it, staff judge."""
    delivered_after_days: NonNegativeInt = Field(10, le=36500)
    """An order that was shipped longer ago is taken to have arrived. Zero never assumes so."""
    deduct_outbound_postage: bool = False
    """Whether a change of mind after shipping leaves the postage with the shop."""
    deduct_return_postage: Amount = Decimal(0)
    """Taken off a return for a change of mind, by a shop that pays for the parcel back."""
    automatic_on_proof: bool = False
    """Whether phone digits or an e-mail address alone are enough for an automatic refund."""
    max_data_age_hours: Duration = 24
    proposal_minutes: Duration = 10
    return_address: str = ""
    require_return: bool = True
    """False for a shop that never wants delivered goods back, such as one that sells downloads."""
    working_days: WorkingDays = WorkingDays()


class IdentityOptions(Section, frozen=True):
    """[identity]"""

    proof_hours: Duration = 24
    """How long a proof keeps its order open."""
    wrong_proofs_per_sender: PositiveInt = 5
    wrong_proofs_per_order: PositiveInt = 10
    lockout_hours: Duration = 24
    """How long a wrong proof counts."""
    link_minutes: Duration = 60


class StaffOptions(Section, frozen=True):
    """[staff]"""

    hours: tuple[Annotated[str, AfterValidator(_shift)], ...] = Field(("00:00-24:00",), min_length=1)
    """Such as ["09:00-12:00", "13:00-18:00"]. A shift may run past midnight."""
    workdays: tuple[Weekday, ...] = Field(WEEKDAYS, min_length=1)
    holidays: tuple[date, ...] = ()
    make_up_workdays: tuple[date, ...] = ()
    telegram_ids: tuple[int, ...] = ()
    telegram_admin_ids: tuple[int, ...] = ()
    telegram_group: int | None = None
    escalate_minutes: Duration = 10
    """Of staff hours, before a customer who waits for a person is escalated."""
    escalate_request_minutes: Duration = 240
    """The same for the other tickets, where nobody waits in the chat."""
    idle_minutes: Duration = 30

    @model_validator(mode="after")
    def _days_agree(self) -> Self:
        if both := set(self.holidays) & set(self.make_up_workdays):
            raise ValueError(f"{min(both)} is both a holiday and a make-up workday")
        return self


class ComplaintCategory(Section, frozen=True):
    name: Keyword
    keywords: tuple[Keyword, ...] = ()
    priority: Priority = "normal"
    refund: bool = False
    """Whether such a complaint files a refund request for approval."""


_CATEGORIES = (
    ComplaintCategory(
        name="legal",
        keywords=("12315", "消协", "起诉", "律师", "曝光", "假货", "lawyer", "chargeback", "counterfeit"),
        priority="urgent",
    ),
    ComplaintCategory(
        name="quality",
        keywords=("质量", "坏了", "破损", "瑕疵", "故障", "quality", "broken", "damaged", "defect", "faulty"),
        priority="high",
    ),
    ComplaintCategory(
        name="billing", keywords=("扣费", "扣款", "多收", "乱收费", "charged"), priority="high"
    ),
    ComplaintCategory(name="delivery", keywords=("快递", "物流", "发货", "delivery", "courier", "shipping")),
    ComplaintCategory(name="service", keywords=("态度", "客服", "没人理", "rude", "service", "ignored")),
)


class ComplaintOptions(Section, frozen=True):
    """[complaints]"""

    procedure: str | None = None
    """The internal document, under knowledge/, that says how complaints are handled."""
    categories: tuple[ComplaintCategory, ...] = _CATEGORIES

    def categorise(self, text: str) -> ComplaintCategory:
        """The first category with a keyword in the text."""
        words = text.casefold()
        matching = (each for each in self.categories if any(k.casefold() in words for k in each.keywords))
        return next(matching, ComplaintCategory(name="other"))
