"""Orders and refunds as parts of a reply."""

from collections.abc import Sequence
from dataclasses import dataclass

from huoji.agents.responses.parts import Locale
from huoji.agents.responses.wording import describe
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds.model import Refund, RefundKind


@dataclass(frozen=True)
class OrderCard:
    order: OrderView

    def words(self, locale: Locale) -> str:
        return describe.order_card(locale.shop, locale.language, self.order)


@dataclass(frozen=True)
class OrderList:
    orders: Sequence[OrderView]

    def words(self, locale: Locale) -> str:
        return "\n".join(describe.order_line(locale.language, order) for order in self.orders)


@dataclass(frozen=True)
class Goods:
    order: OrderView

    def words(self, locale: Locale) -> str:
        return describe.items(locale.language, self.order)


@dataclass(frozen=True)
class OrderLabel:
    """Short enough for a button."""

    order: OrderView

    def words(self, locale: Locale) -> str:
        return f"{self.order.order_id} {Goods(self.order).words(locale)[:24]}"


@dataclass(frozen=True)
class RefundState:
    refund: Refund

    def words(self, locale: Locale) -> str:
        return describe.refund_state(locale.shop, locale.language, self.refund)


@dataclass(frozen=True)
class WorkingDays:
    kind: RefundKind

    def words(self, locale: Locale) -> str:
        return describe.working_days(locale.shop, self.kind)
