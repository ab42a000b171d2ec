"""Qdrant's engine inside this process, on shards that no other process opens and that nobody keeps."""

import asyncio
import shutil
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import qdrant_edge as edge
from filelock import FileLock, Timeout

from huoji.files.content import MEGABYTE
from huoji.files.disk import room_at
from huoji.knowledge_base.index import MEANING, WORDS, IndexUnavailable, Probe

ROOM_TO_WRITE = 32 * MEGABYTE
"""One call writes about a megabyte. The rest is for whatever else is filling the disk meanwhile."""


class EdgeIndex:
    """The engine holds the GIL, so a thread would gain nothing: callers keep each call small instead."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._claim: FileLock | None = None
        self._shards: dict[str, tuple[edge.EdgeShard, str]] = {}
        with suppress(OSError):  # on a full disk, `open` tries again
            self._own_folder()

    async def open(self, name: str, dimensions: int) -> set[int]:
        config = edge.EdgeConfig(
            vectors={MEANING: edge.EdgeVectorParams(dimensions, edge.Distance.Dot)},
            sparse_vectors={WORDS: edge.EdgeSparseVectorParams()},
            wal_enabled=False,
            max_search_threads=1,
        )
        with self._given_room():
            if name in self._shards:
                shard, folder = self._shards.pop(name)
                shard.close()
                await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
            folder = tempfile.mkdtemp(dir=self._own_folder())
            self._shards[name] = edge.EdgeShard.create(folder, config), folder
        return set()

    async def add(self, name: str, points: Sequence[tuple[int, Probe]]) -> None:
        rows = [edge.Point(number, _vectors(probe)) for number, probe in points]
        with self._given_room():
            self._shards[name][0].update(edge.UpdateOperation.upsert_points(rows))

    async def remove(self, name: str, ids: Collection[int]) -> None:
        with self._given_room():
            self._shards[name][0].update(edge.UpdateOperation.delete_points(list(ids)))

    async def nearest(self, name: str, probe: Probe, limit: int) -> set[int]:
        requests = (
            edge.QueryRequest(limit, query=edge.Query.Nearest(vector, using=using))
            for using, vector in _vectors(probe).items()
        )
        return {int(point.id) for request in requests for point in self._shards[name][0].query(request)}

    async def close(self) -> None:
        while self._shards:
            self._shards.popitem()[1][0].close()
        if self._claim:
            self._claim.release()
            await asyncio.to_thread(shutil.rmtree, self._own_folder(), ignore_errors=True)

    @contextmanager
    def _given_room(self) -> Iterator[None]:
        """A shard's files are sparse and mapped into memory: a write that finds no room kills the process."""
        try:
            if room_at(self._scratch).lacks(ROOM_TO_WRITE):
                raise IndexUnavailable(f"the disk has less than {ROOM_TO_WRITE // MEGABYTE} MB free")
            yield
        except Exception as error:  # the engine has no error type of its own
            raise IndexUnavailable(str(error)) from error

    def _own_folder(self) -> Path:
        if self._claim is None:
            self._scratch.mkdir(parents=True, exist_ok=True)
            with FileLock(self._scratch / "sweep.lock"):
                _sweep(self._scratch)
                folder = Path(tempfile.mkdtemp(prefix="shards-", dir=self._scratch))
                claim = FileLock(folder / "owner.lock", thread_local=False)
                claim.acquire()
            self._claim = claim
        return Path(self._claim.lock_file).parent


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
