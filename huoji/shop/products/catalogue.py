"""The published products at one moment, held in memory."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime

from huoji.shop.products.model import Product, Variant
from huoji.shop.products.sizes.chart import SizeChart, charts_for
from huoji.shop.products.sizes.tables import charts_of_product
from huoji.text.normalizing import normalize


class Catalogue:
    """Never changes. A change makes a new one, so what is derived from it can be cached by identity."""

    def __init__(
        self,
        products: Iterable[Product],
        now: datetime,
        *,
        charts: Iterable[SizeChart] = (),
        version: int = 0,
    ) -> None:
        published = [product for product in products if any(each.published for each in product.variants)]
        self.version = version
        self.products = tuple(_as_sold(product, now) for product in published)
        self.charts = tuple(charts)
        """Those from files. A product may also have its own."""
        self.prices_change_at = min(_sale_moments(published, now), default=None)
        self._made_at = now
        self._products = {product.id: product for product in self.products}
        self._variants = {variant.id: (product, variant) for product, variant in self.variants()}
        self._skus: dict[str, list[tuple[Product, Variant]]] = {}
        for pair in self._variants.values():
            if pair[1].sku:
                self._skus.setdefault(normalize(pair[1].sku), []).append(pair)

    def __len__(self) -> int:
        return len(self.products)

    def is_priced_for(self, now: datetime) -> bool:
        """False once a sale has begun or ended, or the clock has been set back."""
        return self._made_at <= now and (self.prices_change_at is None or now < self.prices_change_at)

    def variants(self) -> Iterator[tuple[Product, Variant]]:
        return ((product, variant) for product in self.products for variant in product.variants)

    def product(self, product_id: str) -> Product | None:
        return self._products.get(product_id)

    def variant(self, variant_id: str) -> tuple[Product, Variant] | None:
        return self._variants.get(variant_id)

    def with_sku(self, sku: str) -> list[tuple[Product, Variant]]:
        """Several if the shop gives one number to all of a product's variants."""
        return list(self._skus.get(normalize(sku), ()))

    def size_charts(self, product: Product | None = None) -> list[SizeChart]:
        """Those that could be meant: the product's own, or the shop's that suit it best."""
        if product is None:
            return list(self.charts)
        return charts_of_product(product) or charts_for(product, self.charts, self.products)

    def size_chart(self, product: Product | None = None) -> SizeChart | None:
        """None if there is none, or if there are several that differ."""
        charts = self.size_charts(product)
        return charts[0] if charts and all(chart.sizes == charts[0].sizes for chart in charts) else None

    def containing(self, text: str) -> list[tuple[Product, Variant]]:
        """For staff: the variants whose name, category, SKU or options hold every word. Reads them all."""
        words = normalize(text).split()
        found = []
        for product in self.products:
            named = normalize(f"{product.name} {product.category} {product.handle}") if words else ""
            rest = [word for word in words if word not in named]
            for variant in product.variants:
                own = normalize(f"{variant.sku} {variant.label}") if rest else ""
                if all(word in own for word in rest):
                    found.append((product, variant))
        return found


def _as_sold(product: Product, now: datetime) -> Product:
    if all(variant.published and not variant.sale for variant in product.variants):
        return product
    return replace(product, variants=tuple(_priced(each, now) for each in product.variants if each.published))


def _priced(variant: Variant, now: datetime) -> Variant:
    if variant.sale and variant.sale.is_on(now):
        return replace(variant, price=variant.sale.price, list_price=variant.list_price or variant.price)
    return replace(variant, sale=None) if variant.sale else variant


def _sale_moments(products: Iterable[Product], now: datetime) -> Iterator[datetime]:
    sales = (variant.sale for product in products for variant in product.variants if variant.sale)
    return (moment for sale in sales for moment in (sale.starts, sale.ends) if moment and moment > now)
