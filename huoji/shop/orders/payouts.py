"""Which of the refunds that the shop's own system lists are the ones that were accepted here."""

from collections.abc import Sequence

from huoji.shop.orders.model import Payout
from huoji.shop.refunds.model import Refund, RefundStatus

ACCEPTED: tuple[RefundStatus, ...] = ("awaiting_payment", "awaiting_return", "awaiting_stop")
"""Owed and not yet paid. Of two refunds with one sum, a payout goes to the status that is listed first."""


def match_payouts(payouts: Sequence[Payout], refunds: Sequence[Refund]) -> dict[str, Payout]:
    """The payout of each accepted refund that has one, by reference. Both lists are oldest first.

    A payout pays one refund, of exactly its sum, and only if it came after that refund was decided.
    """
    owed = [each for each in refunds if each.status in ("paid", *ACCEPTED)] if payouts else []
    firsts, free, matched = _first_places(payouts, owed), dict(enumerate(payouts)), {}
    for refund in (each for status in ("paid", *ACCEPTED) for each in owed if each.status == status):
        fitting = [at for at in free if at >= firsts[refund.reference] and free[at].amount == refund.amount]
        if fitting:
            # A successful one first, or a paid refund could leave its own payout to pay another.
            payout = free.pop(min(fitting, key=lambda at: not free[at].succeeded))
            if refund.status != "paid":
                matched[refund.reference] = payout
    return matched


def _first_places(payouts: Sequence[Payout], refunds: Sequence[Refund]) -> dict[str, int]:
    """Where the payouts that came after each refund begin.

    A refund records how much had been given back elsewhere by then, so no two clocks have to agree.
    """
    others, firsts, paid_otherwise = dict(enumerate(payouts)), {}, 0
    for refund in refunds:
        known, first = refund.order_refunded_elsewhere + paid_otherwise, 0
        for at, payout in others.items():
            if known > 0:
                known, first = known - payout.amount, at + 1
        firsts[refund.reference] = first
        if own := [at for at in others if at >= first and others[at].amount == refund.amount]:
            del others[own[0]]
        elif refund.status == "paid":
            paid_otherwise += refund.amount
    return firsts
