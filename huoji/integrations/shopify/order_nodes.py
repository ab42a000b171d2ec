"""An order as Shopify gives it, and as Huoji reads it."""

from collections.abc import Sequence
from datetime import tzinfo

from pydantic import AwareDatetime, Field

from huoji.integrations.shopify.wire import Amount, Page, Wire, minor_units, plain_id
from huoji.shop.orders.lines import settle_lines
from huoji.shop.orders.model import Item, Order, OrderStatus, Payout, TrackedParcel
from huoji.shop.phones import country_code, likely_countries, real_phone

_FAILED_FULFILMENTS = ("CANCELLED", "ERROR", "FAILURE")
_FAILED_TRANSACTIONS = ("FAILURE", "ERROR")


class Money(Wire):
    amount: Amount
    currency_code: str = Field(pattern="^[A-Z]{3,4}$")


class MoneyBag(Wire):
    presentment_money: Money

    @property
    def minor(self) -> int:
        return minor_units(self.presentment_money.amount, self.presentment_money.currency_code)


class TaxLine(Wire):
    price_set: MoneyBag


class Taxed(Wire):
    tax_lines: list[TaxLine]

    def tax_on_top(self, taxes_included: bool) -> int:
        return 0 if taxes_included else sum(each.price_set.minor for each in self.tax_lines)


class Discount(Wire):
    allocated_amount_set: MoneyBag


class Line(Taxed):
    title: str
    variant_title: str | None
    sku: str | None
    quantity: int
    """With the units that were since refunded, or removed by an edit."""
    current_quantity: int
    original_total_set: MoneyBag
    discount_allocations: list[Discount]

    def to_item(self, quantity: int, taxes_included: bool) -> Item:
        discount = sum(each.allocated_amount_set.minor for each in self.discount_allocations)
        total = max(0, self.original_total_set.minor - discount) + self.tax_on_top(taxes_included)
        variant = "" if self.variant_title == "Default Title" else self.variant_title or ""
        paid = total * quantity // max(self.quantity, quantity)
        return Item(name=self.title, variant=variant, sku=self.sku or "", quantity=quantity, paid=paid)


class ShippingLine(Taxed):
    discounted_price_set: MoneyBag


class Tracking(Wire):
    company: str | None = None
    number: str | None = None
    url: str | None = None


class Fulfilment(Wire):
    status: str
    display_status: str | None
    created_at: AwareDatetime
    delivered_at: AwareDatetime | None
    estimated_delivery_at: AwareDatetime | None
    tracking_info: list[Tracking]

    @property
    def has_arrived(self) -> bool:
        return bool(self.delivered_at) or self.display_status in ("DELIVERED", "PICKED_UP")

    def parcels(self) -> list[TrackedParcel]:
        return [
            TrackedParcel(
                courier="" if each.company in (None, "Other") else each.company or "",
                tracking_number=each.number or "",
                link=each.url if each.url and each.url.startswith(("https://", "http://")) else "",
                expected_at=None if self.has_arrived else self.estimated_delivery_at,
            )
            for each in self.tracking_info
            if each.number or each.url
        ]


class Transaction(Wire):
    kind: str
    status: str
    amount_set: MoneyBag


class Refund(Wire):
    created_at: AwareDatetime | None
    transactions: Page[Transaction]

    def to_payout(self) -> Payout:
        """A refund may only restock, and its money may be split over a card and a gift card."""
        transactions = (each for each in self.transactions.nodes if each.kind == "REFUND")
        moving = [each for each in transactions if each.status not in _FAILED_TRANSACTIONS]
        return Payout(
            amount=sum(each.amount_set.minor for each in moving),
            succeeded=all(each.status == "SUCCESS" for each in moving),
        )


class Phone(Wire):
    phone_number: str


class Customer(Wire):
    id: str
    first_name: str | None = None
    last_name: str | None = None
    default_phone_number: Phone | None = None


class Address(Wire):
    name: str | None
    phone: str | None
    country_code_v2: str | None


class Numbered(Wire):
    id: str
    name: str
    confirmation_number: str | None


class OrderNode(Numbered):
    processed_at: AwareDatetime
    cancelled_at: AwareDatetime | None
    display_fulfillment_status: str
    taxes_included: bool
    email: str | None
    phone: str | None
    customer: Customer | None
    shipping_address: Address | None
    billing_address: Address | None
    total_received_set: MoneyBag
    line_items: Page[Line]
    shipping_lines: Page[ShippingLine]
    fulfillments: list[Fulfilment]
    refunds: list[Refund]

    def to_order(self, domain: str, zone: tzinfo | None) -> Order:
        paid, currency = (
            self.total_received_set.minor,
            self.total_received_set.presentment_money.currency_code,
        )
        postage = sum(
            each.discounted_price_set.minor + each.tax_on_top(self.taxes_included)
            for each in self.shipping_lines.nodes
        )
        refunds = sorted(self.refunds, key=lambda each: each.created_at or self.processed_at)
        payouts = [payout for each in refunds if (payout := each.to_payout()).amount]
        items, postage_paid = settle_lines(self._items(paid - postage, bool(payouts)), paid, postage)
        sent = [each for each in self.fulfillments if each.status not in _FAILED_FULFILMENTS]
        status = self._status(sent, paid, payouts)
        arrivals = [each.delivered_at for each in sent if each.delivered_at]
        return Order(
            order_id=self.name,
            confirmation_number=self.confirmation_number or "",
            admin_url=f"https://{domain}/admin/orders/{plain_id(self.id)}",
            customer_id=plain_id(self.customer.id) if self.customer else None,
            customer_name=self._name(),
            phone=self._phone(likely_countries(zone, currency)),
            email=self.email or "",
            items=items,
            paid=paid,
            postage=postage_paid,
            already_refunded=sum(each.amount for each in payouts),
            payouts=tuple(payouts),
            currency=currency,
            status=status,
            is_partly_shipped=status == "shipped" and self.display_fulfillment_status != "FULFILLED",
            ordered_at=self.processed_at,
            shipped_at=max((each.created_at for each in sent), default=None),
            delivered_at=max(arrivals) if status == "delivered" and len(arrivals) == len(sent) else None,
            parcels=tuple(parcel for each in sent for parcel in each.parcels()),
        )

    def _items(self, paid_for_goods: int, has_payouts: bool) -> list[Item]:
        """Refunded units stay, as in an export. Those that an edit removed were never paid for."""
        lines, included = self.line_items.nodes, self.taxes_included
        ordered = [line.to_item(line.quantity, included) for line in lines if line.quantity > 0]
        kept = [line.to_item(line.current_quantity, included) for line in lines if line.current_quantity > 0]

        def are_paid_for(items: Sequence[Item]) -> bool:
            return abs(sum(item.paid or 0 for item in items) - paid_for_goods) <= len(items)

        if kept == ordered or are_paid_for(ordered) or not kept:
            return ordered
        if are_paid_for(kept) or not has_payouts:
            return kept
        # Edited and refunded: which units the money was for cannot be told.
        return [item.model_copy(update={"paid": None}) for item in ordered]

    def _status(self, sent: Sequence[Fulfilment], paid: int, payouts: Sequence[Payout]) -> OrderStatus:
        if 0 < paid <= sum(each.amount for each in payouts if each.succeeded):
            return "refunded"
        if self.cancelled_at:
            return "cancelled"
        is_whole = self.display_fulfillment_status == "FULFILLED"
        if sent and is_whole and all(each.has_arrived for each in sent):
            return "delivered"
        return "shipped" if sent or is_whole else "pending"

    def _name(self) -> str:
        own = (self.customer.first_name, self.customer.last_name) if self.customer else ()
        addressed = (each.name for each in (self.billing_address, self.shipping_address) if each)
        return " ".join(filter(None, own)) or next(filter(None, addressed), "")

    def _phone(self, likely: tuple[str, ...]) -> str:
        addresses = [each for each in (self.shipping_address, self.billing_address) if each]
        account = self.customer.default_phone_number if self.customer else None
        written = [
            (self.phone, ""),
            *((each.phone, country_code(each.country_code_v2 or "")) for each in addresses),
            (account.phone_number if account else None, ""),
        ]
        phones = (real_phone(text or "", (country,) if country else (), likely) for text, country in written)
        return next(filter(None, phones), "")
