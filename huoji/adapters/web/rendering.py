"""A chat as the page's script takes it. Only a reply in Markdown becomes HTML."""

import re
from typing import Any

from markdown_it import MarkdownIt

from huoji.adapters.chats import Chat, ChatLine

_PRESSABLE = ("choice", "confirm", "feedback")


class _SafeMarkdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(re.match("https?://", url, re.IGNORECASE))


# An image would be fetched without a click, and could carry the conversation away in its address.
_MARKDOWN = _SafeMarkdown("js-default", {"html": False, "breaks": True}).disable("image")


def chat_as_json(chat: Chat) -> dict[str, Any]:
    return {
        "position": chat.position,
        "answering": bool(chat.unanswered) and not chat.with_staff,
        "with_staff": chat.with_staff,
        "paused": chat.paused,
        "linked": chat.linked,
        "lines": [_line(line, pressable=not chat.with_staff) for line in chat.lines],
    }


def render_markdown(text: str) -> str:
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        token.attrs.pop("style", None)  # A column's alignment, which the content security policy refuses.
    return str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _line(line: ChatLine, *, pressable: bool) -> dict[str, Any]:
    return {
        "id": line.id,
        "role": line.role,
        "text": line.text,
        "html": render_markdown(line.text) if line.markdown else None,
        "at": line.at.isoformat(),
        "photo": line.photo,
        "card": line.card and line.card.model_dump(),
        "file": line.file and line.file.model_dump(),
        "buttons": [each.model_dump() for each in line.buttons if pressable and each.kind in _PRESSABLE],
    }
