"""Which of the units that a customer names are still theirs to refund or exchange."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from huoji.shop.orders.balances import LineBalance
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds.model import RefundItem, RefusalReason, Refused, RefusedItem, Units
from huoji.shop.refusal import Refusal


@dataclass(frozen=True)
class Selection:
    items: tuple[RefundItem, ...]
    refused: tuple[RefusedItem, ...]
    staying: tuple[Units, ...]

    @property
    def worth(self) -> int | None:
        """None where the order has no line amounts."""
        amounts = [item.amount for item in self.items if item.amount is not None]
        return sum(amounts) if amounts and len(amounts) == len(self.items) else None

    def refusal(self) -> Refused:
        return Refused(self.refused[0].reason if self.refused else "already_refunded", self.refused)


def names_real_units(order: OrderView, units: Mapping[str, int]) -> bool:
    ordered = {line.key: line.ordered for line in order.lines}
    return all(0 < quantity <= ordered.get(key, 0) for key, quantity in units.items())


def select(
    order: OrderView,
    units: Mapping[str, int],
    refuses: Callable[[LineBalance], RefusalReason | None] = lambda _: None,
) -> Selection:
    """No `units` means all that is not refunded yet. `refuses` is the shop's rule for a line."""
    items, refused, staying = [], [], []
    for line in order.lines:
        asked = units.get(line.key, 0) if units else line.quantity + line.exchanged
        given = min(asked, line.quantity)
        if asked > given:
            held = "in_exchange" if line.exchanged else "already_refunded"
            refused.append(RefusedItem.of(line, asked - given, reason=held))
        if given and (reason := refuses(line)):
            refused.append(RefusedItem.of(line, given, reason=reason))
            given = 0
        if given:
            items.append(line.take(given))
        if kept := line.quantity - given + line.exchanged:
            staying.append(Units.of(line, kept))
    return Selection(tuple(items), tuple(refused), tuple(staying))


def is_partial(order: OrderView, items: tuple[RefundItem, ...]) -> bool:
    return bool(items) and sum(item.quantity for item in items) < sum(line.ordered for line in order.lines)


def price_of(order: OrderView, selection: Selection, postage: int) -> int | None:
    """Without line amounts only the rest of the order has a price, and only once every other part has one."""
    if selection.worth is not None:
        return min(selection.worth + postage, order.refundable)
    is_unsettled = any(each.counts and not each.amount for each in order.refunds)
    return None if selection.staying or is_unsettled else order.refundable


def units_named(items: Sequence[Units], names: Iterable[str]) -> dict[str, int]:
    """What staff type for items: a SKU, a name or a position from 1, then `:2` for only two units."""
    units: dict[str, int] = {}
    for written in names:
        name, colon, count = written.replace("：", ":").rpartition(":")
        whole = _item_named(items, written)
        item = whole or (_item_named(items, name) if colon and re.fullmatch("[0-9]{1,9}", count) else None)
        if item is None:
            listed = "; ".join(f"{position}. {each.label}" for position, each in enumerate(items, 1))
            raise Refusal(
                "no_such_item", f"{written!r} does not name exactly one item. There are: {listed or 'none'}."
            )
        units[item.key] = units.get(item.key, 0) + (item.quantity if whole else int(count))
    return units


def _item_named(items: Sequence[Units], name: str) -> Units | None:
    name = name.strip().casefold()
    by_position = [item for position, item in enumerate(items, 1) if name in (str(position), f"#{position}")]
    by_name = [item for item in items if name and name in (item.sku.casefold(), item.name.casefold())]
    found = by_name or by_position
    return found[0] if len(found) == 1 else None
