"""Markdown, Word and web pages. Each becomes HTML first, so that one walk serves them all."""

import io
import re
from collections.abc import Iterable
from html import escape

import mammoth
from markdown_it import MarkdownIt

from huoji.files import UnreadableFile
from huoji.files.content import MEGABYTE, ZIP_SIGNATURE, check_size, open_archive
from huoji.knowledge_base.readers.html import blocks_in
from huoji.knowledge_base.readers.splitting import Block

MAX_TEXT = 5 * MEGABYTE
MAX_UNPACKED_BYTES = 200 * MEGABYTE
MAX_WORD_XML = 20 * MEGABYTE
_REAL_TAG = re.compile(
    r"<(!--|/?(a|b|br|center|code|del|details|div|em|font|h[1-6]|hr|i|img|kbd|li|mark|ol|p|s|script|small|span"
    r"|strong|style|sub|summary|sup|table|tbody|td|th|thead|tr|u|ul)[\s/>])",
    re.IGNORECASE,
)
# Without "code", since an indented paragraph is prose far more often than it is a program.
_MARKDOWN = (
    MarkdownIt("commonmark", {"breaks": True, "maxNesting": 100})
    .enable(["table", "strikethrough"])
    .disable("code")
)
for _rule in ("html_inline", "html_block"):
    _MARKDOWN.add_render_rule(_rule, lambda _, tokens, index, *__: _keep_placeholder(tokens[index].content))


def read_markdown(text: str) -> Iterable[Block]:
    check_size(len(text), MAX_TEXT)
    # Chinese is often typed with no space after the hashes, which Markdown asks for.
    text = re.sub(r"(?m)^(#{1,6})(?=[\u4e00-\u9fff][^#\n]*$)", r"\1 ", text)
    # Markdown would eat the stars of 35*45mm and 25*35mm, and leave those of **注意：**请 in.
    text = re.sub(r"(?<=[0-9m])\*(?=[0-9])", r"\\*", text)
    text = re.sub(r"\*\*(?=\S)([^*\n]*[\u3000-\u9fff\uff00-\uffef])\*\*", r"<b>\1</b>", text)
    return blocks_in(_MARKDOWN.render(text))


def read_html(text: str) -> Iterable[Block]:
    check_size(len(text), MAX_TEXT)
    return blocks_in(text)


def read_word(data: bytes) -> Iterable[Block]:
    if not data.startswith(ZIP_SIGNATURE):
        raise UnreadableFile("it has a password or is not a .docx file: save it again from Word, without one")
    parts = open_archive(data, MAX_UNPACKED_BYTES).infolist()
    check_size(sum(part.file_size for part in parts if part.filename.endswith(".xml")), MAX_WORD_XML)
    try:
        converted = mammoth.convert_to_html(
            io.BytesIO(data), style_map="p[style-name='Title'] => h1:fresh", convert_image=lambda _: []
        )
    except Exception as error:  # mammoth has no error type, and passes on whatever a damaged part causes
        raise UnreadableFile("it is damaged, or not a Word document: save it again") from error
    return blocks_in(converted.value)


def _keep_placeholder(html: str) -> str:
    """In "send <order number>" the brackets are text."""
    return html if _REAL_TAG.match(html.lstrip()) else escape(html)
