"""Qdrant picks the few passages that are worth scoring in full."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

MEANING, WORDS = "meaning", "words"


@dataclass(frozen=True)
class Probe:
    """A passage or a question, as a dense and a sparse vector."""

    meaning: list[float] | None
    terms: list[int]
    weights: list[float]


class IndexUnavailable(Exception):
    pass


class Index(Protocol):
    """Any method may raise `IndexUnavailable`."""

    async def open(self, name: str, dimensions: int) -> set[int]:
        """Use the collection of this name, making it if need be. Returns the ids that it holds."""

    async def add(self, name: str, points: Sequence[tuple[int, Probe]]) -> None: ...

    async def remove(self, name: str, ids: Collection[int]) -> None: ...

    async def nearest(self, name: str, probe: Probe, limit: int) -> set[int]:
        """Up to `limit` ids by meaning, and as many by words."""

    async def close(self) -> None: ...
