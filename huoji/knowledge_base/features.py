"""Passages' terms, vectors and links: made once, and kept in the database for every process."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from itertools import accumulate

import numpy as np
import structlog
from numpy.typing import NDArray

from huoji.knowledge_base.encoders import Encoder, EncoderUnavailable
from huoji.knowledge_base.entries import Content, Entry, Link, Source
from huoji.knowledge_base.lexicon import Lexicon
from huoji.knowledge_base.repository.features import FeatureRepository
from huoji.knowledge_base.standard import linking

MAKE_BATCH = 16
_Make = Callable[[Sequence[Content]], Awaitable[list[bytes]]]

log = structlog.get_logger()


class Features:
    def __init__(self, repository: FeatureRepository, lexicon: Lexicon, encoder: Encoder | None) -> None:
        self._repository = repository
        self._lexicon = lexicon
        self._encoder = encoder
        self._dimensions = 0
        self.name = f"{lexicon.name} {encoder and encoder.name}"

    async def entries(self, passages: Sequence[tuple[Source, Content]]) -> list[Entry]:
        """Makes what is missing. If the encoder fails, some entries have no vectors."""
        contents = {content.key: content for _, content in passages}
        terms = await self._cached(f"terms {self._lexicon.name}", contents, self._make_terms)
        links = await self._cached(f"links {linking.version()}", contents, _make_links)
        vectors = {}
        if contents and (maker := await self._vector_maker()):
            vectors = await self._cached(maker, contents, self._make_vectors)
        return [
            Entry(
                source.of(content),
                content,
                terms[content.key],
                _unpack(vectors.get(content.key)),
                _links(links[content.key]),
            )
            for source, content in passages
        ]

    async def _vector_maker(self) -> str:
        """With the vectors' length, since two endpoints may give different models one name."""
        if self._encoder and not self._dimensions:
            with suppress(EncoderUnavailable):
                self._dimensions = (await self._encoder.embed(["."])).shape[1]
        return (
            f"vectors {self._encoder.name} {self._dimensions}" if self._encoder and self._dimensions else ""
        )

    async def _cached(self, maker: str, contents: dict[str, Content], make: _Make) -> dict[str, bytes]:
        found = await self._repository.get(maker, list(contents))
        missing = [key for key in contents if key not in found]
        for start in range(0, len(missing), MAKE_BATCH):
            batch = missing[start : start + MAKE_BATCH]
            try:
                made = dict(zip(batch, await make([contents[key] for key in batch]), strict=True))
            except EncoderUnavailable as failure:
                log.warning("Some passages are found by keywords alone for now.", reason=str(failure))
                break
            await self._repository.add(maker, made)
            found |= made
        return found

    async def _make_terms(self, contents: Sequence[Content]) -> list[bytes]:
        return await asyncio.to_thread(lambda: [each.terms(self._lexicon).tobytes() for each in contents])

    async def _make_vectors(self, contents: Sequence[Content]) -> list[bytes]:
        assert self._encoder
        texts = [content.texts_to_embed() for content in contents]
        vectors = await self._encoder.embed([text for group in texts for text in group])
        if vectors.shape[1] != self._dimensions:
            raise EncoderUnavailable("The endpoint's model has changed; restart to rebuild the index.")
        groups = np.split(vectors.astype("<f2"), list(accumulate(map(len, texts)))[:-1])
        return [len(group).to_bytes(4) + group.tobytes() for group in groups]


async def _make_links(contents: Sequence[Content]) -> list[bytes]:
    return await asyncio.to_thread(lambda: [json.dumps(linking.links_of(each)).encode() for each in contents])


def _links(value: bytes) -> dict[str, Link]:
    return {question: Link(*link) for question, link in json.loads(value).items()}


def _unpack(value: bytes | None) -> NDArray[np.float16] | None:
    if value is None:
        return None
    return np.frombuffer(value, "<f2", offset=4).reshape(int.from_bytes(value[:4]), -1)
