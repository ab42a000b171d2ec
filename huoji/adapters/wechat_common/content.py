"""What customers send, as the fields of an `Incoming`."""

import re
from typing import Any

from huoji.adapters.wechat_common.emoji import without_emoji
from huoji.adapters.wechat_common.wording import WORDING
from huoji.messages import COMMANDS, LANGUAGES, Attachment, Page

Meaning = dict[str, Any]

_STICKER = re.compile(
    r"[【\[](收到不支持的消息类型，暂无法显示|收到不支援的訊息類型，無法顯示|unsupported message)[】\]]", re.I
)
_COMMAND = re.compile(rf"[/／]({'|'.join(COMMANDS)})(?:(?u:\s)+((?s:.*)))?", re.I | re.A)
_OTHER_COMMAND = re.compile(r"[/／][A-Za-z]+")
_MORE_WORDS = {"繼續", *(WORDING.text(language, "customer.more_word") for language in LANGUAGES)}


def typed(text: str, *, paging: bool, keyword_reply: str | None = None) -> Meaning:
    """With `paging`, 继续 needs no answer of its own: it only lets the waiting replies go out."""
    words = without_emoji(text)
    if _STICKER.fullmatch(text) or not (words or keyword_reply):
        return attached(Attachment(kind="sticker", name="" if words else text.strip()[:100]))
    if command := _COMMAND.fullmatch(words):
        return {"kind": "command", "command": command[1].lower(), "text": command[2] or ""}
    if _OTHER_COMMAND.fullmatch(words) and not keyword_reply:
        return {"kind": "command", "command": "help"}
    if paging and words.casefold().strip('"“”.。!！') in _MORE_WORDS:
        return {"text": words, "fixed_reply": ""}
    return {"text": words or text, "fixed_reply": keyword_reply}


def attached(attachment: Attachment) -> Meaning:
    return {"attachments": (attachment,)}


def shared(title: str, url: str) -> Meaning:
    """A link, or a Mini Program's card."""
    link = Attachment(kind="link", name=f"{title} {url}".strip())
    return attached(link) | {"page": Page(title=title, url=url)}


def located(label: str, latitude: object, longitude: object) -> Meaning:
    return attached(Attachment(kind="location", name=f"{label} ({latitude}, {longitude})".strip()))
