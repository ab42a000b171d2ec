"""Markdown and web pages. Markdown becomes HTML first, so that one walk serves both."""

import email
import re
from collections.abc import Iterable
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from huoji.files import UnreadableFile, decode_text
from huoji.files.content import MEGABYTE, check_size
from huoji.knowledge_base.readers.blocks import Block
from huoji.knowledge_base.readers.html import blocks_in

MAX_TEXT = 5 * MEGABYTE
_REAL_TAG = re.compile(
    r"<(!--|/?(a|b|br|center|code|del|details|div|em|font|h[1-6]|hr|i|img|kbd|li|mark|ol|p|s|script|small|span"
    r"|strong|style|sub|summary|sup|table|tbody|td|th|thead|tr|u|ul)[\s/>])",
    re.IGNORECASE,
)
# Markdown would eat the signs in 35*45mm, 长*宽*高 and 138****0001.
_SIGN = re.compile(r"(?<=[\w)）])\*(?=[\w(（])|(?<=\d)\*+(?=\d)")
_BETWEEN_TILDES = re.compile(r"(?<![~\\])~~(?![~\s])((?:[^~\n]|\n(?!\n)|~(?!~)){1,2000}?)(?<![~\s])~~(?!~)")
# Chinese sellers draw out these words with tildes: 亲~~包邮哦~~.
_DRAWN_OUT = "亲親哦噢喔呢啦哈呀哟呦嘛吧啊哒滴咯喽啰嗯哇呐谢好们宝"
_TONE = re.compile(f"[{_DRAWN_OUT}][!！。]?[~～]")
# It would also take the line `[Phone]: 123` for a link's definition, and show none of it.
_LABELLED_LINE = re.compile(r"(?m)^ *(?=\[[^\]\n]+\]:(?!\s*(?:https?:|mailto:|tel:|[#/.<])))")
# Without "code", since an indented paragraph is prose far more often than it is a program.
_MARKDOWN = MarkdownIt("commonmark", {"breaks": True, "maxNesting": 100}).enable("table").disable("code")
for _rule in ("html_inline", "html_block"):
    _MARKDOWN.add_render_rule(_rule, lambda _, tokens, index, *__: _keep_placeholder(tokens[index].content))


def _keep_sign(state: StateInline, silent: bool) -> bool:
    sign = _SIGN.match(state.src, state.pos, state.posMax)
    if not sign:
        return False
    if not silent:
        state.pending += sign[0]
    state.pos = sign.end()
    return True


_MARKDOWN.inline.ruler.before("emphasis", "sign", _keep_sign)


def _strike_out(match: re.Match[str]) -> str:
    """Two tildes open struck-out text, unless they draw out a word or stand in a range such as 5~~7."""
    text, start, end = match.string, match.start(), match.end()
    before, after = text[start - 1 : start], text[end : end + 1]
    if before.isalnum() or before in tuple("，！!"):
        line = (
            text[max(start - 200, 0) : start].rpartition("\n")[2] + text[start : end + 200].partition("\n")[0]
        )
        is_range = before.isdigit() and match[1][0].isdigit()
        is_price = re.match(r"\W?\d", match[1])
        is_replaced = after.strip() and not before.isascii() and "\n" not in match[1]
        is_tone = before in _DRAWN_OUT or match[1][-1] in _DRAWN_OUT or (_TONE.search(line) and not is_price)
        if is_range or is_tone or not (is_price or is_replaced or before == "，"):
            return match[0]
    return f"<del>{match[1]}</del>"


def read_markdown(text: str) -> Iterable[Block]:
    check_size(len(text), MAX_TEXT)
    text = re.sub(r"(?m)^ *~{4,} *$", "", text)  # A divider, which Markdown takes for the start of code.
    text = _BETWEEN_TILDES.sub(_strike_out, text)
    # Chinese is often typed with no space after the hashes, which Markdown asks for.
    text = re.sub(r"(?m)^(#{1,6})(?=[\u4e00-\u9fff][^#\n]*$)", r"\1 ", text)
    text = _LABELLED_LINE.sub(r"\\", text)
    # Markdown would leave the stars of **注意：**请 in.
    text = re.sub(r"\*\*(?=\S)([^*\n]*[\u3000-\u9fff\uff00-\uffef])\*\*", r"<b>\1</b>", text)
    return blocks_in(_MARKDOWN.render(text))


def read_html(text: str) -> Iterable[Block]:
    check_size(len(text), MAX_TEXT)
    return blocks_in(text)


def page_in_archive(data: bytes) -> str:
    """The HTML of a page that a browser saved as a single file."""
    for part in email.message_from_bytes(data).walk():
        if part.get_content_type() == "text/html" and isinstance(
            page := part.get_payload(decode=True), bytes
        ):
            return decode_text(page)
    raise UnreadableFile("it holds no web page: save the page again as HTML")


def _keep_placeholder(html: str) -> str:
    """In "send <order number>" the brackets are text."""
    return html if _REAL_TAG.match(html.lstrip()) else escape(html)
