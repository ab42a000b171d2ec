"""Mistakes in a shop's set-up, which are reported in a sentence and without a traceback."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError
    from pydantic_core import ErrorDetails


class SetupError(Exception):
    """A mistake in the set-up. The message says what to change."""


def mistakes_in(error: "ValidationError") -> "list[ErrorDetails]":
    """Without the complaint that a list is too short, where that is only because its items were refused."""
    found = error.errors()
    holders = {each["loc"][:depth] for each in found for depth in range(len(each["loc"]))}
    return [each for each in found if not (each["type"] == "too_short" and each["loc"] in holders)]


def explain(error: "ValidationError", spell: Callable[[str], str] = str) -> str:
    """One line a mistake. The values are left out, since some are secrets."""
    lines = []
    for each in mistakes_in(error):
        unknown = each["type"] == "extra_forbidden"
        cause = "there is no such setting" if unknown else each["msg"].removeprefix("Value error, ")
        place = spell(".".join(map(str, each["loc"])))
        lines.append(f"  {place}: {cause}" if place else f"  {cause}")
    return "\n".join(lines)
