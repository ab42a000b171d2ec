"""What each kind of answer is given, and what it gives back."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.results import Result
from huoji.agents.dialogue.state import Shopping
from huoji.agents.responses.parts import Part
from huoji.agents.responses.products import Joined
from huoji.agents.understanding.products.enquiry import Enquiry
from huoji.agents.understanding.products.index import ProductIndex
from huoji.shop.products.model import Product


@dataclass(frozen=True)
class Turn:
    context: Context
    enquiry: Enquiry
    index: ProductIndex
    focus: Shopping
    """As it was before this message."""

    @property
    def words(self) -> str:
        return self.context.frame.story


@dataclass(frozen=True)
class Answer:
    result: Result
    remember: dict[str, Any] = field(default_factory=dict)
    """Fields of `Shopping`."""


Answerer = Callable[[Turn], Awaitable[Answer]]


def paragraph(*sentences: Part | None) -> list[Part]:
    return [Joined(sentences)]


def showing(products: Sequence[Product]) -> dict[str, Any]:
    """Those that were listed are what "it" and 第二个 mean next."""
    ids = tuple(product.id for product in products)
    return {"products": ids, "shown": ids, "options": {}}
