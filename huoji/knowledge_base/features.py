"""Passages' terms, vectors and links: made once, and kept in the database for every process."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from huoji.files.content import unforeseen
from huoji.knowledge_base.encoders import Encoder, EncoderUnavailable
from huoji.knowledge_base.entries import Content, Entry, Link, Source
from huoji.knowledge_base.lexicon import Lexicon
from huoji.knowledge_base.progress import Progress
from huoji.knowledge_base.repository.features import FeatureRepository
from huoji.knowledge_base.standard import linking

MAKE_BATCH = 16
_Make = Callable[[Sequence[Content]], Awaitable[list[bytes]]]


class Features:
    def __init__(self, repository: FeatureRepository, lexicon: Lexicon, encoder: Encoder | None) -> None:
        self._repository = repository
        self._lexicon = lexicon
        self._encoder = encoder
        self._dimensions = 0

    @property
    def name(self) -> str:
        return f"{self._lexicon.name} {self._encoder and self._encoder.name}"

    async def entries(self, passages: Sequence[tuple[Source, Content]]) -> list[Entry]:
        """Without vectors. Makes the terms and links that are missing, and may raise `UnreadableFile`."""
        contents = await asyncio.to_thread(lambda: {content.key: content for _, content in passages})
        terms = await self._cached(f"terms {self._lexicon.name}", contents, self._make_terms)
        links = await self._cached(f"links {linking.version()}", contents, _make_links)
        return await asyncio.to_thread(
            lambda: [
                Entry(source.of(content), content, terms[content.key], None, _links(links[content.key]))
                for source, content in passages
            ]
        )

    async def stored_vectors(self, entries: Sequence[Entry]) -> dict[str, NDArray[np.float16]]:
        """By passage key: those that any process has made with this encoder."""
        if not (entries and (maker := await self._vector_maker())):
            return {}
        found = await self._repository.get(maker, [entry.content.key for entry in entries])
        return {key: _unpack(value) for key, value in found.items()}

    async def embed(self, entries: Sequence[Entry], progress: Progress | None = None) -> None:
        """Makes and stores the vectors that are missing. Raises `EncoderUnavailable`."""
        if not (maker := await self._vector_maker()):
            raise EncoderUnavailable("The encoder does not answer.")
        contents = {entry.content.key: entry.content for entry in entries}
        await self._cached(maker, contents, self._make_vectors, progress)

    async def _vector_maker(self) -> str:
        """With the vectors' length, since two endpoints may give different models one name."""
        if self._encoder and not self._dimensions:
            with suppress(EncoderUnavailable):
                self._dimensions = (await self._encoder.embed(["."])).shape[1]
        return (
            f"vectors {self._encoder.name} {self._dimensions}" if self._encoder and self._dimensions else ""
        )

    async def _cached(
        self, maker: str, contents: dict[str, Content], make: _Make, progress: Progress | None = None
    ) -> dict[str, bytes]:
        found = await self._repository.get(maker, list(contents))
        missing = [key for key in contents if key not in found]
        for start in range(0, len(missing), MAKE_BATCH):
            if progress:
                progress(len(found), len(contents), "")
            batch = missing[start : start + MAKE_BATCH]
            made = dict(zip(batch, await make([contents[key] for key in batch]), strict=True))
            await self._repository.add(maker, made)
            found |= made
        if progress and missing:
            progress(len(contents), len(contents), "")
        return found

    async def _make_terms(self, contents: Sequence[Content]) -> list[bytes]:
        return await _for_each(contents, lambda each: each.terms(self._lexicon).tobytes())

    async def _make_vectors(self, contents: Sequence[Content]) -> list[bytes]:
        assert self._encoder
        texts = [content.texts_to_embed() for content in contents]
        vectors = await self._encoder.embed([text for group in texts for text in group])
        if vectors.shape[1] != self._dimensions:
            raise EncoderUnavailable("The endpoint's model has changed; restart to rebuild the index.")
        groups = np.split(vectors.astype("<f2"), list(accumulate(map(len, texts)))[:-1])
        return [len(group).to_bytes(4) + group.tobytes() for group in groups]


async def _make_links(contents: Sequence[Content]) -> list[bytes]:
    return await _for_each(contents, lambda each: json.dumps(linking.links_of(each)).encode())


async def _for_each(contents: Sequence[Content], make: Callable[[Content], bytes]) -> list[bytes]:
    try:
        return await asyncio.to_thread(lambda: [make(each) for each in contents])
    except Exception as failure:  # Nothing but the text goes in, so the text is the cause.
        raise unforeseen(failure) from failure


def _links(value: bytes) -> dict[str, Link]:
    return {question: Link(*link) for question, link in json.loads(value).items()}


def _unpack(value: bytes) -> NDArray[np.float16]:
    return np.frombuffer(value, "<f2", offset=4).reshape(int.from_bytes(value[:4]), -1)
