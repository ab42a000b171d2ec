"""How much of a conversation a prompt holds word for word."""

from collections.abc import Sequence
from dataclasses import dataclass

from langchain_core.messages import BaseMessage

from huoji.agents.models.tokens import count_tokens

SUMMARY_TOKENS = 400
TOKENS_PER_MESSAGE = 4


@dataclass(frozen=True)
class Size:
    lines: int = 0
    tokens: int = 0

    @classmethod
    def of(cls, messages: Sequence[BaseMessage]) -> "Size":
        return cls.of_texts([str(message.content) for message in messages])

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> "Size":
        return cls(len(texts), sum(count_tokens(text) + TOKENS_PER_MESSAGE for text in texts))

    def __add__(self, other: "Size") -> "Size":
        return Size(self.lines + other.lines, self.tokens + other.tokens)

    def within(self, limit: "Size") -> bool:
        return self.lines <= limit.lines and self.tokens <= limit.tokens

    @property
    def is_due(self) -> bool:
        return not self.within(DUE)


# A summary is due well before the prompt is full, so that no line drops out while it is being written.
RECENT = Size(lines=36, tokens=2850)
DUE = Size(lines=24, tokens=1800)
KEPT = Size(lines=8, tokens=1010)  # Room for the last exchange, however long.


def fitting(messages: Sequence[BaseMessage], limit: Size) -> int:
    """How many of the first messages stay within the limit."""
    size = Size()
    for count, message in enumerate(messages):
        size += Size.of([message])
        if not size.within(limit):
            return count
    return len(messages)
