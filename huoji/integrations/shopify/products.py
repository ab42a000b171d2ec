"""A Shopify store's products, with their prices and stock."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

from huoji import clock
from huoji.integrations.product_files.reading import with_link
from huoji.integrations.product_files.values import link, plain_text
from huoji.integrations.shopify import queries
from huoji.integrations.shopify.client import ShopifyClient
from huoji.integrations.shopify.wire import Amount, Page, Wire, minor_units
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.products.model import Availability, Product, Variant
from huoji.shop.products.options import ProductOptions
from huoji.shop.products.source import Listing

SOURCE = "Shopify"
MAX_PAGES = 2000


class _Option(Wire):
    name: str
    value: str


class _InventoryItem(Wire):
    tracked: bool


class _Variant(Wire):
    sku: str | None
    price: Amount
    compare_at_price: Amount | None
    available_for_sale: bool
    inventory_quantity: int | None
    inventory_item: _InventoryItem
    selected_options: list[_Option]

    def to_variant(self, currency: str, now: datetime) -> Variant:
        count = max(self.inventory_quantity or 0, 0) if self.inventory_item.tracked else None
        availability: Availability = "preorder" if count == 0 else "in_stock"
        former = self.compare_at_price
        return Variant(
            sku=self.sku or "",
            options={
                each.name: each.value for each in self.selected_options if each.value != "Default Title"
            },
            price=minor_units(self.price, currency),
            list_price=minor_units(former, currency) if former and former > self.price else None,
            stock=(count or None) if self.available_for_sale else 0,
            availability=availability if self.available_for_sale else "sold_out",
            price_at=now,
            stock_at=now,
        )


class _Image(Wire):
    url: str


class _Preview(Wire):
    image: _Image | None


class _Media(Wire):
    preview: _Preview | None


class _Variants(Wire):
    variants: Page[_Variant]


class _Product(_Variants):
    id: str
    handle: str
    title: str
    status: str
    description_html: str
    product_type: str
    tags: tuple[str, ...]
    published_at: str | None
    online_store_url: str | None
    featured_media: _Media | None

    def to_product(self, currency: str, now: datetime) -> Product:
        preview = self.featured_media.preview if self.featured_media else None
        return Product(
            name=self.title,
            handle=self.handle,
            currency=currency,
            description=plain_text(self.description_html),
            category=self.product_type,
            tags=self.tags,
            url=link(self.online_store_url or ""),
            picture=link(preview.image.url) if preview and preview.image else "",
            variants=tuple(each.to_variant(currency, now) for each in self.variants.nodes),
        )


class _Shop(Wire):
    currency_code: str


class _Products(Wire):
    shop: _Shop
    products: Page[_Product]


class _MoreVariants(Wire):
    product: _Variants | None


class ShopifyProducts:
    def __init__(self, client: ShopifyClient) -> None:
        self._client = client

    async def fetch_products(self, options: ProductOptions) -> Listing:
        now, after = clock.now(), None
        nodes: list[_Product] = []
        for _ in range(MAX_PAGES):
            answer = await self._client.query(_Products, queries.PRODUCTS, background=True, after=after)
            nodes += [await self._whole(node) for node in answer.products.nodes if node.status == "ACTIVE"]
            if not (after := answer.products.next):
                return await asyncio.to_thread(_listing, nodes, answer.shop.currency_code, now, options)
        raise SourceUnavailable(f"Shopify's products go on for over {MAX_PAGES} pages")

    async def _whole(self, node: _Product) -> _Product:
        after = node.variants.next
        for _ in range(MAX_PAGES):
            if not after:
                return node
            more = await self._client.query(
                _MoreVariants, queries.MORE_VARIANTS, background=True, id=node.id, after=after
            )
            node.variants.nodes += more.product.variants.nodes if more.product else []
            after = more.product.variants.next if more.product else None
        raise SourceUnavailable(f"The variants of Shopify's product {node.handle} do not end")


def _listing(nodes: Sequence[_Product], currency: str, now: datetime, options: ProductOptions) -> Listing:
    """What the online store shows. A shop that sells only through other channels gets all that is active."""
    shown = [node for node in nodes if node.published_at or node.online_store_url] or nodes
    products = (node.to_product(currency, now) for node in shown if node.variants.nodes)
    return Listing(SOURCE, now, tuple(with_link(product, options) for product in products))
