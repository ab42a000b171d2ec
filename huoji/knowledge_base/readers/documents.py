"""Picks the reader for a file, and applies the file's markers."""

from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from huoji.files import UnreadableFile, check_size, decode_text
from huoji.files.content import MEGABYTE
from huoji.files.tables import TABLE_SUFFIXES
from huoji.knowledge_base.passages import Document
from huoji.knowledge_base.readers.faq import read_faq
from huoji.knowledge_base.readers.markers import (
    Markers,
    in_internal_folder,
    refuse_stray_marker,
    split_front_matter,
)
from huoji.knowledge_base.readers.markup import read_html, read_markdown, read_word
from huoji.knowledge_base.readers.pdf import read_pdf
from huoji.knowledge_base.readers.splitting import Block, into_passages

MAX_BYTES = 50 * MEGABYTE
_TEXT_SUFFIXES = {".md", ".markdown", ".txt"}
_PAGE_SUFFIXES = {".html", ".htm"}
_READERS: dict[str, Callable[[bytes], Iterable[Block]]] = {
    ".docx": read_word,
    ".pdf": read_pdf,
}
SUFFIXES = frozenset({*_TEXT_SUFFIXES, *_PAGE_SUFFIXES, *_READERS, *TABLE_SUFFIXES})
"""In lower case."""


def read_document(name: str, data: bytes) -> Document:
    """`name` is the file's path inside `knowledge/`. Raises `UnreadableFile`."""
    path = PurePosixPath(name.replace("\\", "/"))
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise UnreadableFile(
            f"this kind of file is not read: save it as one of {', '.join(sorted(SUFFIXES))}"
        )
    check_size(len(data), MAX_BYTES)

    markers, source = Markers(), ""
    blocks: list[Block] = []
    if suffix in _TEXT_SUFFIXES:
        markers, source = split_front_matter(decode_text(data))
        blocks = list(read_markdown(source))
    elif suffix in _PAGE_SUFFIXES:
        blocks = list(read_html(source := decode_text(data)))
    elif suffix in _READERS:
        blocks = list(_READERS[suffix](data))
    passages = read_faq(data) if suffix in TABLE_SUFFIXES else into_passages(blocks)
    if not passages:
        raise UnreadableFile("it has no text")

    internal = markers.internal or in_internal_folder(path)
    if not internal:
        refuse_stray_marker([source, *(block.text for block in blocks)])
    opening_heading = blocks[0].text if blocks and blocks[0].level == 1 else ""
    title = markers.title or opening_heading or path.stem
    return Document(title, tuple(passages), internal, markers.starts, markers.expires, markers.questions)
