"""Mistakes in a shop's set-up, which are reported in a sentence and without a traceback."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class SetupError(Exception):
    """A mistake in the set-up. The message says what to change."""


def explain(error: "ValidationError", spell: Callable[[str], str] = str) -> str:
    """One line a mistake. The values are left out, since some are secrets."""
    lines = []
    for each in error.errors():
        unknown = each["type"] == "extra_forbidden"
        cause = "there is no such setting" if unknown else each["msg"].removeprefix("Value error, ")
        place = spell(".".join(map(str, each["loc"])))
        lines.append(f"  {place}: {cause}" if place else f"  {cause}")
    return "\n".join(lines)
