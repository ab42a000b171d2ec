"""From a question to ranked passages, and the verdict on whether they answer it."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, tzinfo

import numpy as np

from huoji import clock
from huoji.knowledge_base import verdict
from huoji.knowledge_base.corpus import Corpus
from huoji.knowledge_base.encoders import Encoder, EncoderUnavailable, Vectors
from huoji.knowledge_base.entries import Entry
from huoji.knowledge_base.findings import Findings, Hit
from huoji.knowledge_base.follow_ups import is_follow_up
from huoji.knowledge_base.lexicon import Lexicon
from huoji.knowledge_base.reranker import Reranker
from huoji.knowledge_base.scoring import Query, Scores, score

CONTEXT_WEIGHT = 0.5
NOTICE_SHARE = 0.7
MIN_HITS, RERANKED, LONGEST_QUESTION, LONGEST_LABEL = 3, 10, 1000, 40
SCORED_ON_THE_LOOP = 200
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
        self._bar = verdict.ANSWERABLE + caution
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

        own, *earlier = [await self._score(query, entries) for query in queries]
        scores = own + CONTEXT_WEIGHT * earlier[0] if earlier else own
        order = np.argsort(-scores, kind="stable").tolist()
        best = entries[order[0]].content
        bar = self._bar + verdict.handicap(
            own[order[1:]].tolist(),
            queries[0].weights.sum() / self._corpus.statistics.highest_rarity,
            other_language=verdict.in_other_languages(texts[0], best.labels[0] + best.text),
        )
        # A follow-up leaves its subject unsaid, so less is asked of its own words; but never nothing.
        answerable = bool(bags[0] and own[order[0]] >= bar - (verdict.NEAR_MISS if earlier else 0))
        hits = [hit_of(entries[n], float(scores[n]), queries[0]) for n in order[: max(limit, RERANKED)]]
        if self._reranker:
            hits = await self._reranker.reorder(" ".join(reversed(texts)), hits)
        if answerable:
            on_the_subject = max(bar - verdict.NEAR_MISS, NOTICE_SHARE * scores[order[0]])
            hits.sort(key=lambda hit: not (hit.notice and hit.score >= on_the_subject))
        near = () if answerable or earlier or not bags[0] else _near(hits, bar - verdict.NEAR_MISS)
        return Findings(answerable, tuple(hits[: max(limit, MIN_HITS)]), near)

    async def _embed(self, texts: list[str]) -> Sequence[Vectors | None]:
        # Until some passage has vectors, the index has no room for them.
        if self._encoder and self._corpus.unembedded < len(self._corpus.entries):
            with suppress(EncoderUnavailable):
                if self._baseline is None:
                    unrelated = await self._encoder.embed(_UNRELATED)
                    cosines = (unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)]
                    self._baseline = min(float(cosines.mean()), 0.95)
                return list(await self._encoder.embed(texts))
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

    async def _score(self, query: Query, entries: Sequence[Entry]) -> Scores:
        if len(entries) <= SCORED_ON_THE_LOOP:
            return score(query, entries, self._corpus.statistics)
        parts = [entries[n : n + SCORED_ON_THE_LOOP] for n in range(0, len(entries), SCORED_ON_THE_LOOP)]
        statistics = self._corpus.statistics
        return await asyncio.to_thread(
            lambda: np.concatenate([score(query, part, statistics) for part in parts])
        )


def _near(hits: Sequence[Hit], bar: float) -> tuple[Hit, ...]:
    by_label: dict[str, Hit] = {}
    for hit in hits:
        if hit.score >= bar:
            by_label.setdefault(hit.label, hit)
    return tuple(by_label.values())[:3]


def hit_of(entry: Entry, fit: float = 0, query: Query | None = None) -> Hit:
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
        score=round(fit, 4),
        label=label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…",
        answer=content.text if content.phrasings else None,
        internal=entry.source.internal,
        notice=entry.source.is_notice,
        closeness=tuple(closeness),
    )
