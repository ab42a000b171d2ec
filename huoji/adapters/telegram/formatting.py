"""Markdown as Telegram's text and entities."""

import re

import telegramify_markdown as markdown
from telegram import MessageEntity

_STYLE = markdown.RenderConfig.isolated()
_STYLE.cite_expandable = False
_STYLE.markdown_symbol.unordered_list_item = "•"
for _level in range(1, 5):
    setattr(_STYLE.markdown_symbol, f"heading_level_{_level}", "")

_WEB_ADDRESS = re.compile(r"https?://[^\s/]\S*", re.IGNORECASE)
# What a shop's answers mean literally and strict Markdown would swallow.
_MISREAD = re.compile(
    r"""
      (?P<keep> ```.*?``` | `[^`\n]+` | \\. | <https?://[^\s<>]+> )
    | (?P<line_break> <br\ ?/?> )
    | (?P<literal> <                                            # <order number> is not HTML
        | (?<=\d) \*+ (?=\d)                                    # 138****0001
        | (?<=[a-z\d]) (?:\*|\*{3,}) (?=[a-z\d@])               # 30cm*40cm, li***@example.com
      )
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
# Bold cannot close between punctuation and a letter, as in **注意：**请保留包装.
_BOLD = re.compile(r"\*\*([^*\n]{1,200}?)([：，。！？；]?)\*\*")


def render(text: str) -> tuple[str, list[markdown.MessageEntity]]:
    source = _BOLD.sub(r"**\1**\2", _MISREAD.sub(_as_meant, text))
    rendered, entities = markdown.convert(source, latex_escape=False, config=_STYLE)
    return rendered.rstrip(), [entity for entity in entities if _is_accepted(entity)]


def _as_meant(found: re.Match[str]) -> str:
    if found["line_break"]:
        return "&#10;"
    return found["keep"] or "".join(f"\\{character}" for character in found["literal"])


def _is_accepted(entity: markdown.MessageEntity) -> bool:
    """Telegram refuses a whole message over a relative link or an emoji that the bot does not own."""
    if entity.type == MessageEntity.TEXT_LINK:
        return bool(_WEB_ADDRESS.fullmatch(entity.url or ""))
    return entity.type not in (MessageEntity.CUSTOM_EMOJI, MessageEntity.DATE_TIME)
