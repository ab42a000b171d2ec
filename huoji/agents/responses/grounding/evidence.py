"""What a model's reply is checked against, and the result."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

from huoji.shop.orders.model import OrderStatus

Kind = Literal["human", "action", "identifier", "status", "date", "stock", "figure", "rule"]


@dataclass(frozen=True)
class Passage:
    name: str
    text: str
    title: str = ""


@dataclass(frozen=True)
class ProductFact:
    """One variant of a product."""

    name: str
    options: tuple[str, ...] = ()
    price: Decimal | None = None
    currency: str = ""
    stock: int | None = None
    """The count, if customers may be told it."""
    details: str = ""
    in_stock: bool | None = None


@dataclass(frozen=True)
class OrderFact:
    order_id: str
    status: OrderStatus
    text: str
    """Its goods, amounts, dates, parcels and requests, as the model was shown them."""


@dataclass(frozen=True)
class Evidence:
    today: date
    message: str = ""
    """The customer's words. They may be said back, and prove nothing."""
    earlier: str = ""
    """The customer's earlier words, likewise."""
    passages: Sequence[Passage] = ()
    products: Sequence[ProductFact] = ()
    orders: Sequence[OrderFact] = ()
    focus: Sequence[str] = ()
    """The orders that "your order" means, if they were just looked up or discussed."""
    tool_results: Sequence[str] = ()
    shop: str = ""
    """The shop's name, time, staff hours and contact details."""
    done: frozenset[str] = frozenset()
    """What really was done, by its name in glossary.toml, such as "staff" or "refund"."""


@dataclass(frozen=True)
class Fault:
    kind: Kind
    words: str
    """The part of the reply that cannot go out."""
    why: str

    @property
    def reason(self) -> str:
        """Worded so that the model can mend its reply."""
        return f'"{self.words}": {self.why}'


@dataclass(frozen=True)
class Verdict:
    fault: Fault | None = None
    sources: tuple[str, ...] = ()
    """The names of the passages that a good reply draws on."""
