"""Orders, refunds and exchanges as parts of a reply."""

from collections.abc import Sequence
from dataclasses import dataclass

from huoji.agents.responses import after_sales
from huoji.agents.responses.parts import Locale
from huoji.agents.responses.wording import describe
from huoji.shop.money import format_money
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds.model import Refund, Refused, Terms
from huoji.shop.tickets.exchange_model import ExchangeOffer
from huoji.shop.tickets.model import Ticket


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
class RefundProposal:
    terms: Terms
    order: OrderView

    def words(self, locale: Locale) -> str:
        terms, language = self.terms, locale.language
        kind = "cancel_items" if terms.kind == "cancel" and terms.staying else terms.kind
        consequence = locale.text(
            f"refund.consequence.{kind if terms.automatic else 'review'}",
            days=describe.working_days(locale.shop, terms.kind),
        )
        offered = locale.text(
            "refund.offer" if terms.amount else "refund.offer_without_sum",
            order=terms.order_id,
            items=after_sales.item_list(language, terms.items) or Goods(self.order),
            amount=format_money(terms.amount or 0, terms.currency),
            consequence=consequence,
        )
        question = locale.text("refund.to_confirm", minutes=locale.shop.refunds.options.proposal_minutes)
        return "\n".join(filter(None, (offered, after_sales.refund_terms(language, terms), question)))


@dataclass(frozen=True)
class Refusal:
    order_id: str
    refused: Refused

    def words(self, locale: Locale) -> str:
        return after_sales.refusal(locale.language, self.order_id, self.refused)


@dataclass(frozen=True)
class ExchangeProposal:
    offer: ExchangeOffer

    def words(self, locale: Locale) -> str:
        terms = after_sales.exchange_terms(locale.language, self.offer)
        key = "exchange.offer" if self.offer.has_shipped else "exchange.offer_before_shipping"
        return locale.text(key, order=self.offer.order_id, terms=terms)


@dataclass(frozen=True)
class ExchangeState:
    ticket: Ticket

    def words(self, locale: Locale) -> str:
        return after_sales.exchange_state(locale.language, self.ticket)
