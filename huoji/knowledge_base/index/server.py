"""A Qdrant server, which a shop's processes share."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

from qdrant_client import AsyncQdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ApiException

from huoji.knowledge_base.index import MEANING, WORDS, IndexUnavailable, Probe

TIMEOUT_SECONDS = 5
PAGE = 5000


def client_for(url: str, api_key: str | None, seconds: int) -> AsyncQdrantClient:
    """Without a port in the address, HTTPS goes to 443 and HTTP to Qdrant's own."""
    port = 443 if url.lower().startswith("https:") else 6333
    return AsyncQdrantClient(url, port=port, api_key=api_key, timeout=seconds, check_compatibility=False)


class ServerIndex:
    def __init__(self, client: AsyncQdrantClient) -> None:
        self._client = client

    @classmethod
    def at(cls, url: str, api_key: str | None = None) -> Self:
        return cls(client_for(url, api_key, TIMEOUT_SECONDS))

    async def open(self, name: str, dimensions: int) -> set[int]:
        with _reported():
            if not await self._client.collection_exists(name):
                await self._client.create_collection(
                    name,
                    {MEANING: models.VectorParams(size=dimensions, distance=models.Distance.DOT)},
                    sparse_vectors_config={WORDS: models.SparseVectorParams()},
                )
            ids: set[int] = set()
            offset = None
            while True:
                page, offset = await self._client.scroll(name, limit=PAGE, offset=offset, with_payload=False)
                ids.update(int(point.id) for point in page)
                if offset is None:
                    return ids

    async def add(self, name: str, points: Sequence[tuple[int, Probe]]) -> None:
        rows = [models.PointStruct(id=number, vector=_vectors(probe)) for number, probe in points]
        with _reported():
            await self._client.upsert(name, rows)

    async def remove(self, name: str, ids: Collection[int]) -> None:
        with _reported():
            await self._client.delete(name, models.PointIdsList(points=list(ids)))

    async def nearest(self, name: str, probe: Probe, limit: int) -> set[int]:
        requests = [
            models.QueryRequest(query=vector, using=using, limit=limit)
            for using, vector in _vectors(probe).items()
        ]
        with _reported():
            answers = await self._client.query_batch_points(name, requests)
        return {int(point.id) for answer in answers for point in answer.points}

    async def close(self) -> None:
        await self._client.close()


def _vectors(probe: Probe) -> dict[str, Any]:
    sparse = {WORDS: models.SparseVector(indices=probe.terms, values=probe.weights)}
    return {**sparse, MEANING: probe.meaning} if probe.meaning else sparse


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except (ApiException, QdrantException) as failure:
        raise IndexUnavailable(str(failure) or type(failure).__name__) from failure
