"""Kernel ridge regression from a message's terms and vector to its label.

Two messages are alike by the sum of two measures: the cosine of their TF-IDF terms, and a Gaussian of
the distance between their vectors. Fitting is one linear solve, so it is quick and has no randomness.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from huoji.agents.understanding.intents.features import terms
from huoji.agents.understanding.intents.labels import Label
from huoji.knowledge_base.encoders.base import Vectors, unit

LABELS = tuple(Label)
# Chosen by leave-one-out validation on the shipped examples.
RIDGE = 0.3
VECTOR_WEIGHT = 4.0
SHARPNESS = 11.0  # Turns scores into probabilities that match how often they are right.

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Model:
    vocabulary: NDArray[np.str_]  # one string, with a term a line
    rarity: Floats  # of each term
    term_weights: Floats  # terms x labels
    centre: Vectors  # of the examples: encoders differ in how much all their vectors have in common
    vectors: Vectors  # of the examples, centred; empty if fitted without them
    example_weights: Floats  # examples x labels

    @classmethod
    def fit(cls, texts: Sequence[str], labels: Sequence[Label], vectors: Vectors | None) -> Self:
        holders = _holders(texts)
        rarity = np.array([1 + np.log(len(texts) / len(rows)) for rows in holders.values()], np.float32)
        likeness = np.zeros((len(texts), len(texts)), np.float32)
        for rows, weight in zip(holders.values(), rarity, strict=True):
            likeness[np.ix_(rows, rows)] += weight**2
        lengths = np.sqrt(np.maximum(likeness.diagonal(), 1))[:, None]
        likeness /= lengths
        likeness /= lengths.T

        centre = centred = np.empty(0, np.float32)
        if vectors is not None:
            centre = vectors.mean(axis=0)
            centred = unit(vectors - centre)
            likeness += _closeness(centred @ centred.T)

        likeness[np.diag_indices_from(likeness)] += RIDGE
        wanted = np.eye(len(LABELS), dtype=np.float32)[[LABELS.index(label) for label in labels]]
        weights = np.linalg.solve(likeness, wanted).astype(np.float32)
        shares = weights / lengths
        term_weights = np.stack([shares[rows].sum(axis=0) for rows in holders.values()]) * rarity[:, None]
        return cls(np.array("\n".join(holders)), rarity, term_weights, centre, centred, weights)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {term: row for row, term in enumerate(self.vocabulary.item().split("\n"))}

    def probabilities(self, text: str, vector: Vectors | None) -> dict[Label, float]:
        found = terms(text)
        rows = sorted(self._rows[term] for term in found if term in self._rows)
        rarity = self.rarity[rows]
        # Unknown terms count towards the length, so that a mostly unknown message is unsure.
        squared_length = rarity @ rarity + (len(found) - len(rows)) * self.rarity.max() ** 2
        scores = rarity @ self.term_weights[rows] / np.sqrt(max(squared_length, 1))
        if vector is not None:
            # Not a matrix product, which wakes threads that cost more than the sum itself.
            cosines = np.vecdot(self.vectors, unit(vector - self.centre))
            scores += _closeness(cosines) @ self.example_weights
        odds = np.exp(SHARPNESS * (scores - scores.max()))
        return dict(zip(LABELS, (odds / odds.sum()).tolist(), strict=True))


def _holders(texts: Sequence[str]) -> dict[str, list[int]]:
    """For each term, the texts that hold it."""
    holders = defaultdict(list)
    for row, text in enumerate(texts):
        for term in sorted(terms(text)):
            holders[term].append(row)
    return holders


def _closeness(cosines: Floats) -> Floats:
    return np.asarray(VECTOR_WEIGHT * np.exp(cosines - 1), np.float32)
