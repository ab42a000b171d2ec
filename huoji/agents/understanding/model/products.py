"""The catalogue's products that a text names, as facts for the prompt and for the check."""

from collections.abc import Sequence
from itertools import chain, groupby

from huoji.agents.dialogue.context import Context
from huoji.agents.models.tokens import clip
from huoji.agents.responses.grounding import ProductFact
from huoji.agents.understanding.products.focus import focus_of
from huoji.agents.understanding.products.index import ProductIndex
from huoji.agents.understanding.products.mentions import mentions_in
from huoji.agents.understanding.products.text import scan
from huoji.shop.money import to_major_units
from huoji.shop.products.model import Product, Variant
from huoji.shop.products.service import Products

MOST_PRODUCTS, MOST_VARIANTS, DETAIL_TOKENS = 5, 40, 200
_IN_STOCK = {"in_stock": True, "few_left": True, "sold_out": False}


class ProductFacts:
    def __init__(self, products: Products) -> None:
        self._products = products

    async def named_in(self, context: Context, *texts: str) -> list[ProductFact]:
        """Those of the first text, then those in focus, then those of the other texts."""
        index = await context.lookups.products()
        focus = focus_of(context.facts, index, context.messages[-1].message.page)
        first, *others = [_named(text, index) for text in texts]
        ranked = (*first, *index.products(index.found(focus.products)), *chain(*others))
        products = [*{product.id: product for product in ranked}.values()][:MOST_PRODUCTS]
        return [
            self._fact(product, each) for product in products for each in product.variants[:MOST_VARIANTS]
        ]

    def _fact(self, product: Product, variant: Variant) -> ProductFact:
        stock = self._products.stock(variant)  # which hides the count unless the shop shows counts
        exact = variant.price if variant.has_exact_price else None
        attributes = [f"{name}: {value}" for name, value in product.attributes.items()]
        described = clip("; ".join(filter(None, (*attributes, product.description))), DETAIL_TOKENS)
        return ProductFact(
            product.name,
            tuple(variant.options.values()),
            None if exact is None else to_major_units(exact, product.currency),
            product.currency,
            stock.count,
            f"{described}\n{product.url}".strip(),
            _IN_STOCK.get(stock.level),
        )


def show_products(facts: Sequence[ProductFact]) -> list[str]:
    """One text for each product."""

    def variant(fact: ProductFact) -> str:
        price = "price not given" if fact.price is None else f"{fact.price} {fact.currency}"
        stock = {True: "in stock", False: "sold out", None: "stock unknown"}[fact.in_stock]
        count = f" ({fact.stock})" if fact.stock else ""
        return f"  {' / '.join(fact.options)}{': ' if fact.options else ''}{price}, {stock}{count}"

    return [
        "\n".join([f"- {name}. {' '.join(details.split())}", *map(variant, variants)])
        for (name, details), variants in groupby(facts, lambda fact: (fact.name, fact.details))
    ]


def _named(text: str, index: ProductIndex) -> list[Product]:
    """The most plainly named first."""
    lines = text.splitlines() if index.everything else ()
    mentions = (mention for line in lines for mention in mentions_in(scan(line), index))
    ranked = sorted(mentions, key=lambda each: (not each.is_sure, len(each.found)))
    return [product for mention in ranked for product in index.products(mention.found)]
