"""Takes card and ID numbers out of a customer's words before anything reads them.

So no reader, flow or reply can take one for an order number or a proof. A phone number is a proof, and stays.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from huoji.agents.dialogue.context import Context
from huoji.agents.turn import MAX_TEXT
from huoji.agents.understanding.numbers import visible_orders
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.orders.numbers import MIN_TRACKING_LENGTH, answers_to
from huoji.shop.shop import Shop
from huoji.text.masking import PHONE, PrivateNumber, find_private, plain_form, rewrite

MOST_LOOK_UPS = 3
"""Numbers in one message that are looked for among the shop's orders."""
_CODE = re.compile(r"[A-Za-z0-9_-]*")


async def with_numbers_hidden(context: Context, shop: Shop) -> Context:
    """The transcript still gets what was written, for staff."""
    messages = []
    for inbound in context.messages:
        is_read = inbound.message.kind in ("message", "command") and len(inbound.text) <= MAX_TEXT
        text = await hide_numbers(inbound.text, context, shop) if is_read else inbound.text
        messages.append(
            inbound if text == inbound.text else replace(inbound, text=text, verbatim=inbound.text)
        )
    return replace(context, messages=messages)


async def hide_numbers(text: str, context: Context, shop: Shop) -> str:
    """A real order's or parcel's number may have a card's shape. It stays, and still needs its proof."""
    found = [number for number in find_private(text) if number.placeholder != PHONE]
    if not found:
        return text
    plain, own = plain_form(text), await visible_orders(context)
    replacements = {}
    for position, number in enumerate(found):
        # What is surely a card is not sent to the shop's order system.
        may_look_up = position < MOST_LOOK_UPS and not number.is_certain
        replacements[number] = number.placeholder
        for reading, replacement in dict(_readings(plain, number)).items():
            if any(answers_to(order, reading) for order in own) or (
                may_look_up and await _is_an_order(reading, shop)
            ):
                replacements[number] = replacement
                break
    return rewrite(text, replacements)


def _readings(plain: str, number: PrivateNumber) -> Iterator[tuple[str, str]]:
    """Each order number that it might be, with what would then stand in its place."""
    written = plain[number.start : number.end]
    digits = re.sub(r"[^0-9Xx]", "", written)
    yield digits, digits
    # It may be part of a longer code, or an order number with a proof behind it.
    before, after = _CODE.findall(plain[: number.start][::-1])[0][::-1], _CODE.findall(plain[number.end :])[0]
    for code in f"{before}{written}{after}".split()[:2]:
        if len(code) > MIN_TRACKING_LENGTH:
            yield code, written


async def _is_an_order(number: str, shop: Shop) -> bool:
    with suppress(SourceUnavailable):
        return bool(await shop.orders.lookup.matching(number))
    return False
