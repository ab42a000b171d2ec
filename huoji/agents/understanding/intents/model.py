"""Kernel ridge regression from a message's terms and vector to its label.

Two messages are alike by the sum of two measures: the cosine of their TF-IDF terms, and a Gaussian of
the distance between their vectors. Fitting is one linear solve, so it takes seconds and has no randomness.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from huoji.agents.understanding.intents.cholesky import Floats, solve
from huoji.agents.understanding.intents.features import terms
from huoji.agents.understanding.intents.labels import Label
from huoji.knowledge_base.encoders.base import Vectors, unit

LABELS = tuple(Label)
# Chosen by leave-one-out validation on the shipped examples.
RIDGE = 0.3
OWN_RIDGE = 0.01  # A shop's own examples are fitted almost exactly, whatever shipped ones lie near.
VECTOR_WEIGHT = 4.0
SHARPNESS = 11.0  # Turns scores into probabilities that match how often they are right.


@dataclass(frozen=True)
class Model:
    vocabulary: NDArray[np.str_]  # one string, with a term a line
    rarity: Floats  # of each term
    term_weights: Floats  # terms x labels
    centre: Vectors  # of the examples: encoders differ in how much all their vectors have in common
    vectors: Vectors  # of the examples, centred; empty if fitted without them
    example_weights: Floats  # examples x labels

    @classmethod
    def fit(
        cls, texts: Sequence[str], labels: Sequence[Label], vectors: Vectors | None, own: Sequence[bool]
    ) -> Self:
        """`own` marks the texts that the shop gave."""
        index = _TermIndex(texts)
        centre = centred = np.empty(0, np.float32)
        if vectors is not None:
            centre = vectors.mean(axis=0)
            centred = unit(vectors - centre)
        ridge = np.where(own, OWN_RIDGE, RIDGE)

        def kernel(rows: slice) -> Floats:
            likeness = index.cosines(rows)
            if vectors is not None:
                likeness += _closeness(centred[rows] @ centred[: rows.stop].T)
            likeness[:, rows] += np.diag(ridge[rows])
            return likeness

        wanted = np.eye(len(LABELS), dtype=np.float32)[[LABELS.index(label) for label in labels]]
        weights = solve(kernel, wanted)
        vocabulary = np.array("\n".join(index.vocabulary))
        return cls(vocabulary, index.rarity, index.term_weights(weights), centre, centred, weights)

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


class _TermIndex:
    """The examples' TF-IDF rows of unit length, as an inverted index."""

    def __init__(self, texts: Sequence[str]) -> None:
        ids: dict[str, int] = {}
        self._terms = [
            np.array([ids.setdefault(term, len(ids)) for term in sorted(terms(text))], np.intp)
            for text in texts
        ]
        self.vocabulary = list(ids)
        every_term = np.concatenate(self._terms)
        counts = np.bincount(every_term)
        self.rarity = (1 + np.log(len(texts) / counts)).astype(np.float32)
        lengths = [max(np.linalg.norm(self.rarity[held]), 1) for held in self._terms]
        self._lengths = np.array(lengths, np.float32)
        # The texts that hold term t are _holders[_starts[t] : _starts[t + 1]].
        text_of = np.repeat(np.arange(len(texts)), [len(held) for held in self._terms])
        self._holders = text_of[np.argsort(every_term, kind="stable")]
        self._starts = np.concatenate([[0], counts.cumsum()])

    def cosines(self, rows: slice) -> Floats:
        """Between these texts and all texts up to the last of them."""
        products = np.zeros((rows.stop - rows.start, rows.stop), np.float32)
        for row, held in zip(products, self._terms[rows], strict=True):
            if holders := [self._holders[self._starts[term] : self._starts[term + 1]] for term in held]:
                squares = np.repeat(self.rarity[held] ** 2, [len(texts) for texts in holders])
                row[:] = np.bincount(np.concatenate(holders), squares, rows.stop)[: rows.stop]
        products /= self._lengths[rows, None]
        products /= self._lengths[: rows.stop]
        return products

    def term_weights(self, example_weights: Floats) -> Floats:
        """The same model with a row for each term, so that a message need not meet every example."""
        weights = np.zeros((len(self.vocabulary), example_weights.shape[1]), np.float32)
        for held, share in zip(self._terms, example_weights / self._lengths[:, None], strict=True):
            weights[held] += share
        return weights * self.rarity[:, None]


def _closeness(cosines: Floats) -> Floats:
    return np.asarray(VECTOR_WEIGHT * np.exp(cosines - 1), np.float32)
