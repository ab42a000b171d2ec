"""The promotions that are on today, and totals with them applied."""

from collections.abc import Sequence
from datetime import tzinfo

from huoji import clock
from huoji.live import Live
from huoji.shop.products.model import Product
from huoji.shop.products.promotions import Promotion
from huoji.shop.products.totals import Line, Total, total_of


class Offers:
    def __init__(self, promotions: Live[tuple[Promotion, ...]], currency: str, timezone: tzinfo) -> None:
        self._promotions = promotions
        self.currency = currency
        self._timezone = timezone

    @property
    def are_kept(self) -> bool:
        """Whether the shop keeps its promotions in the settings, so that none there means none at all."""
        return bool(self._promotions.current)

    def current(self, product: Product | None = None) -> list[Promotion]:
        """Those that may be quoted, for one product or for any."""
        return [
            each for each in self._on_today() if not each.secret and (not product or each.covers(product))
        ]

    def with_code(self, code: str) -> Promotion | None:
        """Secret or not. A code that has ended, or has not begun, finds nothing."""
        return next((each for each in self._on_today() if each.has_code(code)), None)

    def total(self, lines: Sequence[Line], codes: Sequence[str] = ()) -> Total | None:
        """None if a line has no exact price."""
        return total_of(lines, self._on_today(), self.currency, codes)

    def _on_today(self) -> list[Promotion]:
        today = clock.now().astimezone(self._timezone).date()
        return [each for each in self._promotions.current if each.is_on(today)]
