"""PDF files that hold text. Type larger than the body's is taken for headings."""

import ctypes
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from huoji.files import UnreadableFile
from huoji.knowledge_base.readers.blocks import Block, size
from huoji.knowledge_base.readers.lines import FULL_LINE, blocks_of, unwrap

MAX_PAGES = 1_000
_HEADING_SCALE = 1.12
_MIN_TEXT_OVER_A_PICTURE = 30
_PAGE_NUMBER = re.compile(
    r"[-–— ]*(page|第)? *\d{1,4} *页?([ ,，/]*(of|/|共) *\d+ *页?)?[-–— ]*", re.IGNORECASE
)
_PAGE_COUNTER = re.compile(r"\d+ */ *\d+$|第 *\d+ *页|page \d+", re.IGNORECASE)
# Some Chinese fonts report ⼀ (a radical) for 一, and Latin ones ﬁ for fi.
_LOOKALIKES = re.compile(r"[\u2e80-\u2fdf\ufb00-\ufb06]")
_PDFIUM_TURN = threading.Lock()  # PDFium is not thread-safe, even across documents


class _Line(NamedTuple):
    text: str
    height: int
    page: int


def read_pdf(data: bytes) -> Iterator[Block]:
    lines = _without_margins(_pages(data))
    amounts: Counter[int] = Counter()
    for line in lines:
        amounts[line.height] += len(line.text)
    body = max(amounts, key=amounts.__getitem__, default=0)
    heading_heights = sorted((height for height in amounts if height > body * _HEADING_SCALE), reverse=True)
    levels = {height: min(level, 6) for level, height in enumerate(heading_heights, 1)}
    sizes = sorted(size(line.text) for line in lines)
    full_line = max(FULL_LINE, 0.8 * sizes[len(sizes) * 9 // 10]) if sizes else FULL_LINE
    for (page, level), run in groupby(lines, key=lambda line: (line.page, levels.get(line.height, 0))):
        texts = [line.text for line in run]
        if level:
            yield Block(" ".join(unwrap(texts).split()), level, page)
        else:
            yield from blocks_of(texts, page, full_line)


def _pages(data: bytes) -> list[list[_Line]]:
    try:
        with _PDFIUM_TURN, closing(pypdfium2.PdfDocument(data)) as document:
            if len(document) > MAX_PAGES:
                raise UnreadableFile(
                    f"it has {len(document):,} pages, and the limit is {MAX_PAGES:,}: split it"
                )
            pages, scanned = [], []
            for number in range(1, len(document) + 1):
                with closing(document[number - 1]) as page:
                    pages.append(lines := list(_lines(page, number)))
                    # A scanning app may stamp its name on the picture as real text.
                    is_bare = sum(len(line.text) for line in lines) < _MIN_TEXT_OVER_A_PICTURE
                    scanned.append(
                        not lines or (is_bare and any(page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE])))
                    )
    except pypdfium2.PdfiumError as error:
        if error.err_code == pdfium.FPDF_ERR_PASSWORD:
            raise UnreadableFile("it has a password: save a copy without one") from error
        raise UnreadableFile("it is damaged, or not a PDF") from error
    if all(scanned):
        raise UnreadableFile("it is a scan, with no text in it: run OCR on it, or add the original document")
    return pages


def _lines(page: pypdfium2.PdfPage, number: int) -> Iterator[_Line]:
    with closing(page.get_textpage()) as text_page:
        for match in re.finditer(r"\S[^\r\n]*", text_page.get_text_range()):
            text = _LOOKALIKES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), match[0].strip())
            # The smaller end, so that a large bullet or initial does not make a heading.
            height = min(
                _height(text_page, index)
                for index in (match.start(), match.start() + len(match[0].rstrip()) - 1)
            )
            yield _Line(re.sub("[\x00-\x08\ufffe]", "", text) or "-", height, number)


def _height(text_page: pypdfium2.PdfTextPage, text_index: int) -> int:
    index = pdfium.FPDFText_GetCharIndexFromTextIndex(text_page, text_index)
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(text_page, index, ctypes.byref(matrix))
    font_size: float = pdfium.FPDFText_GetFontSize(text_page, index)
    return round(font_size * abs(complex(matrix.c, matrix.d)))


def _without_margins(pages: list[list[_Line]]) -> list[_Line]:
    """Drops page numbers, and repeats of a header or footer that runs through the document."""
    margins = [{line: _PAGE_COUNTER.sub("", line.text) for line in lines[:2] + lines[-2:]} for lines in pages]
    counts = Counter(text for margin in margins for text in set(margin.values()))
    kept = []
    seen: set[str] = set()
    for lines, margin in zip(pages, margins, strict=True):
        for line in lines:
            is_number = line in (lines[0], lines[-1]) and _PAGE_NUMBER.fullmatch(line.text)
            is_running = margin.get(line) in seen and counts[margin[line]] >= max(3, len(pages) / 2)
            if not is_number and not is_running:
                kept.append(line)
        seen.update(margin.values())
    return kept
