"""From a question to ranked passages, and the verdict on whether they answer it."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, tzinfo

import numpy as np

from huoji import clock
from huoji.knowledge_base.corpus import Corpus
from huoji.knowledge_base.encoders import Encoder, EncoderUnavailable, Vectors
from huoji.knowledge_base.entries import Entry
from huoji.knowledge_base.findings import Findings, Hit
from huoji.knowledge_base.follow_ups import is_follow_up
from huoji.knowledge_base.lexicon import Lexicon
from huoji.knowledge_base.reranker import Reranker
from huoji.knowledge_base.scoring import Fit, Query, fit
from huoji.knowledge_base.verdict import ANSWERABLE, Verdict

CONTEXT_WEIGHT, SAME_SUBJECT = 0.6, 0.7
MIN_HITS, RERANKED, LONGEST_QUESTION, LONGEST_LABEL = 3, 10, 1000, 40
SCORED_AT_ONCE = 200
_UNRELATED = (
    "怎么开发票",
    "猫在窗台上睡觉",
    "他们昨晚赢了比赛",
    "Reset the router",
    "A recipe for soup",
    "Mars has two moons",
)


class Search:
    def __init__(
        self,
        corpus: Corpus,
        lexicon: Lexicon,
        encoder: Encoder | None,
        reranker: Reranker | None,
        zone: tzinfo,
        caution: float,
    ) -> None:
        self._corpus = corpus
        self._lexicon = lexicon
        self._encoder = encoder
        self._reranker = reranker
        self._zone = zone
        self._caution = caution
        self._baseline: float | None = None

    def today(self) -> date:
        return clock.now().astimezone(self._zone).date()

    async def find(self, question: str, context: str, shelves: Sequence[bool], limit: int) -> Findings:
        if not self._corpus.entries:
            return Findings(answerable=False)
        texts = [question[:LONGEST_QUESTION]]
        bags = [self._lexicon.terms(texts[0])]
        if context.strip() and is_follow_up(texts[0], bags[0]):
            texts.append(context[:LONGEST_QUESTION])
            bags.append(self._lexicon.terms(texts[1]))
        queries = [
            Query.of(bag, vector, self._corpus.statistics, self._baseline or 0)
            for bag, vector in zip(bags, await self._embed(texts), strict=True)
        ]
        entries = await self._candidates(queries, shelves, max(limit, MIN_HITS))
        if not entries:
            return Findings(answerable=False)

        own, *earlier = [await self._fit(query, entries) for query in queries]
        continuity = _continuity(earlier[0]) if earlier else [0.0] * len(entries)
        scores = [each.score + CONTEXT_WEIGHT * share for each, share in zip(own, continuity, strict=True)]
        order = sorted(range(len(entries)), key=lambda n: -scores[n])
        rare_words = float(queries[0].weights.sum()) / self._corpus.statistics.highest_rarity
        verdict = Verdict.on(texts[0], rare_words, [(entries[n], own[n]) for n in order], self._caution)
        follows = continuity[order[0]] >= SAME_SUBJECT and verdict.answers_follow_up
        answerable = bool(bags[0]) and (verdict.answerable or follows)

        notices = [
            n for n in order if answerable and entries[n].source.is_notice and verdict.concerns(own[n])
        ]
        if earlier:
            notices = [n for n in notices if continuity[n] >= continuity[order[0]] / 2]
        others = [n for n in order if n not in notices][: max(limit, RERANKED)]
        leading, hits = (
            [hit_of(entries[n], scores[n], queries[0]) for n in part] for part in (notices, others)
        )
        if self._reranker and hits:
            hits = await self._reranker.reorder(" ".join(reversed(texts)), hits)
        near = () if answerable or earlier or not bags[0] else _near(hits, verdict)
        return Findings(answerable, (*leading, *hits)[: max(limit, MIN_HITS)], near, verdict.margin)

    async def _embed(self, texts: list[str]) -> Sequence[Vectors | None]:
        if self._encoder and self._corpus.dimensions:
            with suppress(EncoderUnavailable):
                if self._baseline is None:
                    unrelated = await self._encoder.embed(_UNRELATED)
                    cosines = (unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)]
                    self._baseline = min(float(cosines.mean()), 0.95)
                vectors = await self._encoder.embed(texts)
                if vectors.shape[1] == self._corpus.dimensions:  # An endpoint's model can be swapped.
                    return list(vectors)
        return [None] * len(texts)

    async def _candidates(
        self, queries: Sequence[Query], shelves: Sequence[bool], wanted: int
    ) -> list[Entry]:
        today = self.today()
        found = await self._corpus.candidates([query.probe for query in queries], shelves)
        entries = [entry for entry in found if entry.source.applies_on(today)]
        for entry in self._corpus.entries.values():  # Keywords alone may match too few.
            if len(entries) >= wanted:
                break
            if entry.source.internal in shelves and entry.source.applies_on(today) and entry not in entries:
                entries.append(entry)
        return entries

    async def _fit(self, query: Query, entries: Sequence[Entry]) -> list[Fit]:
        statistics = self._corpus.statistics
        if len(entries) <= SCORED_AT_ONCE:
            return fit(query, entries, statistics)
        parts = [entries[n : n + SCORED_AT_ONCE] for n in range(0, len(entries), SCORED_AT_ONCE)]
        return await asyncio.to_thread(
            lambda: [each for part in parts for each in fit(query, part, statistics)]
        )


def _continuity(earlier: Sequence[Fit]) -> list[float]:
    """1 for every passage on the earlier question's subject, so that the new question chooses among them."""
    enough = SAME_SUBJECT * max(ANSWERABLE, *(each.score for each in earlier))
    return [min(1, each.score / enough) for each in earlier]


def _near(hits: Sequence[Hit], verdict: Verdict) -> tuple[Hit, ...]:
    by_label: dict[str, Hit] = {}
    for hit in hits:
        if verdict.is_near(hit.score):
            by_label.setdefault(hit.label, hit)
    return tuple(by_label.values())[:3]


def hit_of(entry: Entry, score: float = 0, query: Query | None = None) -> Hit:
    content = entry.content
    closeness: list[float] = []
    if query and query.vector is not None and entry.vectors is not None:
        closeness = query.closeness(entry.vectors[len(content.labels) + 1 :]).tolist()
    label = content.phrasings[0] if content.phrasings else content.labels[-1]
    return Hit(
        id=f"{entry.id:016x}",
        text=f"{label}\n{content.text}" if content.phrasings else content.text,
        source=entry.source.name,
        title=content.title,
        headings=content.headings,
        page=content.page,
        score=round(score, 4),
        label=label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…",
        answer=content.text if content.phrasings else None,
        internal=entry.source.internal,
        notice=entry.source.is_notice,
        closeness=tuple(closeness),
    )
