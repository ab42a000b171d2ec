"""Makes an order's lines add up to what was paid."""

from collections.abc import Iterable, Sequence

from huoji.shop.orders.model import Item


def settle_lines(
    items: Iterable[Item], paid: int, postage: int | None
) -> tuple[tuple[Item, ...], int | None]:
    """The lines and the postage as `Order` holds them, from the amounts that a source lists.

    Discounts and tax, which are whatever else separates the list from `paid`, are spread over the lines
    in proportion. Where the postage is unknown, it is what was paid beyond the list.
    If any line has no amount, none gets one, since a guess could be refunded.
    """
    lines = _merged(tuple(items))
    postage = None if postage is None else min(postage, paid)
    goods = paid - (postage or 0)
    listed = [line.paid for line in lines if line.paid is not None]
    if len(listed) < len(lines) or (lines and goods and not any(listed)):
        return tuple(line.model_copy(update={"paid": None}) for line in lines), postage
    if lines and postage is None and sum(listed) < paid:
        return tuple(lines), paid - sum(listed)
    if not lines or sum(listed) == goods:
        return tuple(lines), postage
    shares = _spread(goods, listed, [line.key for line in lines])
    settled = (line.model_copy(update={"paid": share}) for line, share in zip(lines, shares, strict=True))
    return tuple(settled), postage


def _merged(items: Sequence[Item]) -> list[Item]:
    if len(items) == 1:  # as most orders are, and a key costs a hash
        return list(items)
    lines: dict[str, Item] = {}
    for item in items:
        key = item.key
        if same := lines.get(key):
            paid = None if same.paid is None or item.paid is None else same.paid + item.paid
            lines[key] = same.model_copy(update={"quantity": same.quantity + item.quantity, "paid": paid})
        else:
            lines[key] = item
    return list(lines.values())


def _spread(total: int, weights: Sequence[int], keys: Sequence[str]) -> list[int]:
    """The largest remainder method. Keys break ties, so that the order of rows changes nothing."""
    whole = sum(weights)
    shares = [total * weight // whole for weight in weights]
    by_remainder = sorted(range(len(weights)), key=lambda n: (-(total * weights[n] % whole), keys[n]))
    for index in by_remainder[: total - sum(shares)]:
        shares[index] += 1
    return shares
