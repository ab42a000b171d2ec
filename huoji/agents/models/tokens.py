"""Token counts without a tokenizer, since each provider has its own. They err on the high side."""

import re

# A Chinese character is up to one token and a half, where the usual estimate makes it a quarter.
_PIECE = re.compile(r"[A-Za-z]{1,4}|[0-9]|[!-~\n]| {2,8}")


def count_tokens(text: str) -> int:
    narrow = text.encode("ascii", "ignore")
    wide_bytes = len(text.encode(errors="replace")) - len(narrow)
    return len(_PIECE.findall(text)) + (wide_bytes + 1) // 2


def clip(text: str, tokens: int) -> str:
    """The beginning of the text, in at most so many tokens."""
    size = count_tokens(text)
    if size <= tokens:
        return text
    while text and size > tokens:
        text = text[: min(len(text) - 1, len(text) * tokens // size)]
        size = count_tokens(text + "…")
    return text and text + "…"
