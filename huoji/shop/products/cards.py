"""A product as a customer is shown it."""

from collections.abc import Sequence
from pathlib import Path

from huoji.messages import Language, ProductCard, Reply
from huoji.shop.money import format_money
from huoji.shop.products.model import Product, Variant
from huoji.text.translations import Translations

WORDING = Translations(Path(__file__).parent / "wording")
MAX_NAMED = 6


def card_of(product: Product, variant: Variant | None = None) -> ProductCard | None:
    """None if there is neither a picture nor a link to show."""
    url = (variant and variant.url) or product.url
    picture = (variant and variant.picture) or product.picture
    if not (url or picture):
        return None
    prices = [variant.price, variant.price_to] if variant else product.price_range or ()
    ends = dict.fromkeys(format_money(price, product.currency) for price in prices if price is not None)
    is_open = len(ends) == 1 and any(each.price_to for each in ([variant] if variant else product.variants))
    return ProductCard(
        title=product.title(variant), price="–".join(ends) + "+" * is_open, url=url, picture=picture
    )


def restock_notice(language: Language, product: Product, variants: Sequence[Variant]) -> Reply:
    labels = [variant.label for variant in variants[:MAX_NAMED] if variant.options]
    named = WORDING.text(language, "restock.separator").join(labels)
    text = WORDING.text(
        language, "restock.variants" if labels else "restock.product", name=product.name, variants=named
    )
    return Reply(
        text=text, language=language, card=card_of(product, variants[0] if len(variants) == 1 else None)
    )
