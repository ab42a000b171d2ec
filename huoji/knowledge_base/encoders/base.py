"""What every encoder offers, and the batching that they share."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from itertools import islice
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from huoji.text.normalizing import simplify

Vectors = NDArray[np.float32]
REMEMBERED_TEXTS = 2048
MAX_CHARACTERS = 2000


class Encoder(Protocol):
    @property
    def name(self) -> str:
        """Vectors can be compared only if they were made under the same name."""

    async def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of unit length for each text. May raise `EncoderUnavailable`."""


class EncoderUnavailable(Exception):
    pass


class BatchingEncoder:
    """Encodes what waits together in one batch, with no delay to collect it, and remembers recent texts."""

    def __init__(
        self,
        name: str,
        encode: Callable[[list[str]], Awaitable[Vectors]],
        batch_size: int,
        batch_bytes: int | None = None,
    ) -> None:
        """`batch_bytes` bounds one caller's share of a batch, where the time taken grows with the text."""
        self.name = name
        self._encode = encode
        self._batch_size = batch_size
        self._batch_bytes = batch_bytes
        self._recent: OrderedDict[str, Vectors] = OrderedDict()
        self._waiting: dict[str, asyncio.Future[Vectors | None]] = {}
        self._worker: asyncio.Task[None] | None = None
        self._failure: Exception | None = None

    async def embed(self, texts: Sequence[str]) -> Vectors:
        rows: dict[int, Vectors] = {}
        # A batch at a time, so that a customer's message never queues behind a whole document.
        for batch in self._batches(texts):
            asked = {n: self._ask(simplify(texts[n][:MAX_CHARACTERS]).strip()) for n in batch}
            for n, future in asked.items():
                row = await asyncio.shield(future)  # Other callers may wait for the same text.
                if row is None:
                    raise EncoderUnavailable(str(self._failure)) from self._failure
                rows[n] = row
        return np.stack([rows[n] for n in range(len(texts))]) if rows else np.empty((0, 0), np.float32)

    def _batches(self, texts: Sequence[str]) -> Iterator[list[int]]:
        """The texts' positions. Bytes stand for tokens, of which both languages have one to about four."""
        limit = self._batch_bytes or 0
        sizes = [len(text.encode(errors="replace")) if limit else 0 for text in texts]
        batch: list[int] = []
        for n in sorted(range(len(texts)), key=sizes.__getitem__):  # A batch is padded to its longest text.
            if len(batch) == self._batch_size or (batch and (len(batch) + 1) * sizes[n] > limit):
                yield batch
                batch = []
            batch.append(n)
        if batch:
            yield batch

    def _ask(self, text: str) -> asyncio.Future[Vectors | None]:
        future: asyncio.Future[Vectors | None] = asyncio.get_running_loop().create_future()
        if text in self._recent:
            self._recent.move_to_end(text)
            future.set_result(self._recent[text])
            return future
        if self._worker is None or self._worker.done():
            self._waiting.clear()
            self._worker = asyncio.create_task(self._work())
        return self._waiting.setdefault(text, future)

    async def _work(self) -> None:
        while texts := list(islice(self._waiting, self._batch_size)):
            try:
                rows = list(zip(texts, unit(await self._encode(texts)), strict=True))
            except Exception as failure:
                self._failure = failure
                while self._waiting:
                    self._waiting.popitem()[1].set_result(None)
                return
            for text, row in rows:
                self._recent[text] = row.copy()
                self._waiting.pop(text).set_result(row)
            while len(self._recent) > REMEMBERED_TEXTS:
                self._recent.popitem(last=False)


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)
