"""Carries out staff's commands and button presses on refunds and exchanges."""

import re
from collections.abc import Awaitable, Callable

from huoji.shop.money import parse_amount
from huoji.shop.refunds.selection import units_named
from huoji.shop.refunds.service import Refunds
from huoji.shop.refunds.staff import StaffRefunds
from huoji.shop.refusal import Refusal
from huoji.shop.tickets.staff_exchanges import StaffExchanges
from huoji.staff.telegram.commands import StaffCommand

REFUND_VERBS = ("approve", "decline", "refuse", "stopped", "returned", "paid", "same", "proceed")
EXCHANGE_VERBS = ("approve", "decline", "refuse", "returned", "sent")
_ITEM = re.compile(r"#\S+")


async def change_refund(refunds: Refunds, steps: StaffRefunds, command: StaffCommand, staff: str) -> None:
    """What follows /refuse is told to the customer. What follows the other steps is a private note."""
    reference, text = command.reference, command.text
    revision = int(command.version) if command.version.isdecimal() else None
    if command.verb == "approve":
        if (refund := await refunds.get(reference)) is None:
            raise Refusal("no_such_refund", f"There is no refund {reference}.")
        units, written = units_named(refund.items, _ITEM.findall(text)), _ITEM.sub("", text).strip()
        amount = parse_amount(written, refund.currency) if written else None
        await steps.approve(reference, staff, units=units or None, amount=amount, revision=revision)
    elif command.verb == "refuse":
        await steps.decline(reference, staff, message=text)
    else:
        by_verb: dict[str, Callable[..., Awaitable[object]]] = {
            "decline": steps.decline,
            "stopped": steps.mark_stopped,
            "returned": steps.mark_returned,
            "paid": steps.mark_paid,
            "same": steps.confirm_same,
            "proceed": steps.proceed,
        }
        await by_verb[command.verb](reference, staff, note=text, revision=revision)


async def change_exchange(steps: StaffExchanges, command: StaffCommand, staff: str) -> None:
    reference, seen = command.reference, command.version or None
    match command.verb:
        case "approve":
            await steps.approve(reference, staff, seen=seen)
        case "decline":
            await steps.decline(reference, staff, seen=seen)
        case "refuse":
            await steps.decline(reference, staff, message=command.text)
        case "returned":
            await steps.mark_returned(reference, staff, tracking_number=command.text, seen=seen)
        case "sent":
            await steps.mark_dispatched(reference, staff, tracking_number=command.text, seen=seen)
