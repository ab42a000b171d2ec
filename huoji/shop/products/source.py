"""What a file or a live system says about the shop's products."""

from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from huoji.shop.products.model import Product, Variant
from huoji.shop.products.options import ProductOptions
from huoji.shop.products.sizes.chart import SizeChart


@dataclass(frozen=True)
class Update:
    """A new price or stock for a variant that is known by its SKU, or by its product's name and options."""

    variant: Variant
    name: str = ""


@dataclass(frozen=True)
class Listing:
    """A variant's price counts if it has one, and its stock if `stock_at` is set."""

    source: str
    """A file's name, or a system's. What its last listing had and this one lacks is withdrawn."""
    known_at: datetime
    products: tuple[Product, ...] = ()
    updates: tuple[Update, ...] = ()
    unpriced: tuple[Product, ...] = ()
    """The updates read as products, for a shop that gives no prices at all."""
    charts: tuple[SizeChart, ...] = ()


class ProductSource(Protocol):
    """A live system, which is copied into the catalogue every few minutes."""

    async def fetch_products(self, options: ProductOptions) -> Listing | None:
        """Everything that it sells, or None if it offers no products. Raises `SourceUnavailable`."""
