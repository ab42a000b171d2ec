"""The products in a shop's own system: the optional call of the contract in docs/order-api.md."""

from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

from huoji import clock
from huoji.integrations.product_files.privacy import is_private
from huoji.integrations.product_files.values import link, plain_text
from huoji.shop.money import MAX_MINOR_UNITS
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.products.model import Availability, Product, Variant, availability_of
from huoji.shop.products.options import ProductOptions
from huoji.shop.products.source import Listing

SOURCE = "order API"
MAX_PAGES = 1000

# Strict, so that 399.0 yuan is refused and not read as 399 fen.
MinorUnits = Annotated[int, Field(strict=True, ge=0, le=MAX_MINOR_UNITS)]


class WireVariant(BaseModel, coerce_numbers_to_str=True):
    sku: str | None = None
    options: dict[str, str] = {}
    price: MinorUnits | None = None
    list_price: MinorUnits | None = None
    stock: int | None = None
    availability: Availability | None = None
    picture: str | None = None

    def to_variant(self, now: datetime) -> Variant:
        is_reduced = self.price is not None and (self.list_price or 0) > self.price
        return Variant(
            sku=self.sku or "",
            options=self.options,
            price=self.price,
            list_price=self.list_price if is_reduced else None,
            stock=None if self.stock is None else max(self.stock, 0),
            availability=self.availability
            or ("unknown" if self.stock is None else availability_of(self.stock)),
            picture=link(self.picture or ""),
            price_at=now,
            stock_at=now,
        )


class WireProduct(BaseModel, coerce_numbers_to_str=True):
    id: str = Field(min_length=1)
    name: str = Field(min_length=1, max_length=300)
    currency: str = Field(pattern="^[A-Z]{3}$")
    description: str | None = None
    category: str | None = None
    tags: tuple[str, ...] = ()
    attributes: dict[str, str] = {}
    url: str | None = None
    picture: str | None = None
    variants: tuple[WireVariant, ...] = Field(min_length=1)

    def to_product(self, now: datetime, options: ProductOptions) -> Product:
        return Product(
            name=self.name,
            handle=self.id,
            currency=self.currency,
            description=plain_text(self.description or ""),
            category=self.category or "",
            tags=self.tags,
            attributes={
                name: text for name, text in self.attributes.items() if not is_private(name, options)
            },
            url=link(self.url or ""),
            picture=link(self.picture or ""),
            variants=tuple(variant.to_variant(now) for variant in self.variants),
        )


class ProductPage(BaseModel, coerce_numbers_to_str=True):
    products: list[WireProduct]
    next_cursor: str | None = None


class HttpProducts:
    def __init__(self, get_page: Callable[[Mapping[str, str]], Awaitable[ProductPage | None]]) -> None:
        """`get_page` takes the query, and gives None if the system has no such call."""
        self._get_page = get_page

    async def fetch_products(self, options: ProductOptions) -> Listing | None:
        now, query = clock.now(), dict[str, str]()
        products: dict[str, Product] = {}
        for _ in range(MAX_PAGES):
            if (page := await self._get_page(query)) is None:
                return None
            products |= {each.id: each.to_product(now, options) for each in page.products}
            if not page.next_cursor:
                return Listing(SOURCE, now, tuple(products.values()))
            query = {"cursor": page.next_cursor}
        raise SourceUnavailable(f"The order system's products go on for over {MAX_PAGES} pages")
