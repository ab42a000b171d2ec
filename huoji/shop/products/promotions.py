"""`[[promotions]]` in huoji.toml: what is on offer, for which goods and on which days."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Self

from pydantic import Field, PositiveInt, model_validator

from huoji.shop.options import Amount, Keyword, Section
from huoji.shop.products.model import Product, Variant
from huoji.text.normalizing import normalize


class Promotion(Section, frozen=True):
    """Amounts are in major units of the shop's currency."""

    name: str = ""
    starts: date | None = None
    ends: date | None = None
    """The last day, in the shop's time zone."""
    products: tuple[Keyword, ...] = ()
    """Words in a product's name, or its category, tag or SKU. Empty for everything."""
    except_products: tuple[Keyword, ...] = ()
    spend: Amount = Decimal(0)
    """The least that its goods must come to."""
    quantity: PositiveInt = 1
    """The fewest of its goods."""
    code: Keyword | None = None
    """Applied only if the buyer names it."""
    secret: bool = False
    """A code that is never offered, and works for those who know it."""

    off: Annotated[Decimal, Field(gt=0, le=10**12)] | None = None
    repeats: bool = False
    """`off` for every `spend`, as in 每满300减30."""
    percent_off: Annotated[Decimal, Field(gt=0, le=100)] | None = None
    """15 is 八五折."""
    gift: Keyword | None = None
    free_postage: bool = False
    stacks: bool = False
    """Comes on top of other reductions. Of those that do not, goods get only the best."""

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if not (self.off or self.percent_off or self.gift or self.free_postage):
            raise ValueError("say what the buyer gets: off, percent_off, gift or free_postage")
        if self.off and self.percent_off:
            raise ValueError("give off or percent_off, not both")
        if self.starts and self.ends and self.ends < self.starts:
            raise ValueError("it ends before it starts")
        if self.repeats and not (self.off and self.spend):
            raise ValueError("repeats needs spend and off")
        if self.secret and not self.code:
            raise ValueError("only a code can be secret")
        return self

    def is_on(self, today: date) -> bool:
        return (self.starts or today) <= today <= (self.ends or today)

    def has_code(self, code: str) -> bool:
        return self.code is not None and normalize(self.code) == normalize(code)

    def covers(self, product: Product, variant: Variant | None = None) -> bool:
        """The variant, or else any of the product's."""

        def is_named(words: tuple[str, ...], each: Variant) -> bool:
            exact = {normalize(text) for text in (each.sku, product.handle, *product.tags)}
            loose = normalize(f"{product.name} | {product.category}")
            return any(word in exact or word in loose for word in map(normalize, words))

        return any(
            (not self.products or is_named(self.products, each)) and not is_named(self.except_products, each)
            for each in ([variant] if variant else product.variants)
        )
