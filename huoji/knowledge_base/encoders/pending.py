"""The local encoder for a server, which answers customers while it is being prepared."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from huoji.knowledge_base.encoders.base import Encoder, EncoderUnavailable, Vectors
from huoji.knowledge_base.encoders.local import prepare_local_encoder, warn_of_missing_encoder
from huoji.knowledge_base.progress import Progress

FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 15.0, 600.0


class PendingEncoder:
    """Unavailable until `arrived` is set, and its name is final only from then."""

    def __init__(self, model: str, cache_dir: Path | None = None) -> None:
        self._model = model
        self._cache_dir = cache_dir
        self._encoder: Encoder | None = None
        self.arrived = asyncio.Event()
        self.problem: str | None = None
        """Why the last attempt failed, until the next one gets somewhere."""

    @property
    def name(self) -> str:
        return self._encoder.name if self._encoder else self._model

    async def embed(self, texts: Sequence[str]) -> Vectors:
        if self._encoder is None:
            raise EncoderUnavailable("The encoder is not ready yet.")
        return await self._encoder.embed(texts)

    async def prepare(self, progress: Progress) -> None:
        """Tries until it has the encoder, with longer and longer pauses."""

        def report(done: int, total: int, name: str) -> None:
            self.problem = None
            progress(done, total, name)

        pause = FIRST_RETRY_SECONDS
        while self._encoder is None:
            try:
                self._encoder = await prepare_local_encoder(self._model, self._cache_dir, report)
            except EncoderUnavailable as failure:
                self.problem = str(failure)
                warn_of_missing_encoder(self._model, failure, retry_in_seconds=round(pause))
                await asyncio.sleep(pause)
                pause = min(2 * pause, LONGEST_RETRY_SECONDS)
        self.problem = None
        self.arrived.set()
