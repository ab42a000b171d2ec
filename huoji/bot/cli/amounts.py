"""Sums of money in the commands' output."""

from huoji.shop.money import format_money, to_major_units


def amounts(minor: int, currency: str) -> dict[str, object]:
    """One sum three ways, so that a script need not guess the unit."""
    return {
        "amount": str(to_major_units(minor, currency)),
        "amount_minor": minor,
        "total": format_money(minor, currency),
    }
