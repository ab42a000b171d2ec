"""The catalogue's products that a text names, as facts for the prompt and for the check."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from huoji.agents.models.tokens import clip
from huoji.agents.responses.grounding import ProductFact
from huoji.agents.responses.grounding.clauses import plain
from huoji.agents.responses.grounding.terms import terms
from huoji.shop.money import to_major_units
from huoji.shop.products.catalogue import Catalogue
from huoji.shop.products.model import Product, Variant
from huoji.shop.products.service import Products

MOST_PRODUCTS, MOST_VARIANTS, DETAIL_TOKENS = 5, 40, 200
_IN_STOCK = {"in_stock": True, "few_left": True, "sold_out": False}


class ProductFacts:
    def __init__(self, products: Products) -> None:
        self._products = products
        self._catalogue: Catalogue | None = None
        self._by_term: dict[str, list[int]] = {}
        self._indexing = asyncio.Lock()

    async def named_in(self, *texts: str) -> list[ProductFact]:
        """An earlier text counts for more."""
        async with self._indexing:
            if (catalogue := self._products.catalogue) is not self._catalogue:
                self._by_term = await asyncio.to_thread(_index, catalogue) if catalogue.products else {}
                self._catalogue = catalogue
        scores: Counter[int] = Counter()
        for place, text in enumerate(texts if self._by_term else (), 1):
            for term in terms(plain(text)) & self._by_term.keys():
                having = self._by_term[term]
                scores.update(dict.fromkeys(having, 1000 // (place * len(having))))
        products = [
            catalogue.products[number] for number, score in scores.most_common(MOST_PRODUCTS) if score
        ]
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


def _index(catalogue: Catalogue) -> dict[str, list[int]]:
    by_term = defaultdict(list)
    for number, product in enumerate(catalogue.products):
        skus = " ".join(variant.sku for variant in product.variants)
        for term in terms(plain(f"{product.name} {product.category} {' '.join(product.tags)} {skus}")):
            by_term[term].append(number)
    return dict(by_term)
