"""What staff grant: the units, the sum, and what happens to the goods. Nothing is read or written."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from huoji.shop.money import format_money
from huoji.shop.orders.balances import lines_of
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds.model import Refund, RefundItem, RefundKind, RefundRequest
from huoji.shop.refunds.rules import EVERYTHING, Rules
from huoji.shop.refunds.selection import Selection, is_partial, names_real_units, price_of, select
from huoji.shop.refusal import Refusal


@dataclass(frozen=True)
class Choices:
    """What staff filled in. Whatever they left out follows from the request and the order."""

    units: Mapping[str, int] | None = None
    amount: int | None = None
    keep_goods: bool | None = None
    return_address: str = ""


@dataclass(frozen=True)
class Grant:
    items: tuple[RefundItem, ...]
    partial: bool
    amount: int
    postage: int
    kind: RefundKind
    return_address: str


@dataclass(frozen=True)
class _Basis:
    """What a grant is for, before staff's choices of sum and goods."""

    selection: Selection
    partial: bool
    price: int | None
    """The sum that it comes to, postage included. None when staff have to set it."""
    postage: int = 0


_NO_ITEMS = Selection((), (), ())


def approve(rules: Rules, order: OrderView, refund: Refund, choices: Choices) -> Grant:
    """The goods are treated by the order as it is now, since it may have shipped meanwhile."""
    order = order.without(refund)
    basis = _approved(order, refund, choices.units)
    request = RefundRequest(reason=refund.reason, has_parcel=refund.has_parcel)
    limit = basis.price or basis.selection.worth or refund.requested or order.refundable
    amount = _amount(order, basis, choices, limit)
    keep_goods = choices.keep_goods
    if keep_goods is None:
        keep_goods = _is_less(order, basis, amount) and rules.whereabouts(order, request) != "delivered"
    return _grant(rules, order, request, basis, amount, keep_goods, choices.return_address)


def start(rules: Rules, order: OrderView, choices: Choices) -> Grant:
    """By default all that is left. For less than the price of what it names, the goods stay."""
    selection = select(order, {}) if choices.units is None else _select(order, _chosen(choices.units))
    postage = 0 if selection.staying else order.postage_left
    price = price_of(order, selection, postage)
    basis = _Basis(selection, is_partial(order, selection.items), price, postage)
    if choices.units is None:
        basis = replace(basis, price=order.refundable)
    amount = _amount(order, basis, choices, order.refundable if basis.price is None else basis.price)
    keep_goods = _is_less(order, basis, amount) if choices.keep_goods is None else choices.keep_goods
    if choices.units is None:
        is_goodwill = keep_goods and amount < order.refundable
        if order.has_exchange_under_way and not is_goodwill:
            raise Refusal("in_exchange", f"Order {order.order_id} has an exchange under way. Name the items.")
        if is_goodwill or selection.refused or not selection.items or amount > (price or amount):
            # A plain sum. Goods that earlier refunds have dealt with are not asked for again.
            keep_goods = keep_goods or bool(order.items and not selection.items and not selection.refused)
            basis = _Basis(_NO_ITEMS, partial=False, price=amount)
    return _grant(rules, order, EVERYTHING, basis, amount, keep_goods, choices.return_address)


def return_address(rules: Rules, given: str) -> str:
    if address := given.strip() or rules.options.return_address:
        return address
    raise Refusal(
        "no_return_address",
        "A return needs an address. Set return_address under [refunds] in huoji.toml, "
        "or require_return = false if goods need not come back.",
    )


def check_amount(amount: int, most: int, order: OrderView) -> None:
    if not most:
        raise Refusal("more_than_paid", f"Nothing is left to refund on order {order.order_id}.")
    if amount <= 0:
        raise Refusal("bad_amount", "A refund must be more than zero.")
    if amount > most:
        limit = format_money(most, order.currency)
        raise Refusal("more_than_paid", f"At most {limit} can be refunded on order {order.order_id}.")


def _approved(order: OrderView, refund: Refund, units: Mapping[str, int] | None) -> _Basis:
    asked = {item.key: item.quantity for item in refund.items}
    units = asked if units is None else _chosen(units)
    if any(not 0 < quantity <= asked.get(key, 0) for key, quantity in units.items()):
        raise Refusal("no_such_item", f"Refund {refund.reference} is not for that many of those items.")
    keys = lines_of(refund.items, order.items)
    present = {keys[key]: quantity for key, quantity in units.items()}
    if units == asked:
        selection = Selection(refund.items, (), select(order, present).staying if refund.partial else ())
        if refund.requested or selection.worth is not None:
            return _Basis(selection, refund.partial, refund.requested or None, refund.postage)
    selection = _select(order, present) if present else _NO_ITEMS
    price = max(0, (selection.worth or 0) - refund.return_postage)
    return _Basis(selection, is_partial(order, selection.items), price or None)


def _amount(order: OrderView, basis: _Basis, choices: Choices, limit: int) -> int:
    most = min(limit, order.refundable)
    if choices.amount is None and basis.price is None and most:
        raise Refusal("amount_needed", "These items have no price in the order, so give the sum to refund.")
    amount = most if choices.amount is None else choices.amount
    check_amount(amount, most, order)
    return amount


def _is_less(order: OrderView, basis: _Basis, amount: int) -> bool:
    return basis.price is not None and amount < min(basis.price, order.refundable)


def _grant(
    rules: Rules,
    order: OrderView,
    request: RefundRequest,
    basis: _Basis,
    amount: int,
    keep_goods: bool,
    address: str,
) -> Grant:
    items, postage = basis.selection.items, basis.postage
    kind = "money_only" if keep_goods else rules.kind_for(order, request, items, basis.selection.staying)
    if kind == "money_only" and _is_less(order, basis, amount):
        items = _as_compensation(items, amount)
        postage = max(0, amount - (basis.selection.worth or amount))
    address = return_address(rules, address) if kind == "return_goods" else ""
    return Grant(items, basis.partial, amount, postage, kind, address)


def _chosen(units: Mapping[str, int]) -> dict[str, int]:
    if chosen := {key: quantity for key, quantity in units.items() if quantity}:
        return chosen
    raise Refusal("no_items", "Choose at least one item that is not refunded or exchanged yet.")


def _select(order: OrderView, units: Mapping[str, int]) -> Selection:
    if not names_real_units(order, units):
        raise Refusal("no_such_item", f"Order {order.order_id} does not have that many of those items.")
    selection = select(order, units)
    if selection.refused:
        taken = selection.refused[0]
        raise Refusal("item_taken", f"{taken.label} is already in another refund or an exchange.")
    return selection


def _as_compensation(items: tuple[RefundItem, ...], amount: int) -> tuple[RefundItem, ...]:
    """The sum is spread over the items by their price."""
    worth = sum(item.amount or 0 for item in items)
    amount, spread = min(amount, worth), []
    for item in items:
        share = amount * item.amount // worth if item.amount else item.amount
        amount, worth = amount - (share or 0), worth - (item.amount or 0)
        spread.append(item.model_copy(update={"amount": share, "compensation": True}))
    return tuple(spread)
