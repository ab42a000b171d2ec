"""An OpenAI-compatible /embeddings endpoint, and a /rerank one, with the strictest provider's limits."""

import asyncio
import zlib
from dataclasses import dataclass, field

from aiohttp import web
from aiohttp.test_utils import TestServer

MAX_BATCH = 10


@dataclass
class EmbeddingsStandIn:
    api_key: str = "stand-in-key"
    dimensions: int = 64
    offset: float = 0
    """Added to every component: many hosted models find even unrelated texts much alike."""
    failure: int | str | None = None
    """An HTTP status, "hang" or "garbage"."""
    favourite: str = ""
    """The reranker puts documents that contain this first."""
    batches: list[list[str]] = field(default_factory=list)
    calls: int = 0

    async def __aenter__(self):
        app = web.Application(middlewares=[self._guard])
        app.router.add_post("/v1/embeddings", self._embed)
        app.router.add_post("/v1/rerank", self._rerank)
        app.router.add_post("/compatible-api/v1/reranks", self._rerank)  # DashScope
        self._closing = asyncio.Event()
        self._server = TestServer(app, host="127.0.0.1")
        await self._server.start_server()
        self.url = str(self._server.make_url("/v1"))
        return self

    async def __aexit__(self, *_):
        self._closing.set()
        await self._server.close()

    @web.middleware
    async def _guard(self, request, handler):
        self.calls += 1
        if request.headers.get("Authorization") != f"Bearer {self.api_key}":
            return _error(401, "Incorrect API key provided")
        if self.failure == "hang":
            await self._closing.wait()
        if self.failure == "garbage":
            return web.Response(text="<html>Sign in to this network</html>")
        if isinstance(self.failure, int):
            return _error(self.failure, "Try again later")
        return await handler(request)

    async def _embed(self, request):
        texts = (await request.json())["input"]
        if len(texts) > MAX_BATCH or not all(isinstance(text, str) and text for text in texts):
            return _error(400, f"input must be at most {MAX_BATCH} strings, none of them empty")
        self.batches.append(texts)
        rows = [{"index": n, "embedding": self._vector(text)} for n, text in enumerate(texts)]
        return web.json_response({"data": rows[::-1]})

    def _vector(self, text):
        """Texts are alike as far as they share characters."""
        vector, letters = [self.offset] * self.dimensions, set(text)
        for letter in letters:
            code = zlib.crc32(letter.encode())
            vector[code % self.dimensions] += (1 if code >> 31 else -1) / len(letters) ** 0.5
        return vector

    async def _rerank(self, request):
        documents = (await request.json())["documents"]
        rows = [
            {"index": n, "relevance_score": float(self.favourite in text)} for n, text in enumerate(documents)
        ]
        return web.json_response({"results": sorted(rows, key=lambda row: -row["relevance_score"])})


def _error(status, message):
    return web.json_response({"error": {"message": message}}, status=status)
