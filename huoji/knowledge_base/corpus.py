"""This process's copy of the published passages, and the index over them."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

import structlog

from huoji import clock
from huoji.knowledge_base.editor import is_own_entry
from huoji.knowledge_base.encoders import EncoderUnavailable
from huoji.knowledge_base.entries import Entry, digest
from huoji.knowledge_base.features import Features
from huoji.knowledge_base.index import Index, IndexUnavailable, Probe
from huoji.knowledge_base.progress import Progress
from huoji.knowledge_base.repository.documents import DocumentRepository
from huoji.knowledge_base.repository.pins import Pin, PinRepository
from huoji.knowledge_base.scoring import Statistics, probe_of
from huoji.knowledge_base.standard.library import questions
from huoji.knowledge_base.standard.linking import subjects_of
from huoji.knowledge_base.standard.recogniser import recogniser

CANDIDATES, LINKED_CANDIDATES = 20, 8
BATCH = 50
FEW_PASSAGES = 16
"""So many are embedded as soon as they are published. More are left to `embed_missing`."""
WITHOUT_VECTOR = 1 << 60
"""Marks the id of a point that awaits its dense vector, so that any process can tell that it does."""
RETRY_AFTER = timedelta(seconds=30)

log = structlog.get_logger()


class Corpus:
    def __init__(
        self,
        documents: DocumentRepository,
        pins: PinRepository,
        features: Features,
        index: Index,
        *,
        encoded: bool,
    ) -> None:
        self._documents = documents
        self._pins = pins
        self._features = features
        self._index = index
        self._encoded = encoded
        self._turn = asyncio.Lock()
        self._revision = ""
        self._rest = clock.Timer()
        self._editions: dict[str, list[Entry]] = {}
        self._dated: list[Entry] = []
        # Internal passages have a collection of their own. None while the index cannot be trusted.
        self._collections: dict[bool, str] | None = None
        self._points: dict[int, Entry] = {}
        self.is_loaded = False
        self.entries: dict[int, Entry] = {}
        self.linked: dict[str, list[Entry]] = {}
        """For each standard question, the entries most strongly linked to it."""
        self.notices: dict[str, list[Entry]] = {}
        """For each standard question, the notices that affect it."""
        self.pins: dict[str, list[Entry]] = {}
        """The owner's choice for a standard question; empty if that is to give no answer."""
        self.statistics = Statistics(())
        self.unembedded = 0
        self.dimensions = 0

    @property
    def is_indexed(self) -> bool:
        return self._collections is not None or not self.entries

    async def refresh(self, *, retry: bool = False) -> bool:
        """`retry` looks for missing vectors and a lost index now, which is otherwise done now and then."""
        async with self._turn:
            if not self.is_loaded:
                await asyncio.to_thread(recogniser)  # Loaded here, so that no customer waits for it.
            identity, revision = await self._documents.state()
            lacking = self.unembedded or not self.is_indexed
            self.is_loaded |= not revision
            if revision == self._revision and not (lacking and (retry or not self._rest.is_running)):
                return False
            editions = await self._with_vectors(await self._load())
            if revision == self._revision and editions == self._editions and self.is_indexed:
                self._rest.start(RETRY_AFTER)
                return False
            entries, statistics = await asyncio.to_thread(_survey, editions.values())
            linked, notices = await asyncio.to_thread(_by_question, entries.values())
            pins = await asyncio.to_thread(_pinned, await self._pins.all(), list(entries.values()))
            dimensions = next((e.vectors.shape[1] for e in entries.values() if e.vectors is not None), 0)
            try:
                await self._update_index(identity, entries, dimensions)
            except IndexUnavailable as failure:
                self._lose_index(failure)
            self._editions, self.entries, self.statistics = editions, entries, statistics
            self.linked, self.notices, self.pins = linked, notices, pins
            self.dimensions = dimensions
            self._dated = [entry for entry in entries.values() if _is_dated(entry)]
            self.unembedded = sum(entry.vectors is None for entry in entries.values()) if self._encoded else 0
            self._revision = revision
            self._rest.start(RETRY_AFTER)
            self.is_loaded = True
            return True

    async def embed_missing(self, progress: Progress | None) -> None:
        """In one process at a time, while search goes on. Raises `EncoderUnavailable`."""
        if not self.unembedded:
            return
        try:
            async with self._documents.exclusively(f"embedding {digest(self._features.name)}"):
                await self._features.embed(_unembedded(self._editions.values()), progress)
        except EncoderUnavailable:
            await self.refresh(retry=True)
            raise
        await self.refresh(retry=True)

    async def candidates(self, probes: Sequence[Probe], shelves: Sequence[bool]) -> list[Entry]:
        """The entries worth scoring, from the public shelf (False), the internal one (True) or both."""
        found = [*self._dated, *await self._nearest(probes, shelves)]
        return [entry for entry in found if entry.source.internal in shelves]

    async def _nearest(self, probes: Sequence[Probe], shelves: Sequence[bool]) -> list[Entry]:
        if collections := self._collections:
            ids: set[int] = set()
            try:
                for probe in probes:
                    for shelf in shelves:
                        ids |= await self._index.nearest(collections[shelf], probe, CANDIDATES)
            except IndexUnavailable as failure:
                self._lose_index(failure)
            else:
                found = filter(None, map(self.entries.get, sorted({n & ~WITHOUT_VECTOR for n in ids})))
                return [entry for entry in found if not _is_dated(entry)]
        return [entry for entry in self.entries.values() if not _is_dated(entry)]

    def _lose_index(self, failure: IndexUnavailable) -> None:
        log.warning("The index cannot be used; every passage is scored until it can.", reason=str(failure))
        self._collections = None
        self._rest.start(RETRY_AFTER)

    async def _load(self) -> dict[str, list[Entry]]:
        while True:
            stored = {each.edition: each for each in (await self._documents.by_name()).values()}
            editions = {edition: entries for edition, entries in self._editions.items() if edition in stored}
            fresh = await self._documents.contents([each for each in stored if each not in editions])
            # A document that was replaced between the two reads has lost its passages.
            if all(len(fresh[each]) == stored[each].passage_count for each in fresh):
                break
            if stored == {each.edition: each for each in (await self._documents.by_name()).values()}:
                break
        passages = [(stored[edition].source, content) for edition in fresh for content in fresh[edition]]
        made = iter(await self._features.entries(passages))
        return editions | {edition: [next(made) for _ in contents] for edition, contents in fresh.items()}

    async def _with_vectors(self, editions: dict[str, list[Entry]]) -> dict[str, list[Entry]]:
        lacking = _unembedded(editions.values()) if self._encoded else []
        vectors = await self._features.stored_vectors(lacking)
        lacking = [entry for entry in lacking if entry.content.key not in vectors]
        if len(lacking) > FEW_PASSAGES:  # A correction does not wait its turn behind a manual.
            new = {entry for name in editions.keys() - self._editions.keys() for entry in editions[name]}
            lacking = [entry for entry in lacking if entry in new]
        if 0 < len(lacking) <= FEW_PASSAGES:
            with suppress(EncoderUnavailable):
                await self._features.embed(lacking)
                vectors |= await self._features.stored_vectors(lacking)

        def completed(entry: Entry) -> Entry:
            found = vectors.get(entry.content.key) if entry.vectors is None else None
            return entry if found is None else replace(entry, vectors=found)

        return {edition: [completed(entry) for entry in entries] for edition, entries in editions.items()}

    async def _update_index(self, identity: str, entries: dict[int, Entry], dimensions: int) -> None:
        # Dated passages are few, and always scored: expired ones must not crowd out the rest.
        wanted = {
            number | (WITHOUT_VECTOR if dimensions and entry.vectors is None else 0): entry
            for number, entry in entries.items()
            if not _is_dated(entry)
        }
        dimensions = dimensions or 1
        stem = f"huoji-{identity[:12]}-{digest(self._features.name, dimensions)[:8]}"
        collections = {False: stem, True: f"{stem}-internal"}
        reopen = collections != self._collections
        if reopen:
            self._collections = None
        for shelf, name in collections.items():
            mine = {number for number, entry in wanted.items() if entry.source.internal == shelf}
            if reopen:
                held = await self._index.open(name, dimensions)
            else:
                held = {number for number, entry in self._points.items() if entry.source.internal == shelf}
            missing = sorted(mine - held)
            for start in range(0, len(missing), BATCH):
                await self._index.add(
                    name, [(n, probe_of(wanted[n])) for n in missing[start : start + BATCH]]
                )
                await asyncio.sleep(0)
            if held - mine:
                await self._index.remove(name, held - mine)
        self._collections, self._points = collections, wanted


def _unembedded(editions: Iterable[list[Entry]]) -> list[Entry]:
    """Short documents come first."""
    return [entry for edition in sorted(editions, key=len) for entry in edition if entry.vectors is None]


def _is_dated(entry: Entry) -> bool:
    return bool(entry.source.starts or entry.source.expires)


def written_for(question: str, entries: Iterable[Entry]) -> list[Entry]:
    """The answers that the owner wrote for a standard question, at most one in each language."""
    titles = [(title,) for title in questions()[question].title.values()]
    return [each for each in entries if each.content.phrasings in titles and is_own_entry(each.source.name)]


def _pinned(pins: Mapping[str, Pin], entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """A pin whose passage is gone has no effect."""
    return {
        question: [*found, *written_for(question, entries)]
        for question, pin in pins.items()
        if question in questions() and ((found := pin.among(entries)) or pin.document is None)
    }


def _by_question(entries: Iterable[Entry]) -> tuple[dict[str, list[Entry]], dict[str, list[Entry]]]:
    linked: dict[str, list[Entry]] = {}
    notices: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.source.is_notice:
            for question in entry.content.questions or subjects_of(entry.content.text):
                notices.setdefault(question, []).append(entry)
        else:
            for question in entry.links:
                linked.setdefault(question, []).append(entry)
    for question, group in linked.items():
        group.sort(key=lambda entry: (entry.source.internal, -entry.links[question].strength))
        del group[LINKED_CANDIDATES:]
    return linked, notices


def _survey(editions: Iterable[list[Entry]]) -> tuple[dict[int, Entry], Statistics]:
    entries = {entry.id: entry for edition in editions for entry in edition}
    return entries, Statistics(list(entries.values()))
