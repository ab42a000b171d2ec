"""What a search returns."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Hit:
    id: str
    """Sixteen characters; the same in every process for as long as the passage is unchanged."""
    text: str
    """The passage; for an FAQ entry, its question and then its answer."""
    source: str
    """The document's file name, with its folders below `knowledge/`."""
    title: str
    headings: tuple[str, ...] = ()
    page: int | None = None
    score: float = 0
    label: str = ""
    """A few words for a button: an FAQ entry's question, or the nearest heading."""
    answer: str | None = None
    """Set for an FAQ entry."""
    internal: bool = False
    notice: bool = False
    closeness: tuple[float, ...] = field(default=(), repr=False)
    """How near in meaning each sentence is to the question that found it."""
    answering: tuple[int, ...] = field(default=(), repr=False)
    """The numbers of the sentences that answer the standard question that was asked."""
    pinned: bool = False
    """The owner chose it as the answer to that question."""


@dataclass(frozen=True)
class Findings:
    answerable: bool
    hits: tuple[Hit, ...] = ()
    """Best first, whether answerable or not."""
    near: tuple[Hit, ...] = ()
    """When not answerable, up to three hits worth offering as "did you mean", with distinct labels."""
    margin: float = 0
    """How far the best hit is above the score that answers, leaving any earlier question aside."""
    question: str | None = None
    """The standard question that was surely asked, whether or not the shop answers it."""
    settled: bool = True
    """False when only notices answer, and the hits after them do not."""
