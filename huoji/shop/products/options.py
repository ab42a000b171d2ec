"""The `[products]` section of huoji.toml."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from huoji.messages import Language
from huoji.shop.options import Duration, Keyword, Section

Column = Literal[
    "name", "sku", "price", "sale_price", "list_price", "stock", "status",
    "category", "tags", "description", "url", "picture", "currency",
]  # fmt: skip


class ProductOptions(Section, frozen=True):
    """[products]"""

    folder: str = "products"
    """The watched folder, inside the shop's folder."""
    columns: dict[Column, Keyword] = Field(default_factory=dict)
    """The header that holds each field, where it is not a usual one."""
    private_columns: tuple[Keyword, ...] = ()
    """Headers that are never imported, beside the usual ones for costs and suppliers."""
    public_columns: tuple[Keyword, ...] = ()
    """Headers that only look private."""
    link: Annotated[str, Field(pattern=r"^https?://\S*\{(handle|sku)\}")] | None = None
    """For products without a link of their own, such as https://example.com/products/{handle}."""
    few_left: NonNegativeInt = 3
    """At this count or under it, customers hear that few are left."""
    show_counts: bool = False
    show_skus: bool = False
    max_stock_age_hours: Duration = 24
    """Past this age, customers are told when the stock was known."""
    sync_minutes: Duration = 10
    """How often a live system's products are copied."""
    haggling: Keyword | dict[Language, Keyword] | None = None
    """The answer to a request for a lower price: one line, or one for each language."""

    def haggling_line(self, language: Language) -> str | None:
        return self.haggling.get(language) if isinstance(self.haggling, dict) else self.haggling
