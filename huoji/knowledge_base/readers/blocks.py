"""What every reader gives: a document as a run of headings, paragraphs, lists and tables."""

import re
from dataclasses import dataclass

from huoji.knowledge_base.passages import DocumentTable

TYPED_HEADING = 7
"""The first level below the six that markup has."""
QUESTION_LEVEL = 12
"""Below every other heading."""
_CHINESE = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")


@dataclass(frozen=True)
class Block:
    """A paragraph, list or table; or, with a level from 1 up, a heading."""

    text: str
    level: int = 0
    page: int | None = None
    table: DocumentTable | None = None


def size(text: str) -> float:
    """In Latin characters. A Chinese character says about as much as two and a half."""
    return len(text) + 1.5 * len(_CHINESE.findall(text))
