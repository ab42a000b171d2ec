"""What several items come to, with the promotions that apply. Amounts are minor units."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from huoji.shop.money import to_major_units
from huoji.shop.products.model import Product, Variant
from huoji.shop.products.promotions import Promotion


@dataclass(frozen=True)
class Line:
    product: Product
    variant: Variant
    quantity: int = 1

    @property
    def amount(self) -> int:
        return (self.variant.price or 0) * self.quantity


@dataclass(frozen=True)
class Applied:
    promotion: Promotion
    saving: int = 0
    """0 for a gift or free postage."""


@dataclass(frozen=True)
class Shortfall:
    """How much more of a promotion's goods would earn it."""

    promotion: Promotion
    amount: int
    quantity: int


@dataclass(frozen=True)
class Total:
    """Without postage."""

    currency: str
    subtotal: int
    applied: tuple[Applied, ...] = ()
    within_reach: tuple[Shortfall, ...] = ()
    """Nearest first."""

    @property
    def amount(self) -> int:
        return self.subtotal - sum(each.saving for each in self.applied)

    @property
    def gifts(self) -> list[str]:
        return [each.promotion.gift for each in self.applied if each.promotion.gift]

    @property
    def free_postage(self) -> bool:
        return any(each.promotion.free_postage for each in self.applied)


def total_of(
    lines: Sequence[Line], promotions: Sequence[Promotion], currency: str, codes: Sequence[str] = ()
) -> Total | None:
    """None if a line has no exact price, or the currencies differ. `currency` is that of the promotions."""
    currencies = {line.product.currency for line in lines}
    if len(currencies) != 1 or not all(line.variant.has_exact_price and line.quantity > 0 for line in lines):
        return None
    subtotal = sum(line.amount for line in lines)
    if currencies != {currency}:
        return Total(currencies.pop(), subtotal)
    basket = _Basket(lines, currency)
    usable = [each for each in promotions if not each.code or any(map(each.has_code, codes))]
    usable = [each for each in usable if basket.goods_of(each)]
    reductions = [each for each in usable if each.off or each.percent_off]
    missed = [short for each in reductions if (short := basket.shortfall(each))]
    earned = [each for each in reductions if not basket.shortfall(each)]

    applied = []
    rivals = [each for each in earned if not each.stacks]
    while rivals:
        best = max(rivals, key=basket.saving)
        applied.append(basket.reduce(best))
        rivals = [each for each in rivals if basket.goods_of(each).isdisjoint(basket.goods_of(best))]
    applied += [basket.reduce(each) for each in earned if each.stacks]
    # A gift or free postage is earned by what is paid after the reductions.
    for extra in (each for each in usable if each not in reductions):
        if short := basket.shortfall(extra):
            missed.append(short)
        else:
            applied.append(Applied(extra))
    return Total(currency, subtotal, tuple(applied), tuple(sorted(missed, key=lambda each: each.amount)))


class _Basket:
    """What is left to pay for each line."""

    def __init__(self, lines: Sequence[Line], currency: str) -> None:
        self._lines = lines
        self._left = [line.amount for line in lines]
        self._minor_unit = to_major_units(1, currency)

    def goods_of(self, promotion: Promotion) -> set[int]:
        return {n for n, line in enumerate(self._lines) if promotion.covers(line.product, line.variant)}

    def shortfall(self, promotion: Promotion) -> Shortfall | None:
        goods = self.goods_of(promotion)
        amount = max(0, self._minor(promotion.spend) - sum(self._left[n] for n in goods))
        quantity = max(0, promotion.quantity - sum(self._lines[n].quantity for n in goods))
        return Shortfall(promotion, amount, quantity) if amount or quantity else None

    def saving(self, promotion: Promotion) -> int:
        goods = self.goods_of(promotion)
        left = sum(self._left[n] for n in goods)
        if promotion.percent_off:
            return _rounded(left * promotion.percent_off / 100)
        spent = sum(self._lines[n].amount for n in goods)
        times = spent // max(self._minor(promotion.spend), 1) if promotion.repeats else 1
        return min(left, times * self._minor(promotion.off or Decimal(0)))

    def reduce(self, promotion: Promotion) -> Applied:
        """Spreads the saving over its goods in proportion, to the last minor unit."""
        saving = rest = self.saving(promotion)
        goods = sorted(self.goods_of(promotion))
        left = sum(self._left[n] for n in goods)
        for n in goods:
            share = rest * self._left[n] // left if left else 0
            left -= self._left[n]
            self._left[n] -= share
            rest -= share
        return Applied(promotion, saving)

    def _minor(self, amount: Decimal) -> int:
        return _rounded(amount / self._minor_unit)


def _rounded(amount: Decimal) -> int:
    return int(amount.to_integral_value(ROUND_HALF_UP))
