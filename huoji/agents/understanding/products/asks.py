"""What a message asks about goods. It may be several things at once."""

import re
import tomllib
from collections.abc import Collection
from functools import cache

from huoji.agents.understanding.products.text import Text
from huoji.agents.understanding.products.thesaurus import VOCABULARY


def asks_in(text: Text, skip: Collection[int] = ()) -> dict[str, set[int]]:
    """Each name in vocabulary/asks.toml that the text has, and its tokens. Those in `skip` are a title's."""
    characters = list(text.plain)
    for token in (text.tokens[at] for at in skip):
        characters[token.start : token.end] = "□" * (token.end - token.start)
    plain = "".join(characters)
    found = {name: list(pattern.finditer(plain)) for name, pattern in _patterns().items()}
    return {
        name: {at for match in matches if match[0] for at in text.within(match)} - set(skip)
        for name, matches in found.items()
        if matches
    }


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    asks = tomllib.loads((VOCABULARY / "asks.toml").read_text("utf-8"))
    # ASCII, so that a word ends where Chinese begins.
    return {name: re.compile("|".join(each), re.ASCII) for name, each in asks.items()}
