"""Markdown, Word and web pages. Each becomes HTML first, so that one walk serves them all."""

import io
import re
from collections.abc import Iterable
from html import escape
from xml.etree import ElementTree
from zipfile import ZipFile

import mammoth
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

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
# Markdown would eat the signs in 35*45mm, 长*宽*高 and 138****0001, and all between those of 5~~7 and 8~~9.
_SIGN = re.compile(r"(?<=[\w)）])\*(?=[\w(（])|(?<=\d)(\*+|~+)(?=\d)")
# It would also take the line `[Phone]: 123` for a link's definition, and show none of it.
_LABELLED_LINE = re.compile(r"(?m)^ *(?=\[[^\]\n]+\]:(?!\s*(?:https?:|mailto:|tel:|[#/.<])))")
# Without "code", since an indented paragraph is prose far more often than it is a program.
_MARKDOWN = (
    MarkdownIt("commonmark", {"breaks": True, "maxNesting": 100})
    .enable(["table", "strikethrough"])
    .disable("code")
)
for _rule in ("html_inline", "html_block"):
    _MARKDOWN.add_render_rule(_rule, lambda _, tokens, index, *__: _keep_placeholder(tokens[index].content))


def _keep_sign(state: StateInline, silent: bool) -> bool:
    sign = _SIGN.match(state.src, state.pos, state.posMax)
    if not sign or _ends_struck_text(state):
        return False
    if not silent:
        state.pending += sign[0]
    state.pos = sign.end()
    return True


def _ends_struck_text(state: StateInline) -> bool:
    """As in ~~20~~15元."""
    return state.src[state.pos] == "~" and sum(each.marker == ord("~") for each in state.delimiters) % 2 == 1


_MARKDOWN.inline.ruler.before("strikethrough", "sign", _keep_sign)


def read_markdown(text: str) -> Iterable[Block]:
    check_size(len(text), MAX_TEXT)
    # Chinese is often typed with no space after the hashes, which Markdown asks for.
    text = re.sub(r"(?m)^(#{1,6})(?=[\u4e00-\u9fff][^#\n]*$)", r"\1 ", text)
    text = _LABELLED_LINE.sub(r"\\", text)
    # Markdown would leave the stars of **注意：**请 in.
    text = re.sub(r"\*\*(?=\S)([^*\n]*[\u3000-\u9fff\uff00-\uffef])\*\*", r"<b>\1</b>", text)
    return blocks_in(_MARKDOWN.render(text))


def read_html(text: str) -> Iterable[Block]:
    check_size(len(text), MAX_TEXT)
    return blocks_in(text)


def read_word(data: bytes) -> Iterable[Block]:
    if not data.startswith(ZIP_SIGNATURE):
        raise UnreadableFile("it has a password or is not a .docx file: save it again from Word, without one")
    archive = open_archive(data, MAX_UNPACKED_BYTES)
    parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
    check_size(sum(part.file_size for part in parts), MAX_WORD_XML)
    try:
        with ZipFile(shown := io.BytesIO(), "w") as copy:
            for part in parts:
                copy.writestr(part.filename, _without_hidden_runs(archive.read(part)))
        converted = mammoth.convert_to_html(
            shown, style_map="p[style-name='Title'] => h1:fresh", convert_image=lambda _: []
        )
    except Exception as error:  # mammoth has no error type, and passes on whatever a damaged part causes
        raise UnreadableFile("it is damaged, or not a Word document: save it again") from error
    return blocks_in(converted.value)


def _without_hidden_runs(xml: bytes) -> bytes:
    """Mammoth passes on hidden and doubly struck-out text as if it were plain."""
    if b"vanish" not in xml and b"dstrike" not in xml:
        return xml
    root = ElementTree.fromstring(xml)
    for run in root.findall(".//{*}r"):
        for mark in (*run.findall("{*}rPr/{*}vanish"), *run.findall("{*}rPr/{*}dstrike")):
            if {"0", "false", "off"}.isdisjoint(mark.attrib.values()):
                run.clear()
    return bytes(ElementTree.tostring(root, "utf-8"))


def _keep_placeholder(html: str) -> str:
    """In "send <order number>" the brackets are text."""
    return html if _REAL_TAG.match(html.lstrip()) else escape(html)
