"""From a question to ranked passages, and the verdict on whether they answer it."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, tzinfo

import numpy as np

from huoji import clock
from huoji.knowledge_base.corpus import Corpus
from huoji.knowledge_base.encoders import Encoder, EncoderUnavailable, Vectors
from huoji.knowledge_base.entries import Entry, mostly_chinese
from huoji.knowledge_base.findings import Findings, Hit
from huoji.knowledge_base.follow_ups import in_context, is_follow_up, with_another_name
from huoji.knowledge_base.lexicon import Bag, Lexicon
from huoji.knowledge_base.reranker import Reranker
from huoji.knowledge_base.scoring import Fit, Query, fit
from huoji.knowledge_base.standard.cues import names_in
from huoji.knowledge_base.standard.ranking import AFFINITY_TO_ANSWER, FAIRLY_SURE, Choice, choose
from huoji.knowledge_base.standard.recogniser import NO_OPINION, Recognition, recogniser
from huoji.knowledge_base.substitution import substituted
from huoji.knowledge_base.verdict import ANSWERABLE, Verdict

CONTEXT_WEIGHT, SAME_SUBJECT = 0.6, 0.7
MIN_HITS, RERANKED, LONGEST_QUESTION, LONGEST_LABEL = 3, 10, 1000, 40
SCORED_AT_ONCE, MOST_REWORDINGS = 200, 8
WORTH_LOOKING_UP, SAME_QUESTION, SAME_THING = 0.05, 0.5, 0.6
MOST_CLAUSES = 4
_CLAUSE = re.compile(r"(?:[^，。；？！,;?!\n. ]|\.(?! )|(?<![\u4e00-\u9fff]) ){4,}")
_GIVES_A_NUMBER = re.compile(r"[\d*]{7}")  # "My phone is ..." does not ask for the shop's.
_UNRELATED = (
    "怎么开发票",
    "猫在窗台上睡觉",
    "他们昨晚赢了比赛",
    "Reset the router",
    "A recipe for soup",
    "Mars has two moons",
)


@dataclass(frozen=True)
class _Asked:
    texts: list[str]
    """The question, and then the earlier one if it leans on that."""
    bags: list[Bag]
    recognition: Recognition

    @property
    def text(self) -> str:
        return self.texts[0]

    @property
    def standard(self) -> str | None:
        return self.recognition.question if self.recognition.sure else None

    @property
    def likely(self) -> str:
        """The owner's choice and notices need less certainty, or a linked passage would take their place."""
        return (self.recognition.question if self.recognition.confidence >= FAIRLY_SURE else None) or ""


@dataclass(frozen=True)
class _Ranking:
    """Entries are referred to by their place in `entries`."""

    entries: Sequence[Entry]
    fits: Sequence[Fit]
    continuity: Sequence[float]
    verdict: Verdict
    matched: bool
    """Search alone would answer."""
    choice: Choice
    order: Sequence[int]
    settled: bool
    """The first in `order` answers."""
    pinned: int | None = None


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

    def recognise(self, text: str) -> Recognition:
        """The library does not know the shop's own words, so their synonyms are tried too."""
        wordings = [text, *self._lexicon.rewordings(text)[:MOST_REWORDINGS]]
        whole = max(map(recogniser().recognise, wordings), key=lambda each: (each.sure, each.confidence))
        if whole.sure or len(clauses := _CLAUSE.findall(text)[-MOST_CLAUSES:]) < 2:
            return whole
        # The story around a question hides it.
        parts = (recogniser().recognise(each) for each in clauses if not _GIVES_A_NUMBER.search(each))
        asked = [each for each in parts if each.sure and each.question in whole.probabilities]
        return asked[-1] if asked else whole

    async def find(
        self, question: str, context: str, shelves: Sequence[bool], limit: int, *, asks: str | None = None
    ) -> Findings:
        """`asks` names the standard question, when that is already known."""
        asked = self._read(question[:LONGEST_QUESTION], context[:LONGEST_QUESTION].strip(), asks)
        if False not in shelves:  # Staff's own rules are not answers to buyers' questions.
            asked = replace(asked, recognition=NO_OPINION)
        if not self._corpus.entries:
            return Findings(answerable=False, question=asked.standard)
        queries = [
            Query.of(bag, vector, self._corpus.statistics, self._baseline or 0)
            for bag, vector in zip(asked.bags, await self._embed(asked.texts), strict=True)
        ]
        limit = max(limit, MIN_HITS)
        entries = await self._candidates(queries, asked.recognition, shelves, limit)
        if not entries:
            return Findings(answerable=False, question=asked.standard)
        ranking = self._with_pin(asked, await self._rank(asked, queries, entries))
        return await self._findings(asked, queries[0], ranking, limit)

    def _read(self, text: str, earlier: str, asks: str | None) -> _Asked:
        recognition = Recognition(asks, 1, {asks: 1}) if asks else self.recognise(text)
        terms = self._lexicon.terms(text)
        if earlier and (again := with_another_name(text, recognition, earlier)):
            return _Asked([text], [terms], again)
        if earlier and is_follow_up(text, terms):
            recognition = in_context(text, terms, recognition, earlier)
            return _Asked([text, earlier], [terms, self._lexicon.terms(earlier)], recognition)
        return _Asked([text], [terms], recognition)

    async def _rank(self, asked: _Asked, queries: Sequence[Query], entries: Sequence[Entry]) -> _Ranking:
        """By search, and then by what the library says of the question."""
        own, *earlier = [await self._fit(query, entries) for query in queries]
        continuity = _continuity(earlier[0]) if earlier else [0.0] * len(entries)
        scores = [each.score + CONTEXT_WEIGHT * share for each, share in zip(own, continuity, strict=True)]
        found, verdict = self._judge(asked.text, queries[0], entries, own, scores)
        follows = continuity[found] >= SAME_SUBJECT and verdict.answers_follow_up
        matched = bool(asked.bags[0]) and (verdict.answerable or follows)
        lead = verdict.margin if matched else None
        choice = choose(
            asked.text,
            asked.recognition,
            entries,
            scores,
            found=found,
            margin=lead,
            is_near=verdict.is_near(scores[found]),
            caution=self._caution,
        )
        order = sorted(range(len(entries)), key=lambda n: (n != choice.best, -choice.scores[n]))
        settled = choice.answerable and not await self._is_about_another_thing(
            asked.text, entries[choice.best], choice.affinities[choice.best]
        )
        return _Ranking(entries, own, continuity, verdict, matched, choice, order, settled)

    def _with_pin(self, asked: _Asked, ranking: _Ranking) -> _Ranking:
        """The owner's choice comes first. They may also have chosen "I don't know"."""
        if (pins := self._corpus.pins.get(asked.likely)) is None:
            return ranking
        entries, chinese = ranking.entries, mostly_chinese(asked.text)
        chosen = [n for n in ranking.order if entries[n] in pins]
        if not chosen:
            return ranking if pins else replace(ranking, settled=False)
        pinned = min(chosen, key=lambda n: entries[n].is_chinese != chinese)
        order = [pinned, *(n for n in ranking.order if n != pinned)]
        return replace(ranking, order=order, settled=True, pinned=pinned)

    def _notices(self, asked: _Asked, ranking: _Ranking) -> list[int]:
        """A notice that lists its subjects affects those; any other also affects what it resembles."""
        entries, best = ranking.entries, ranking.order[0]

        def resembles(n: int) -> bool:
            lists_others = asked.standard and entries[n].content.questions
            return n == best or (
                not lists_others
                and ranking.matched
                and ranking.verdict.concerns(ranking.fits[n])
                and ranking.continuity[n] >= ranking.continuity[best] / 2
            )

        listing = self._corpus.notices.get(asked.likely, ())
        return [
            n
            for n in ranking.order
            if entries[n] in listing or (ranking.settled and entries[n].source.is_notice and resembles(n))
        ]

    async def _findings(self, asked: _Asked, query: Query, ranking: _Ranking, limit: int) -> Findings:
        choice, is_pinned = ranking.choice, ranking.pinned is not None

        def hit(n: int) -> Hit:
            entry = ranking.entries[n]
            return hit_of(entry, choice.scores[n], query, asked.likely, pinned=n == ranking.pinned)

        notices = self._notices(asked, ranking)
        hits = [*map(hit, [n for n in ranking.order if n not in notices][: max(limit, RERANKED)])]
        if self._reranker and hits and not is_pinned:
            hits = await self._reranker.reorder(" ".join(reversed(asked.texts)), hits)
        answerable = ranking.settled or bool(notices)
        near = () if answerable or asked.texts[1:] or not asked.bags[0] else _near(hits, ranking.verdict)
        margin = max(
            ranking.verdict.margin, choice.affinities[choice.best] - AFFINITY_TO_ANSWER, *[1] * is_pinned
        )
        best_first = (*map(hit, notices), *hits)[:limit]
        return Findings(answerable, best_first, near, margin, asked.standard, ranking.settled)

    def _judge(
        self, text: str, query: Query, entries: Sequence[Entry], fits: Sequence[Fit], scores: Sequence[float]
    ) -> tuple[int, Verdict]:
        """The best entry by search alone. One in the customer's language is preferred if it answers too."""
        rare_words = float(query.weights.sum()) / self._corpus.statistics.highest_rarity

        def judge(order: Sequence[int]) -> tuple[int, Verdict]:
            return order[0], Verdict.on(
                text, rare_words, [(entries[n], fits[n]) for n in order], self._caution
            )

        order = sorted(range(len(entries)), key=lambda n: -scores[n])
        chinese = mostly_chinese(text)
        native = [n for n in order if entries[n].is_chinese == chinese]
        # A passage's translation is no rival to it.
        if native and (preferred := judge(native))[1].answerable:
            return preferred
        return judge(order)

    async def _is_about_another_thing(self, text: str, entry: Entry, affinity: float) -> bool:
        things = substituted(self._lexicon, text, entry.content)
        if things is None:
            return False
        theirs, ours = (names_in(thing) for thing in things)
        if theirs and ours:
            return theirs != ours
        if affinity >= SAME_QUESTION:
            return False
        one, other = await self._embed(list(things))
        return one is None or other is None or float(one @ other) < SAME_THING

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
        self, queries: Sequence[Query], recognition: Recognition, shelves: Sequence[bool], wanted: int
    ) -> list[Entry]:
        today = self.today()
        found = await self._corpus.candidates([query.probe for query in queries], shelves)
        for question, probability in recognition.probabilities.items():
            if probability >= WORTH_LOOKING_UP:
                found += [*self._corpus.linked.get(question, ()), *self._corpus.pins.get(question, ())]
        entries = [
            entry
            for entry in dict.fromkeys(found)
            if entry.source.internal in shelves and entry.source.applies_on(today)
        ]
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


def hit_of(
    entry: Entry,
    score: float = 0,
    query: Query | None = None,
    question: str | None = None,
    *,
    pinned: bool = False,
) -> Hit:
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
        answering=tuple(entry.links[question].sentences) if question and question in entry.links else (),
        pinned=pinned,
    )
