"""The passages that a model is given: a small shop's documents whole, a larger one's by search."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest

from huoji.agents.dialogue.context import Context
from huoji.agents.models.tokens import count_tokens
from huoji.agents.understanding.clauses import clauses_of
from huoji.knowledge_base.findings import Hit
from huoji.knowledge_base.knowledge import KnowledgeBase
from huoji.text.normalizing import content_words

MOST_SUBJECTS, HITS_A_SUBJECT, MOST_FOUND = 5, 10, 20
_ONE = r"P\d{1,5}"
_NAMES = rf"{_ONE}(?: ?[,，、;] ?{_ONE})*"
_LABEL = r"(?:(?:sources?|来源|参考)[:：]? ?)?"
_CITATION = re.compile(rf"[ \t]*{_LABEL}(?:[\[【(（]{_LABEL}{_NAMES}[\]】)）][,，、 ]*?)+", re.IGNORECASE)
# Models copy the line that code adds to their earlier answers.
_SOURCE_LINE = re.compile(r"^\W*(?:sources?|来源)\W*?[:：].*$", re.IGNORECASE | re.MULTILINE)


def heading(hit: Hit) -> str:
    return " > ".join(filter(None, dict.fromkeys((hit.title, *hit.headings))))


class Passages:
    """The passages of one prompt, under the short names by which the model cites them."""

    def __init__(self) -> None:
        self._hits: dict[str, Hit] = {}
        self._names: dict[str, str] = {}

    def copy(self) -> "Passages":
        copied = Passages()
        copied._hits, copied._names = self._hits.copy(), self._names.copy()
        return copied

    def __contains__(self, hit: Hit) -> bool:
        return hit.id in self._names

    def name(self, hit: Hit) -> str:
        name = self._names.setdefault(hit.id, f"P{len(self._names) + 1}")
        self._hits.setdefault(name, hit)
        return name

    def show(self, hits: Iterable[Hit]) -> str:
        return "\n\n".join(
            f"[{self.name(hit)}] {'NOTICE: ' if hit.notice else ''}{heading(hit)}\n{hit.text}" for hit in hits
        )

    def take_citations(self, reply: str) -> tuple[str, list[Hit]]:
        """The reply without them, and the passages that they name."""
        names = re.findall(_ONE, " ".join(_CITATION.findall(reply)).upper())
        cited = [self._hits[name] for name in dict.fromkeys(names) if name in self._hits]
        return _SOURCE_LINE.sub("", _CITATION.sub("", reply)).strip(), cited


@dataclass(frozen=True)
class Whole:
    """All public documents, or nothing if they are too long."""

    passages: Passages = field(default_factory=Passages)
    text: str = ""


class Documents:
    def __init__(self, knowledge: KnowledgeBase) -> None:
        self._knowledge = knowledge
        self._source: Sequence[Hit] | None = None
        self._whole = Whole()

    def whole(self, most_tokens: int) -> Whole:
        """The same value until a document changes, so that the prompt's beginning stays the same."""
        hits = self._knowledge.public_passages()
        if hits is not self._source:
            self._source, self._whole = hits, Whole()
            if len(within(hits, most_tokens)) == len(hits):
                passages = Passages()
                self._whole = Whole(passages, passages.show(hits))
        return self._whole

    async def about(self, text: str, context: Context, *, widely: bool) -> list[Hit]:
        """The best for the whole message first, then each subject's best in turn."""
        rankings: list[Sequence[Hit]] = [(await context.search(text)).hits]
        subjects = [part for each in clauses_of(text) if content_words(part := text[each.start : each.end])]
        queries = subjects[:MOST_SUBJECTS] if len(subjects) > 1 else []
        for query in [*queries, text] if widely else queries:
            rankings.append(await self.search(query, HITS_A_SUBJECT if widely else 3))
        return distinct(hit for hit in chain(*zip_longest(*rankings)) if hit)[:MOST_FOUND]

    async def search(self, query: str, limit: int) -> Sequence[Hit]:
        return (await self._knowledge.search(query, limit=limit)).hits


def distinct(hits: Iterable[Hit]) -> list[Hit]:
    return list({hit.id: hit for hit in hits}.values())


def within(hits: Iterable[Hit], tokens: int) -> list[Hit]:
    """The first of them that fit."""
    kept = []
    for hit in hits:
        tokens -= count_tokens(f"[P100] {heading(hit)}\n{hit.text}\n\n")
        if tokens < 0:
            break
        kept.append(hit)
    return kept
