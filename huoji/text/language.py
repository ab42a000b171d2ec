"""Which language to answer in."""

import re

from huoji.messages import Language

_HAN = re.compile("[\u3400-\u9fff]")
_LINK = re.compile(r"https?://[!-~]+", re.IGNORECASE)
# Not a word: part of a number, a link, an address or a model name such as K87.
_WORD = re.compile(r"(?<![\w@./#-])[A-Za-z']{2,}(?![\w@/-]|\.\w)", re.ASCII)


def detect_language(text: str, previous: Language | None) -> Language | None:
    """A lone "ok" or a product's name does not change the language of a conversation."""
    characters, words = len(_HAN.findall(text)), _WORD.findall(_LINK.sub(" ", text))
    if characters:
        return "en" if len(words) >= 3 and len(words) * 1.5 > characters else "zh"
    ordinary = [word for word in words if word[1:].islower() or word.isupper()]
    if len(ordinary) >= 2 or (ordinary and previous is None):
        return "en"
    return previous
