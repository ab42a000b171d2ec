"""Which standard question a message asks: softmax regression on pieces of words. It needs no encoder."""

import re
import threading
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from huoji.knowledge_base.array_cache import read_arrays, write_arrays
from huoji.knowledge_base.lexicon import Lexicon
from huoji.knowledge_base.standard.cues import names_in, spaced
from huoji.knowledge_base.standard.library import fingerprint, other_messages, questions
from huoji.text.normalizing import is_chinese

SURE = 0.6
LONGEST = 200
PASSES, STEP, DROPOUT = 6, 6.0, 0.2
SHARPNESS = 0.8  # Makes the probabilities match how often they are right, in cross-validation.
IDEA_WEIGHT, STEM_WEIGHT, PIECE_WEIGHT = 1.5, 1.3, 0.4

_NUMBER = re.compile(r"\d+")
_loading = threading.Lock()


@dataclass(frozen=True)
class Recognition:
    question: str | None
    """The likeliest standard question; None if the message most likely asks none."""
    confidence: float
    probabilities: dict[str, float] = field(default_factory=dict, repr=False)
    """Of each question that is at all likely."""

    @property
    def sure(self) -> bool:
        return self.question is not None and self.confidence >= SURE


NO_OPINION = Recognition(None, 0)


@dataclass(frozen=True)
class Recogniser:
    ids: NDArray[np.uint32]
    """The hashes of the known features, in ascending order."""
    rarity: NDArray[np.float32]
    weights: NDArray[np.float16]
    """A row for each feature; a column for each question, and a last one for all other messages."""

    @classmethod
    def fit(cls, examples: Sequence[tuple[str, str | None]]) -> Self:
        """Stochastic gradient descent. Features are dropped at random, so that no one word decides."""
        columns = {name: n for n, name in enumerate([*questions(), None])}
        found = [_features(text) for text, _ in examples]
        ids, counts = np.unique(np.concatenate([hashes for hashes, _ in found]), return_counts=True)
        rarity = (1 + np.log(len(examples) / counts) / 4).astype(np.float32)
        inputs = [_vector(ids, rarity, *each) for each in found]
        weights = np.zeros((len(ids), len(columns)), np.float32)
        random = np.random.default_rng(0)
        for done in range(PASSES):
            for n in random.permutation(len(examples)).tolist():
                rows, values = inputs[n]
                values = values * (random.random(len(rows)) > DROPOUT)
                block = weights[rows]
                error = _softmax(values @ block)
                error[columns[examples[n][1]]] -= 1
                weights[rows] = block - (STEP * (1 - done / PASSES) * values)[:, None] * error
        return cls(ids, rarity, weights.astype(np.float16))

    def recognise(self, text: str) -> Recognition:
        rows, values = _vector(self.ids, self.rarity, *_features(text))
        if not len(rows):
            return NO_OPINION
        chances = _softmax(SHARPNESS * values @ self.weights[rows].astype(np.float32))
        names, best = [*questions(), None], int(chances.argmax())
        likely = {name: p for name, p in zip(names, chances.tolist(), strict=True) if name and p >= 0.01}
        return Recognition(names[best], float(chances[best]), likely)


def examples() -> list[tuple[str, str | None]]:
    """Shops' headings are among them, since the same model reads a shop's own titles."""
    asked = [
        (text, each.id)
        for each in questions().values()
        for texts in (*each.phrasings.values(), each.title.values(), each.headings)
        for text in texts
    ]
    return [*asked, *((text, None) for text in other_messages())]


def recogniser() -> Recogniser:
    """The shipped one. The first call on a machine fits it, which takes a few seconds."""
    with _loading:
        return _load(user_cache_path("huoji"))


@cache
def _load(folder: Path) -> Recogniser:
    file = folder / f"standard-questions-{fingerprint('recogniser', 'cues')}-{_lexicon().name}.npz"
    if kept := read_arrays(file, [each.name for each in fields(Recogniser)]):
        return Recogniser(**kept)
    fitted = Recogniser.fit(examples())
    with suppress(OSError):  # Where nothing can be written, each start fits it again.
        write_arrays(file, vars(fitted))
    return fitted


@cache
def _lexicon() -> Lexicon:
    """Without a shop's synonyms, so that one model serves every shop."""
    return Lexicon()


def _features(text: str) -> tuple[NDArray[np.uint32], NDArray[np.float32]]:
    text = text[:LONGEST]
    tokens = _NUMBER.sub("0", spaced(text)).split()
    found = dict.fromkeys(_lexicon().ideas(text), IDEA_WEIGHT)
    found |= {f"<{kind}>": IDEA_WEIGHT for kind, _ in names_in(text)}
    for token in tokens:
        if is_chinese(token):
            found |= dict.fromkeys((*token, *_pieces(token, 2)), 1.0)
            found |= dict.fromkeys(_pieces(token, 3), PIECE_WEIGHT)
        else:
            found |= dict.fromkeys(_pieces(f"[{token}]", 4), PIECE_WEIGHT)
            found[f" {token}"] = STEM_WEIGHT
    found |= {" ".join(pair): 1.0 for pair in pairwise(tokens) if not any(map(is_chinese, pair))}
    hashed = {zlib.crc32(feature.encode()): weight for feature, weight in found.items()}
    return np.array(list(hashed), np.uint32), np.array(list(hashed.values()), np.float32)


def _pieces(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(len(text) - size + 1)]


def _vector(
    ids: NDArray[np.uint32],
    rarity: NDArray[np.float32],
    hashes: NDArray[np.uint32],
    weights: NDArray[np.float32],
) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """Unknown features count towards the length, so that a mostly unknown message is unsure."""
    rows = np.minimum(np.searchsorted(ids, hashes), len(ids) - 1)
    known = ids[rows] == hashes
    values = weights * np.where(known, rarity[rows], 1)
    return rows[known], (values[known] / max(float(np.linalg.norm(values)), 1)).astype(np.float32)


def _softmax(scores: NDArray[np.floating]) -> NDArray[np.float32]:
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum(), np.float32)
