"""Lays what a file says of an order over what is stored, so that a file with fewer columns blanks nothing."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from huoji.files.tables import label
from huoji.shop.money import to_major_units
from huoji.shop.orders.lines import settle_lines
from huoji.shop.orders.model import Item, Order

_STAGES = {"pending": 0, "shipped": 1, "delivered": 2, "cancelled": 3, "refunded": 4}
_CUSTOMER = {"customer_id", "customer_name", "phone", "email"}
_MONEY = {"paid", "postage", "already_refunded"}
_PROGRESS = {"already_refunded", "shipped_at", "delivered_at"}
# Ways to tell that two exports mean the same line, surest first. None says nothing.
_SAME_LINE: tuple[Callable[[Item], Hashable], ...] = (
    lambda item: (label(item.name), label(item.variant), label(item.sku)),
    lambda item: (item.sku, label(item.variant)) if item.sku else None,
    lambda item: label(item.title),
    lambda item: item.sku or None,
    lambda item: label(item.name),
)


def moves_back(new: Order, stored: Order) -> bool:
    return _STAGES[new.status] < _STAGES[stored.status]


def has_left_since(new: Order, stored: Order) -> bool:
    """Goods that have left since show that a file is the later one, whatever it is dated."""
    return stored.status == "pending" and new.status in ("shipped", "delivered")


def has_other_customer(new: Order, stored: Order) -> bool:
    """By the customer's id, or where either has none, by the phone and the e-mail address."""
    if new.customer_id and stored.customer_id:
        return new.customer_id != stored.customer_id
    contacts = ((new.phone[-7:], stored.phone[-7:]), (new.email, stored.email))
    same = [one == other for one, other in contacts if one and other]
    return bool(same) and not any(same)


def merged(new: Order, stored: Order) -> Order:
    """What `new` does not state, by its `model_fields_set`, stays as it is stored."""
    stated = set(new.model_fields_set)
    if "currency" not in stated and new.currency != stored.currency:
        new = _in_currency(new, stored.currency)
    # What belonged to another customer, currency or stage is no longer true.
    stated |= _CUSTOMER if has_other_customer(new, stored) else set()
    stated |= _MONEY if new.currency != stored.currency or not stored.paid else set()
    stated |= _PROGRESS if moves_back(new, stored) else set()
    fields: dict[str, Any] = {
        name: getattr(new if name in stated else stored, name) for name in Order.model_fields
    }

    if "postage" not in stated and stored.postage and new.paid + stored.postage == stored.paid:
        fields["paid"] = stored.paid  # a report of the items alone
    elif "paid" not in new.model_fields_set and fields["paid"] != new.paid:
        fields["postage"] = stored.postage
    if "parcels" in stated and not any(parcel.tracking_number for parcel in new.parcels) and new.parcels:
        fields["parcels"] = stored.parcels or new.parcels
    if "*" in new.customer_name and not has_other_customer(new, stored):
        fields["customer_name"] = stored.customer_name or new.customer_name
    fields["already_refunded"] = min(fields["already_refunded"], fields["paid"])
    if new.status == "refunded":
        fields["already_refunded"] = fields["paid"]
    items = stored.items if _says_less(new.items, stored.items) else _matched(new.items, stored.items)
    fields["items"], fields["postage"] = settle_lines(items, fields["paid"], fields["postage"])
    return Order(**fields | {"currency": new.currency})


def _says_less(new: Sequence[Item], stored: Sequence[Item]) -> bool:
    """Whether the file only names, with no amounts, the lines that are stored with them."""
    if not new or not stored:
        return not new
    if new[0].paid is not None or stored[0].paid is None:
        return False
    names = label(" ".join(item.name for item in new))
    same_count = len(new) == 1 or sum(item.quantity for item in new) == sum(item.quantity for item in stored)
    return same_count and all(label(item.name) in names for item in stored)


def _matched(new: Sequence[Item], stored: Sequence[Item]) -> list[Item]:
    """Each line keeps the key of the stored line that it is, since refunds refer to that."""
    lines, unmatched, left = list(new), set(range(len(new))), list(stored)
    for sign in _SAME_LINE:
        if not unmatched or not left:
            break
        new_signs = {index: sign(new[index]) for index in unmatched}
        counts = Counter(new_signs.values())
        for index, mine in new_signs.items():
            same = [item for item in left if mine is not None and sign(item) == mine]
            if len(same) == 1 and counts[mine] == 1:
                lines[index] = _as_known(new[index], same[0])
                unmatched.remove(index)
                left.remove(same[0])
    return lines


def _as_known(new: Item, stored: Item) -> Item:
    kept = {"variant": new.variant or stored.variant}
    kept["sku"] = new.sku or (stored.sku if kept["variant"] == stored.variant else "")
    line = new.model_copy(update=kept)
    return line if line.key == stored.key else line.model_copy(update={"first_key": stored.key})


def _in_currency(order: Order, currency: str) -> Order:
    """The same figures, which were read in the shop's currency for want of a column."""
    scale = to_major_units(1, order.currency) / to_major_units(1, currency)

    def scaled(amount: int | None) -> int | None:
        return None if amount is None else int(amount * scale)

    items = tuple(item.model_copy(update={"paid": scaled(item.paid)}) for item in order.items)
    changes: dict[str, Any] = {name: scaled(getattr(order, name)) for name in _MONEY} | {
        "currency": currency,
        "items": items,
    }
    return Order.model_construct(order.model_fields_set, **dict(order) | changes)
