"""How well a passage fits a question. Scores are fused, not ranks, so that a poor best fit can be refused."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from huoji.knowledge_base.encoders.base import Vectors, unit
from huoji.knowledge_base.entries import IDEA_IDS, TERM, Entry, term_id
from huoji.knowledge_base.index import Probe
from huoji.knowledge_base.lexicon import Bag

Scores = NDArray[np.float64]

SATURATION, LENGTH_PENALTY = 0.35, 0.4  # BM25's k1 and b
# In a tiny knowledge base every word is in a large share of the passages, and yet tells them apart.
UNSEEN_PASSAGES = 20
# Nearest vector, centre of the vectors, share of the question covered, best label by words, and by ideas.
WEIGHTS = np.array([0.6, 0.35, 0.7, 0.05, 0.15])
WEIGHTS_WITHOUT_VECTORS = np.array([0, 0, 1.5, 0.1, 0.25])


class Fit(NamedTuple):
    score: float
    by_words: float
    """What the score would be without an encoder."""
    coverage: float
    """The share of the question's terms that the passage has."""
    ideas: float
    """The same for the vocabulary's ideas alone."""
    same_ideas: bool
    """A heading has just the question's ideas, and they are several: "warranty period" and 保修期限."""


class Statistics:
    def __init__(self, entries: Sequence[Entry]) -> None:
        ids = np.concatenate([np.zeros(1, np.uint32), *(entry.whole["id"] for entry in entries)])
        self._ids, self._counts = np.unique(ids, return_counts=True)
        self.highest_rarity = float(np.log(len(entries) + UNSEEN_PASSAGES))
        self.mean_length = max(1.0, sum(entry.length for entry in entries) / max(1, len(entries)))

    def rarity(self, ids: NDArray[np.uint32]) -> Scores:
        return self.highest_rarity - np.log(np.maximum(_look_up(ids, self._ids, self._counts), 1))


@dataclass(frozen=True)
class Query:
    ids: NDArray[np.uint32]
    """In ascending order."""
    weights: Scores
    vector: Vectors | None
    baseline: float
    """The cosine that this encoder gives to texts that have nothing in common."""

    @classmethod
    def of(cls, bag: Bag, vector: Vectors | None, statistics: Statistics, baseline: float) -> Self:
        weights = dict(sorted((term_id(term), min(weight, 1)) for term, weight in bag.items()))
        ids = np.array(list(weights), np.uint32)
        return cls(ids, np.array(list(weights.values())) * statistics.rarity(ids), vector, baseline)

    @property
    def probe(self) -> Probe:
        meaning = None if self.vector is None else self.vector.tolist()
        return Probe(meaning, self.ids.tolist(), self.weights.tolist())

    def closeness(self, vectors: NDArray[np.floating]) -> Scores:
        assert self.vector is not None
        return self.above_baseline(vectors.astype(np.float32, copy=False) @ self.vector)

    def above_baseline(self, cosines: NDArray[np.floating]) -> Scores:
        return np.asarray((cosines - self.baseline) / (1 - self.baseline), np.float64)


def probe_of(entry: Entry) -> Probe:
    meaning = None if entry.vectors is None else unit(entry.vectors.sum(axis=0, dtype=np.float32)).tolist()
    ids, first = np.unique(entry.whole["id"], return_index=True)
    counts = entry.whole["weight"][first].astype(np.float32)
    return Probe(meaning, ids.tolist(), (counts / (counts + SATURATION)).tolist())


def fit(query: Query, entries: Sequence[Entry], statistics: Statistics) -> list[Fit]:
    ideas, coverage, *labels = _by_words(query, entries, statistics)
    signals = np.column_stack([*_by_meaning(query, entries), coverage, *labels])
    encoded = [query.vector is not None and entry.vectors is not None for entry in entries]
    by_words = signals @ WEIGHTS_WITHOUT_VECTORS
    scores = np.where(encoded, signals @ WEIGHTS, by_words)
    same_ideas = (labels[-1] > 0.99) & ((query.ids < IDEA_IDS).sum() > 1)
    return list(map(Fit, *(each.tolist() for each in (scores, by_words, coverage, ideas, same_ideas))))


def _by_meaning(query: Query, entries: Sequence[Entry]) -> list[Scores]:
    nearest, centre = np.zeros(len(entries)), np.zeros(len(entries))
    groups = {n: entry.vectors for n, entry in enumerate(entries) if entry.vectors is not None}
    if groups and query.vector is not None:
        cosines = np.concatenate(list(groups.values()), dtype=np.float32) @ query.vector
        starts = np.cumsum([0, *map(len, groups.values())])[:-1]
        sum_lengths = [entries[n].length_of_vector_sum for n in groups]
        nearest[list(groups)] = query.above_baseline(np.maximum.reduceat(cosines, starts))
        centre[list(groups)] = query.above_baseline(np.add.reduceat(cosines, starts) / sum_lengths)
    return [nearest, centre]


def _by_words(query: Query, entries: Sequence[Entry], statistics: Statistics) -> list[Scores]:
    if not len(query.ids):
        return [np.zeros(len(entries))] * 4
    terms = np.frombuffer(b"".join(entry.packed_terms for entry in entries), TERM)
    owners = np.repeat(np.arange(len(entries)), [len(entry.terms) for entry in entries])
    counts, asked = terms["weight"].astype(np.float64), _look_up(terms["id"], query.ids, query.weights)
    in_label = terms["part"] > 0

    # BM25, as a share of the most that this question could score.
    lengths = np.array([entry.length for entry in entries]) / statistics.mean_length
    damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * lengths)
    gains = ~in_label * asked * counts / (counts + damping[owners])
    coverage = np.bincount(owners, gains, len(entries)) / query.weights.sum()
    asked_ideas = query.weights[query.ids < IDEA_IDS]
    ideas = np.bincount(owners, gains * (terms["id"] < IDEA_IDS), len(entries)) / (asked_ideas.sum() or 1)

    starts = np.cumsum([0, *(len(entry.content.labels) for entry in entries)])
    labels = starts[owners[in_label]] + terms["part"][in_label] - 1
    ids, asked = terms["id"][in_label], asked[in_label]
    weights = np.minimum(counts[in_label], 1) * statistics.rarity(ids)

    def best_label(theirs: Scores, ours: Scores) -> Scores:
        """A TF-IDF cosine: unlike BM25 it also asks how much of the label the question covers."""
        norms = np.sqrt(np.bincount(labels, theirs**2, starts[-1])) * np.linalg.norm(ours)
        cosines = np.bincount(labels, theirs * asked, starts[-1]) / np.maximum(norms, 1e-9)
        return np.maximum.reduceat(cosines, starts[:-1])

    by_ideas = best_label(weights * (ids < IDEA_IDS), asked_ideas)
    return [ideas, coverage, best_label(weights, query.weights), by_ideas]


def _look_up(ids: NDArray[np.uint32], keys: NDArray[np.uint32], values: NDArray[Any]) -> Scores:
    """The value of each id among the sorted keys, or 0."""
    places = np.minimum(np.searchsorted(keys, ids), len(keys) - 1)
    return np.where(keys[places] == ids, values[places], 0.0)
