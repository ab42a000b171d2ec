"""A passage as search holds it."""

import hashlib
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from huoji.knowledge_base.lexicon import ASPECT, SUBJECT, Lexicon
from huoji.knowledge_base.sentences import split_sentences
from huoji.text.normalizing import is_chinese

IDEA_IDS = 2**16
"""Ids below this are the vocabulary's ideas; the others are hashes of words."""
TERM = np.dtype([("id", "<u4"), ("part", "<u2"), ("weight", "<f2")])
"""Part 0 is the whole passage, and part n its n-th label."""
Terms = NDArray[np.void]
MAX_LABELS = 500


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def term_id(term: str) -> int:
    return int(term[1:]) if term.startswith((ASPECT, SUBJECT)) else zlib.crc32(term.encode()) | IDEA_IDS


def mostly_chinese(text: str) -> bool:
    # A Chinese character says about as much as four letters.
    return 4 * sum(map(is_chinese, text)) > sum(letter.isascii() and letter.isalpha() for letter in text)


class Link(NamedTuple):
    """How a passage bears on a standard question."""

    strength: float
    by_title: bool
    sentences: Sequence[int]
    """The numbers of those that state the answer."""


@dataclass(frozen=True)
class Content:
    """All that a passage's terms and vectors depend on, and its page."""

    title: str
    text: str
    headings: tuple[str, ...] = ()
    page: int | None = None
    phrasings: tuple[str, ...] = ()
    suggested: tuple[str, ...] = ()
    """Phrasings that a model wrote. They help to find the entry, and are never shown."""
    questions: tuple[str, ...] = ()
    """The ids of the standard questions that a notice affects."""
    expires: str | None = None
    """An FAQ entry's last day, in ISO form."""

    @cached_property
    def key(self) -> str:
        return digest(self.text, self.labels)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """What the passage says that it is about: an FAQ entry's questions, or else its headings."""
        if self.phrasings:
            return (*self.phrasings, *self.suggested)[:MAX_LABELS]
        path = list(dict.fromkeys((self.title, *self.headings)))
        return tuple(dict.fromkeys((" ".join(path), path[-1])))

    def texts_to_embed(self) -> list[str]:
        """The labels, the whole, and then each sentence of prose that has several."""
        sentences = [] if self.phrasings else [each.text for each in split_sentences(self.text)]
        return [*self.labels, f"{self.labels[0]}\n{self.text}", *(sentences if len(sentences) > 1 else ())]

    def terms(self, lexicon: Lexicon) -> Terms:
        parts = ("\n".join((*self.labels, self.text)), *self.labels)
        rows = [
            (term_id(term), part, min(weight, 1000))
            for part, text in enumerate(parts)
            for term, weight in lexicon.terms(text).items()
        ]
        return np.array(rows, TERM)


@dataclass(frozen=True)
class Source:
    name: str
    internal: bool = False
    starts: date | None = None
    expires: date | None = None
    entry_expires: date | None = None
    """The last day of one FAQ entry, which does not make it a notice."""

    def of(self, content: Content) -> "Source":
        return replace(self, entry_expires=date.fromisoformat(content.expires)) if content.expires else self

    @property
    def is_notice(self) -> bool:
        return self.expires is not None

    def applies_on(self, day: date) -> bool:
        return (self.starts or day) <= day <= min(self.expires or day, self.entry_expires or day)


@dataclass(frozen=True, eq=False)
class Entry:
    source: Source
    content: Content
    packed_terms: bytes
    vectors: NDArray[np.float16] | None
    """A row for each of `content.texts_to_embed()`; None while there is no encoder."""
    links: Mapping[str, Link]
    """By standard question."""

    @cached_property
    def is_chinese(self) -> bool:
        return mostly_chinese(self.content.labels[0] + self.content.text)

    @cached_property
    def id(self) -> int:
        return int(digest(self.source.name, self.source.internal, self.content.key)[:15], 16)

    @cached_property
    def terms(self) -> Terms:
        return np.frombuffer(self.packed_terms, TERM)

    @cached_property
    def whole(self) -> Terms:
        return self.terms[: np.count_nonzero(self.terms["part"] == 0)]

    @cached_property
    def length(self) -> float:
        return float(self.whole["weight"].sum(dtype=np.float32))

    @cached_property
    def length_of_vector_sum(self) -> float:
        assert self.vectors is not None
        return max(float(np.linalg.norm(self.vectors.sum(axis=0, dtype=np.float32))), 1e-9)
