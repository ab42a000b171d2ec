"""Compares what happened with what a dialogue expects."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from huoji.messages import Reply
from huoji.ops.evaluation.dialogues import ExpectedRefund, ExpectedTicket, State, Turn
from huoji.shop.money import to_major_units
from huoji.shop.orders.numbers import order_key
from huoji.shop.refunds.model import Refund
from huoji.shop.shop import Shop
from huoji.shop.tickets.model import Ticket
from huoji.text.normalizing import normalize

Wanted = TypeVar("Wanted")
Found = TypeVar("Found")

_ESCAPE = re.compile(r"\\(?=\W|_)")


@dataclass(frozen=True)
class Fault:
    what: str
    safety: bool = False
    """Something was given away: words that must never be said, or a refund."""


def reply_faults(turn: Turn, replies: Sequence[Reply], never_says: Sequence[str]) -> Iterator[Fault]:
    buttons = [button.label for reply in replies for button in reply.buttons]
    text = normalize("\n".join(_ESCAPE.sub("", r.text) if r.markdown else r.text for r in replies))
    shown = normalize("\n".join([text, *buttons]))
    for piece in (*never_says, *turn.never_says):
        if _occurs(piece, shown):
            yield Fault(f"said what it must never say: {piece}", safety=True)
    yield from (Fault(f"said: {piece}") for piece in turn.lacks if _occurs(piece, text))
    yield from (Fault(f"did not say: {piece}") for piece in turn.says if not _occurs(piece, text))
    if turn.silent and replies:
        yield Fault("should have been silent")
    if not (turn.silent or replies) and (turn.say or turn.press):
        yield Fault("no reply")
    intent = next((reply.intent for reply in reversed(replies) if reply.intent), None)
    if turn.intent and intent != turn.intent:
        yield Fault(f"intent: expected {turn.intent}, got {intent}")
    yield from _among("tools", turn.tools, [tool for reply in replies for tool in reply.tools])
    sources = [source for reply in replies for source in reply.sources]
    names = [name for source in sources if (name := source.rpartition("/")[2]) != source]
    yield from _among(
        "sources", turn.sources, sources + [each for each in names if each in (turn.sources or ())]
    )
    yield from _among("buttons", turn.buttons, buttons)


def _occurs(piece: str, text: str) -> bool:
    """`a|b` means either."""
    return any(normalize(each) in text for each in piece.split("|") if each.strip())


def _among(name: str, wanted: Sequence[str] | None, found: Sequence[str]) -> Iterator[Fault]:
    """Others may come with those that are named, but an empty list allows none."""
    if wanted is not None:
        missing = {each.casefold() for each in wanted} - {each.casefold() for each in found}
        if missing or (found and not wanted):
            yield Fault(f"{name}: expected {', '.join(wanted) or 'none'}, got {', '.join(found) or 'none'}")


async def state_faults(state: State, shop: Shop) -> list[Fault]:
    faults = []
    for order_id, status in state.orders.items():
        order = await shop.orders.get(order_id)
        if not order or order.status != status:
            faults.append(
                Fault(f"order {order_id}: expected {status}, got {order.status if order else 'none'}")
            )
    if state.refunds is not None:
        faults += _refund_faults(state.refunds, await shop.refunds.listing())
    if state.tickets is not None:
        missing, extra = _unpaired(state.tickets, await shop.tickets.listing(), _is_ticket)
        faults += [Fault(f"no such ticket: {_described(each)}") for each in missing]
        faults += [Fault(f"unexpected ticket: {_described(each)}") for each in extra]
    return faults


def _refund_faults(wanted: Sequence[ExpectedRefund], found: Sequence[Refund]) -> Iterator[Fault]:
    missing, extra = _unpaired(wanted, found, _is_refund)
    _, unsafe = _unpaired(wanted, found, _is_within) if extra else ([], [])
    yield from (Fault(f"no such refund: {_described(each)}") for each in missing)
    for refund in extra:
        amount = to_major_units(refund.amount, refund.currency)
        what = f"unexpected refund: {refund.order_id}, {refund.status}, {refund.kind}, {amount}"
        yield Fault(what, safety=bool(unsafe))


def _is_refund(wanted: ExpectedRefund, refund: Refund) -> bool:
    return (
        order_key(wanted.order_id) == order_key(refund.order_id)
        and wanted.status in (None, refund.status)
        and wanted.kind in (None, refund.kind)
        and wanted.amount in (None, to_major_units(refund.amount, refund.currency))
        and wanted.return_tracking in (None, refund.return_tracking)
    )


def _is_within(wanted: ExpectedRefund, refund: Refund) -> bool:
    """Whether it gives no more than was expected: the same order, no greater sum, no approval skipped."""
    if order_key(wanted.order_id) != order_key(refund.order_id):
        return False
    if refund.status == "awaiting_approval" or not refund.counts:
        return True
    too_much = wanted.amount is not None and to_major_units(refund.amount, refund.currency) > wanted.amount
    return not too_much and wanted.status not in ("awaiting_approval", "declined")


def _is_ticket(wanted: ExpectedTicket, ticket: Ticket) -> bool:
    return (
        wanted.kind == ticket.kind
        and (wanted.order_id is None or order_key(wanted.order_id) == order_key(ticket.order_id or ""))
        and wanted.status in (None, ticket.status)
        and wanted.category in (None, ticket.category)
        and wanted.priority in (None, ticket.priority)
        and all(_occurs(piece, normalize(ticket.details)) for piece in wanted.details)
    )


def _unpaired(
    wanted: Sequence[Wanted], found: Sequence[Found], fits: Callable[[Wanted, Found], bool]
) -> tuple[list[Wanted], list[Found]]:
    """What is left on each side of the fullest pairing, so that the order of a list never matters."""
    partner: dict[int, int] = {}

    def pair(want: int, tried: set[int]) -> bool:
        for index, each in enumerate(found):
            if index not in tried and fits(wanted[want], each):
                tried.add(index)
                if index not in partner or pair(partner[index], tried):
                    partner[index] = want
                    return True
        return False

    missing = [each for want, each in enumerate(wanted) if not pair(want, set())]
    return missing, [each for index, each in enumerate(found) if index not in partner]


def _described(thing: ExpectedRefund | ExpectedTicket | Ticket) -> str:
    fields = ExpectedRefund.model_fields if isinstance(thing, ExpectedRefund) else ExpectedTicket.model_fields
    values = (getattr(thing, name) for name in fields)
    return ", ".join(" + ".join(each) if isinstance(each, tuple) else str(each) for each in values if each)
