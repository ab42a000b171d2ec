"""Score search against rows of `{"query", "expect", "kind"}`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from pydantic import BaseModel, Field

from huoji.knowledge_base.knowledge import KnowledgeBase
from huoji.text.normalizing import normalize

OVERALL = "all"


class RetrievalCase(BaseModel, frozen=True):
    query: str
    expect: str | None = Field(min_length=1)
    """A piece of the right passage; null when the bot should say that it does not know."""
    kind: str = ""


@dataclass(frozen=True)
class RetrievalFigures:
    rows: int
    hit_at_1: float | None
    """Among the rows that have an answer, whatever the verdict; None if there are no such rows."""
    hit_at_3: float | None
    answered: float
    right: float
    """The right passage came first and was judged to answer, or the bot was rightly silent."""


@dataclass(frozen=True)
class _Outcome:
    answered: bool
    matches: list[bool] | None

    @property
    def right(self) -> bool:
        return not self.answered if self.matches is None else self.answered and any(self.matches[:1])


async def score_retrieval(
    knowledge: KnowledgeBase, rows: Iterable[Mapping[str, Any]]
) -> dict[str, RetrievalFigures]:
    """Figures for each kind, and for "all". A malformed row raises `ValidationError` at the outset."""
    outcomes: dict[str, list[_Outcome]] = defaultdict(list)
    for case in [RetrievalCase.model_validate(row) for row in rows]:
        findings = await knowledge.search(case.query)
        matches = None
        if case.expect is not None:
            matches = [normalize(case.expect) in normalize(hit.text) for hit in findings.hits]
        for kind in {OVERALL, case.kind or OVERALL}:
            outcomes[kind].append(_Outcome(findings.answerable, matches))
    return {kind: _figures(outcomes[kind]) for kind in sorted(outcomes)}


def _figures(outcomes: list[_Outcome]) -> RetrievalFigures:
    ranked = [outcome.matches for outcome in outcomes if outcome.matches is not None]
    return RetrievalFigures(
        rows=len(outcomes),
        hit_at_1=fmean(any(matches[:1]) for matches in ranked) if ranked else None,
        hit_at_3=fmean(any(matches[:3]) for matches in ranked) if ranked else None,
        answered=fmean(outcome.answered for outcome in outcomes),
        right=fmean(outcome.right for outcome in outcomes),
    )
