"""Stock as customers hear it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from huoji import clock
from huoji.shop.products.model import Availability, Product, Variant
from huoji.shop.products.options import ProductOptions

_BEST_FIRST: tuple[Availability, ...] = ("in_stock", "few_left", "preorder", "unknown", "sold_out")


@dataclass(frozen=True)
class Stock:
    level: Availability
    count: int | None = None
    """Only if the shop shows counts."""
    as_of: datetime | None = None
    """Only if the figure is old enough that the customer should hear when it was known."""


def stock_of(variants: Variant | Iterable[Variant], options: ProductOptions, now: datetime) -> Stock:
    """Of one variant, or of several together, such as all the black ones."""
    each = [variants] if isinstance(variants, Variant) else list(variants)
    levels = {variant.availability for variant in each} or {"unknown"}
    level = next(best for best in _BEST_FIRST if best in levels)
    if level == "unknown":
        return Stock(level)
    counts = [variant.stock for variant in each if variant.availability != "sold_out"]
    count = None if None in counts or level == "preorder" else sum(filter(None, counts))
    if count and count <= options.few_left:
        level = "few_left"
    oldest = min((variant.stock_at for variant in each if variant.stock_at), default=now)
    # A figure that is dated in the future may be of any age.
    is_old = not -clock.TOLERANCE <= now - oldest <= timedelta(hours=options.max_stock_age_hours)
    return Stock(level, count if options.show_counts else None, oldest if is_old else None)


def nearest_in_stock(product: Product, wanted: Variant) -> list[Variant]:
    """Those in stock, nearest first: by how many options differ, then by how far apart they are listed."""
    order = product.options

    def distance(variant: Variant) -> tuple[int, int]:
        steps = [
            abs(values.index(variant.options[name]) - values.index(wanted.options[name]))
            if name in variant.options and name in wanted.options
            else int((name in variant.options) != (name in wanted.options))
            for name, values in order.items()
        ]
        return sum(map(bool, steps)), sum(steps)

    return sorted((each for each in product.variants if each.in_stock and each.id != wanted.id), key=distance)
