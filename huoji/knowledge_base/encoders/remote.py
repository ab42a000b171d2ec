"""Embeddings from an OpenAI-compatible endpoint."""

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from huoji.knowledge_base.encoders.base import BatchingEncoder, Vectors
from huoji.knowledge_base.endpoint import Endpoint
from huoji.text.masking import mask

BATCH_SIZE = 10  # The most that DashScope takes.
LONGEST_TEXT = 500  # Many hosted models refuse more than 512 tokens.


class _Embedding(BaseModel):
    index: int = 0
    embedding: list[FiniteFloat] = Field(min_length=1)


class _Embeddings(BaseModel):
    data: list[_Embedding]


class RemoteEncoder(BatchingEncoder):
    def __init__(self, base_url: str, model: str, api_key: str | None = None, timeout: float = 10) -> None:
        super().__init__(f"endpoint:{model}", self._request, BATCH_SIZE)
        self._model = model
        self._endpoint = Endpoint(base_url, "/embeddings", api_key, timeout)

    async def _request(self, texts: list[str]) -> Vectors:
        inputs = [mask(text)[:LONGEST_TEXT] or "." for text in texts]  # An empty string is refused.
        body = {"model": self._model, "input": inputs, "encoding_format": "float"}
        answer = await self._endpoint.post(dict(body), _Embeddings)
        return np.array([row.embedding for row in sorted(answer.data, key=lambda row: row.index)], np.float32)

    async def close(self) -> None:
        await self._endpoint.close()
