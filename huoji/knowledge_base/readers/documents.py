"""Picks the reader for a file, and applies the file's markers."""

from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from huoji.files import UnreadableFile, check_size, decode_text
from huoji.files.content import MEGABYTE, unforeseen
from huoji.files.misnamed import check_workbook
from huoji.files.tables import TABLE_SUFFIXES
from huoji.knowledge_base.passages import Document
from huoji.knowledge_base.readers.blocks import Block
from huoji.knowledge_base.readers.characters import escaped, with_whole_characters
from huoji.knowledge_base.readers.faq import faq_passages
from huoji.knowledge_base.readers.markers import (
    Markers,
    in_internal_folder,
    refuse_stray_marker,
    split_front_matter,
)
from huoji.knowledge_base.readers.markup import page_in_archive, read_html, read_markdown
from huoji.knowledge_base.readers.pdf import read_pdf
from huoji.knowledge_base.readers.questions import with_questions_as_headings
from huoji.knowledge_base.readers.sheets import Spreadsheet, read_spreadsheet
from huoji.knowledge_base.readers.splitting import into_passages, tables_in
from huoji.knowledge_base.readers.word import read_word

MAX_BYTES = 50 * MEGABYTE
_MOST_SKIPPED = 100
_TEXT_SUFFIXES = {".md", ".markdown", ".txt"}
_PAGES: dict[str, Callable[[bytes], str]] = {
    ".html": decode_text,
    ".htm": decode_text,
    ".mhtml": page_in_archive,
    ".mht": page_in_archive,
}
_READERS: dict[str, Callable[[bytes], Iterable[Block]]] = {
    ".docx": read_word,
    ".pdf": read_pdf,
}
SUFFIXES = frozenset({*_TEXT_SUFFIXES, *_PAGES, *_READERS, *TABLE_SUFFIXES})
"""In lower case."""


def read_document(name: str, data: bytes, *, staff_only: bool | None = None) -> Document:
    """`name` is the file's path inside `knowledge/`. Raises `UnreadableFile`.

    `staff_only` overrules the file's own markers.
    """
    try:
        document: Document = with_whole_characters(_read(name, data, staff_only))
    except UnreadableFile as failure:
        raise UnreadableFile(escaped(str(failure))) from failure
    except Exception as failure:  # A parser can fail in any way on a file that nobody foresaw.
        raise unforeseen(failure) from failure
    return document


def _read(name: str, data: bytes, staff_only: bool | None) -> Document:
    path = PurePosixPath(name.replace("\\", "/"))
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise UnreadableFile(
            f"this kind of file is not read: save it as one of {', '.join(sorted(SUFFIXES))}"
        )
    check_size(len(data), MAX_BYTES)
    check_workbook(name, data)

    internal = in_internal_folder(path) if staff_only is None else staff_only
    markers, source, spreadsheet = Markers(), "", Spreadsheet()
    if suffix in _TEXT_SUFFIXES:
        markers, source = split_front_matter(decode_text(data))
        blocks = list(read_markdown(source))
    elif suffix in _PAGES:
        blocks = list(read_html(source := _PAGES[suffix](data)))
    elif suffix in _READERS:
        blocks = list(_READERS[suffix](data))
    else:
        spreadsheet = read_spreadsheet(data, internal=internal)
        blocks = spreadsheet.blocks
    blocks = with_questions_as_headings(blocks)
    passages = faq_passages(spreadsheet.faq_rows) + into_passages(blocks)
    if not passages:
        raise UnreadableFile(str(spreadsheet.skipped[0]) if spreadsheet.skipped else "it has no text")

    if staff_only is None and not (internal := internal or markers.internal):
        refuse_stray_marker([source, *(block.text for block in blocks)])
    opening_heading = blocks[0].text if blocks and blocks[0].level == 1 else ""
    return Document(
        markers.title or opening_heading or path.stem,
        tuple(passages),
        internal,
        markers.starts,
        markers.expires,
        markers.questions,
        tuple(tables_in(blocks)),
        tuple(spreadsheet.skipped[:_MOST_SKIPPED]),
    )
