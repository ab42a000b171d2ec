"""Qdrant's engine inside this process, on shards that no other process opens and that nobody keeps."""

import asyncio
import shutil
import tempfile
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import qdrant_edge as edge
from filelock import FileLock, Timeout

from huoji.knowledge_base.index import MEANING, WORDS, Probe


class EdgeIndex:
    """The engine holds the GIL, so a thread would gain nothing: callers keep each call small instead."""

    def __init__(self, scratch: Path) -> None:
        scratch.mkdir(parents=True, exist_ok=True)
        with FileLock(scratch / "sweep.lock"):
            _sweep(scratch)
            self._folder = Path(tempfile.mkdtemp(prefix="shards-", dir=scratch))
            self._claim = FileLock(self._folder / "owner.lock", thread_local=False)
            self._claim.acquire()
        self._shards: dict[str, edge.EdgeShard] = {}

    async def open(self, name: str, dimensions: int) -> set[int]:
        if name in self._shards:
            self._shards.pop(name).close()
        config = edge.EdgeConfig(
            vectors={MEANING: edge.EdgeVectorParams(dimensions, edge.Distance.Dot)},
            sparse_vectors={WORDS: edge.EdgeSparseVectorParams()},
            wal_enabled=False,
            max_search_threads=1,
        )
        self._shards[name] = edge.EdgeShard.create(tempfile.mkdtemp(dir=self._folder), config)
        return set()

    async def add(self, name: str, points: Sequence[tuple[int, Probe]]) -> None:
        rows = [edge.Point(number, _vectors(probe)) for number, probe in points]
        self._shards[name].update(edge.UpdateOperation.upsert_points(rows))

    async def remove(self, name: str, ids: Collection[int]) -> None:
        self._shards[name].update(edge.UpdateOperation.delete_points(list(ids)))

    async def nearest(self, name: str, probe: Probe, limit: int) -> set[int]:
        requests = (
            edge.QueryRequest(limit, query=edge.Query.Nearest(vector, using=using))
            for using, vector in _vectors(probe).items()
        )
        return {int(point.id) for request in requests for point in self._shards[name].query(request)}

    async def close(self) -> None:
        while self._shards:
            self._shards.popitem()[1].close()
        self._claim.release()
        await asyncio.to_thread(shutil.rmtree, self._folder, ignore_errors=True)


def _vectors(probe: Probe) -> dict[str, Any]:
    sparse = {WORDS: edge.SparseVector(probe.terms, probe.weights)}
    return {**sparse, MEANING: probe.meaning} if probe.meaning else sparse


def _sweep(scratch: Path) -> None:
    """Remove what killed processes left behind."""
    for folder in scratch.glob("shards-*"):
        with suppress(Timeout, OSError):
            with FileLock(folder / "owner.lock", timeout=0):
                pass
            shutil.rmtree(folder)
