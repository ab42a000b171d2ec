"""Headings and paragraphs into passages that the encoder can take in whole."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from huoji.knowledge_base.passages import DocumentTable, Passage
from huoji.knowledge_base.readers.blocks import Block, size

MAX_SIZE = 1_100
MAX_HEADING_SIZE = 200
_SENTENCE_END = re.compile(
    r"""
      \n\s*
    | [。！？]+ [”’」』）》"')]* \s*
    | (?<=[\u4e00-\u9fff]) [.!?]+ (?=[\u4e00-\u9fff])
    | (?<![.!?]) [.!?]+ [”’"')\]]* \s+ (?![\sa-z])
    """,
    re.VERBOSE,
)
_NOT_AN_END = re.compile(
    r"(?:\b(?:Mr|Mrs|Ms|Dr|St|No|Inc|Ltd|Co|vs|approx|e\.g|i\.e|[A-Z])|^\s*\d{1,3})\. +\Z"
)
_CLAUSE_END = re.compile(r"(?<=[；，、])|(?<=[;,] )")
_WORD_END = re.compile(r"(?<=\s)")


def sentences(text: str) -> list[str]:
    """Chinese and English sentences. A line break ends one too."""
    return [stripped for sentence in _spaced_sentences(text) if (stripped := sentence.strip())]


def into_passages(blocks: Sequence[Block]) -> list[Passage]:
    passages = []
    for (_, headings, page), section in groupby(_placed(blocks), key=lambda placed: placed[0]):
        pieces = [piece for _, block in section for piece in _fitting(block.text + "\n\n")]
        passages += [Passage(text, headings, page) for text in _pack(pieces) if text]
    return passages


def tables_in(blocks: Sequence[Block]) -> list[DocumentTable]:
    return [
        replace(block.table, headings=headings + block.table.headings)
        for (_, headings, _), block in _placed(blocks)
        if block.table
    ]


def _placed(blocks: Sequence[Block]) -> Iterator[tuple[tuple[int, tuple[str, ...], int | None], Block]]:
    """Each block with its section's number, heading path and page."""
    path: list[Block] = []
    section = 0
    for index, block in enumerate(blocks):
        is_heading = block.level and size(block.text) <= MAX_HEADING_SIZE
        if is_heading:
            path = [heading for heading in path if heading.level < block.level]
            is_last = index + 1 == len(blocks)
            # A heading with nothing under it is a statement of its own: "No deliveries this week".
            is_title = index == 0 and block.level == 1
            if not is_last and (is_title or not 0 < blocks[index + 1].level <= block.level):
                path.append(block)
                section += 1
                continue
        yield (section, tuple(heading.text for heading in path if heading.text), block.page), block


def _spaced_sentences(text: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(text):
        if not _NOT_AN_END.search(text[max(start, end.start() - 10) : end.end()]):
            yield text[start : end.end()]
            start = end.end()
    yield text[start:]


def _slices(text: str) -> Iterator[str]:
    step = MAX_SIZE // 3
    return (text[start : start + step] for start in range(0, len(text), step))


def _fitting(text: str, depth: int = 0) -> Iterable[str]:
    """Pieces that fit a passage and join up to the text, cut at the largest boundary that will do."""
    if size(text) <= MAX_SIZE:
        return [text]
    cut = (re.compile(r"(?<=\n)").split, _spaced_sentences, _CLAUSE_END.split, _WORD_END.split, _slices)[
        depth
    ]
    return (piece for part in cut(text) for piece in _fitting(part, depth + 1))


def _pack(pieces: Sequence[str]) -> Iterator[str]:
    """Passages of about equal size, so that no last sentence is left by itself."""
    sizes = [size(piece) for piece in pieces]
    left = sum(sizes)
    text, filled = "", 0.0
    for piece, piece_size in zip(pieces, sizes, strict=True):
        share = left / max(1, math.ceil(left / MAX_SIZE))
        if text and (filled + piece_size / 2 > share or filled + piece_size > MAX_SIZE):
            yield text.strip()
            text, filled, left = "", 0.0, left - filled
        text += piece
        filled += piece_size
    yield text.strip()
