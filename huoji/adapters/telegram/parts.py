"""A reply's text as messages that Telegram accepts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import telegramify_markdown as markdown
from telegram import MessageEntity
from telegram.constants import MessageLimit
from telegramify_markdown import utf16_len

from huoji.adapters.telegram.formatting import render

MAX_LENGTH = int(MessageLimit.MAX_TEXT_LENGTH)
PLACEHOLDER = "…"

_UNSENDABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_VISIBLE = re.compile(r"[^\s\u200b-\u200f\u202a-\u202e\u2060\u2800\ufeff]")
_BREAKS = tuple(map(re.compile, (r"\n\n", r"\n", r"[。！？；][”’」）]*|[.!?;] ", r"[，、 ]")))


@dataclass(frozen=True)
class Part:
    text: str
    entities: tuple[MessageEntity, ...] = ()

    def plain(self) -> "Part":
        """Without formatting, and with the addresses of its links where they fit."""
        spelled_out = "\n".join([self.text, *(entity.url for entity in self.entities if entity.url)])
        return Part(spelled_out if len(spelled_out) <= MAX_LENGTH else self.text)


def parts_of(text: str, *, is_markdown: bool) -> list[Part]:
    """At least one part, and always the same ones: a reply's progress counts them."""
    text = _UNSENDABLE.sub("", text)
    entities: list[markdown.MessageEntity] = []
    if is_markdown:
        rendered, marked = render(text)
        if _VISIBLE.search(rendered):
            text, entities = rendered, marked
    parts, offset = [], 0
    for piece in _pieces(text):
        end = offset + utf16_len(piece)
        if _VISIBLE.search(piece):
            parts.append(Part(piece, tuple(_clipped(entities, offset, end))))
        offset = end
    return parts or [Part(PLACEHOLDER)]


def _pieces(text: str) -> Iterator[str]:
    """Cut at the strongest break in the second half of what fits. The library cuts only at line ends."""
    while len(text) > MAX_LENGTH:
        ends = ([m.end() for m in mark.finditer(text, MAX_LENGTH // 2, MAX_LENGTH)] for mark in _BREAKS)
        cut = next((found[-1] for found in ends if found), MAX_LENGTH)
        yield text[:cut]
        text = text[cut:]
    yield text


def _clipped(entities: Sequence[markdown.MessageEntity], start: int, end: int) -> Iterator[MessageEntity]:
    for entity in entities:
        first, last = max(entity.offset, start), min(entity.offset + entity.length, end)
        if first < last:
            yield MessageEntity(
                entity.type, first - start, last - first, entity.url, language=entity.language
            )
