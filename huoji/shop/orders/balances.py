"""What is left of each order line, after the refunds and exchanges that claim its units."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from huoji.shop.orders.model import Item
from huoji.shop.refunds.model import Refund, RefundItem, Units
from huoji.shop.tickets.exchange_model import ExchangeItem
from huoji.shop.tickets.model import Ticket


class LineBalance(Units, frozen=True):
    """`quantity` is how many units are still free."""

    ordered: int
    category: str = ""
    exchanged: int
    paid: int | None
    money_left: int | None
    held_by: frozenset[str]
    """The references of the refunds and exchanges that hold the other units."""

    def take(self, quantity: int) -> RefundItem:
        """The last unit gets what rounding left over, so a line's refunds add up to it exactly."""
        if self.money_left is None:
            return RefundItem.of(self, quantity)
        return RefundItem.of(self, quantity, amount=self.money_left * quantity // self.quantity)


def lines_of(items: Iterable[Units], lines: Sequence[Item]) -> dict[str, str]:
    """The present key of each item's line. A later import may describe a line in more or less detail."""
    keys = [line.key for line in lines]
    found = {}
    for item in items:
        same_sku = [key for key, line in zip(keys, lines, strict=True) if item.sku and line.sku == item.sku]
        same_name = [key for key, line in zip(keys, lines, strict=True) if line.name == item.name]
        candidates = ([item.key] if item.key in keys else [], same_sku, same_name)
        found[item.key] = next((each[0] for each in candidates if len(each) == 1), item.key)
    return found


def balances(
    lines: Sequence[Item], refunds: Sequence[Refund], exchanges: Sequence[Ticket]
) -> tuple[LineBalance, ...]:
    refunds = [each for each in refunds if each.counts]
    exchanges = [each for each in exchanges if each.exchange and each.exchange.counts]
    claims: list[tuple[Refund | Ticket, RefundItem | ExchangeItem]] = [
        *((refund, item) for refund in refunds for item in refund.items),
        *((ticket, item) for ticket in exchanges for item in ticket.items),
    ]
    keys = lines_of((item for _, item in claims), lines)
    by_line = defaultdict(list)
    for holder, item in claims:
        by_line[keys[item.key]].append((holder, item))
    whole = [refund for refund in refunds if _takes_everything(refund)]
    return tuple(_balance(line, by_line[line.key], whole) for line in lines)


def is_all_cancelled(lines: Sequence[Item], refunds: Iterable[Refund]) -> bool:
    cancelling = [each for each in refunds if each.cancels_items]
    if any(not each.partial for each in cancelling):
        return True
    return bool(cancelling and lines) and not any(each.quantity for each in balances(lines, cancelling, ()))


def _balance(
    line: Item, claims: Sequence[tuple[Refund | Ticket, RefundItem | ExchangeItem]], whole: Sequence[Refund]
) -> LineBalance:
    held = [(by, item) for by, item in claims if isinstance(item, ExchangeItem) or not item.compensation]
    money = sum(item.amount or 0 for _, item in claims)
    return LineBalance.of(
        line,
        0 if whole else max(0, line.quantity - sum(item.quantity for _, item in held)),
        ordered=line.quantity,
        category=line.category,
        exchanged=sum(item.quantity for by, item in held if isinstance(by, Ticket)),
        paid=line.paid,
        money_left=None if line.paid is None else max(0, line.paid - money),
        held_by={each.reference for each in (*whole, *(by for by, _ in held))},
    )


def _takes_everything(refund: Refund) -> bool:
    """A refund of the whole order holds all its units, even of lines that it does not list."""
    if refund.items:
        return not refund.partial and not any(item.compensation for item in refund.items)
    return refund.kind != "money_only" or (refund.origin != "staff" and refund.amount == refund.requested)
