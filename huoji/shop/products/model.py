"""Products and their variants. Amounts are minor units of the product's currency."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Availability = Literal["in_stock", "few_left", "preorder", "sold_out", "unknown"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Sale:
    """A lower price between two moments."""

    price: int
    starts: datetime | None = None
    ends: datetime | None = None

    def is_on(self, now: datetime) -> bool:
        return (self.starts is None or self.starts <= now) and (self.ends is None or now < self.ends)


@dataclass(frozen=True, slots=True, kw_only=True)
class Variant:
    """One thing that can be bought. A product without options has a single variant."""

    id: str = ""
    """Given when it is first stored, and kept through later imports."""
    sku: str = ""
    """May be empty, or shared by the variants of a product."""
    options: Mapping[str, str] = field(default_factory=dict)
    """In the shop's own words, such as {"颜色": "黑色", "尺码": "M"}."""
    price: int | None = None
    """What a buyer pays. None if the shop gave no price."""
    price_to: int | None = None
    """The top of a range that begins at `price`. Equal to `price` for "from $20"."""
    list_price: int | None = None
    """The struck-out price, always above `price`."""
    sale: Sale | None = None
    """Already applied to `price` in a `Catalogue`, while it is on."""
    stock: int | None = None
    """The count, if the shop gave one. For what to tell a customer, see `stock.stock_of`."""
    availability: Availability = "unknown"
    attributes: Mapping[str, str] = field(default_factory=dict)
    """Only those that differ from the product's other variants."""
    url: str = ""
    picture: str = ""
    published: bool = True
    source: str = ""
    """The file or system that lists it, whose next version may withdraw it."""
    listed_at: datetime | None = None
    price_at: datetime | None = None
    stock_at: datetime | None = None
    """When the stock was known. None if nothing was ever said of it."""

    @property
    def label(self) -> str:
        return " / ".join(self.options.values())

    @property
    def has_exact_price(self) -> bool:
        return self.price is not None and self.price_to is None

    @property
    def in_stock(self) -> bool:
        return self.availability in ("in_stock", "few_left")


@dataclass(frozen=True, slots=True, kw_only=True)
class Product:
    id: str = ""
    """Given when it is first stored, and kept through later imports."""
    name: str
    handle: str = ""
    """What its source knows it by, such as Shopify's handle or a style number."""
    currency: str
    description: str = ""
    category: str = ""
    tags: tuple[str, ...] = ()
    attributes: Mapping[str, str] = field(default_factory=dict)
    url: str = ""
    picture: str = ""
    variants: tuple[Variant, ...] = ()
    listed_at: datetime | None = None

    @property
    def options(self) -> dict[str, list[str]]:
        """Each option's values, in the shop's order."""
        values: dict[str, dict[str, None]] = {}
        for variant in self.variants:
            for name, value in variant.options.items():
                values.setdefault(name, {})[value] = None
        return {name: list(each) for name, each in values.items()}

    @property
    def price_range(self) -> tuple[int, int] | None:
        prices = [
            price for each in self.variants for price in (each.price, each.price_to) if price is not None
        ]
        return (min(prices), max(prices)) if prices else None

    def title(self, variant: Variant | None = None) -> str:
        """The name, with the variant's options if it has any."""
        return f"{self.name} ({variant.label})" if variant and variant.options else self.name


def availability_of(count: int) -> Availability:
    return "in_stock" if count > 0 else "sold_out"
