"""The knowledge base as the rest of the program uses it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, tzinfo
from pathlib import Path
from typing import Literal

import structlog

from huoji.knowledge_base.corpus import Corpus
from huoji.knowledge_base.corrections import Corrections
from huoji.knowledge_base.documents import StoredDocument
from huoji.knowledge_base.editor import Editor
from huoji.knowledge_base.encoders import Encoder, EncoderUnavailable
from huoji.knowledge_base.extract import extract
from huoji.knowledge_base.features import Features
from huoji.knowledge_base.findings import Findings, Hit
from huoji.knowledge_base.folder import Folder, SyncReport
from huoji.knowledge_base.index import Index
from huoji.knowledge_base.lexicon import Lexicon
from huoji.knowledge_base.options import KnowledgeOptions
from huoji.knowledge_base.phrasings import MOST_ENTRIES, Ask, wants_phrasings, with_phrasings
from huoji.knowledge_base.progress import Progress
from huoji.knowledge_base.questions import Questions
from huoji.knowledge_base.repository.documents import DocumentRepository
from huoji.knowledge_base.repository.features import FeatureRepository
from huoji.knowledge_base.repository.pins import PinRepository
from huoji.knowledge_base.repository.questions import QuestionRepository
from huoji.knowledge_base.reranker import Reranker
from huoji.knowledge_base.search import Search, hit_of
from huoji.knowledge_base.standard.answers import StandardAnswers
from huoji.store.database import Database

log = structlog.get_logger()


@dataclass(frozen=True)
class Health:
    passages: int
    unembedded: int
    """Passages that wait for their vectors."""
    indexed: bool
    """False while the Qdrant server is not answering."""


class KnowledgeBase:
    def __init__(
        self,
        database: Database,
        folder: Path,
        index: Index,
        encoder: Encoder | None = None,
        *,
        options: KnowledgeOptions | None = None,
        zone: tzinfo = UTC,
        reranker: Reranker | None = None,
    ) -> None:
        """Whoever made the index, the encoder and the reranker closes them."""
        self._options = options or KnowledgeOptions()
        self._lexicon = Lexicon(self._options.synonyms)
        self._documents = DocumentRepository(database)
        features = Features(FeatureRepository(database), self._lexicon, encoder)
        self._editor = Editor(self._documents, features)
        self._folder = Folder(folder, self._documents, self._editor, only_copy=database.is_sqlite)
        self.reached_large_files = self._folder.reached_large_files
        """Set when the first reading of the folder has only large files left."""
        pins = PinRepository(database)
        self._corpus = Corpus(self._documents, pins, features, index, encoded=encoder is not None)
        self._search = Search(self._corpus, self._lexicon, encoder, reranker, zone, self._options.caution)
        self._public: tuple[object, date, list[Hit]] | None = None
        self.standard = StandardAnswers(
            self._corpus, self._editor, self._lexicon, self._search, pins, QuestionRepository(database)
        )
        self.corrections = Corrections(
            self._corpus, self._editor, self._lexicon, encoder, self.standard, self._search.today
        )
        self._syncing = asyncio.Lock()
        self.questions = Questions(QuestionRepository(database), self._lexicon, encoder)

    async def sync(self, progress: Progress | None = None, *, ask: Ask | None = None) -> SyncReport:
        """Every step, to its end. With `ask`, a model writes phrasings too, which may take minutes."""
        report = await self.read_folder(progress)
        if ask:
            await self.write_phrasings(ask, progress)
        try:
            await self.embed_missing(progress)
        except EncoderUnavailable as failure:
            log.warning("Some passages are found by keywords alone for now.", reason=str(failure))
        return report

    async def read_folder(self, progress: Progress | None = None) -> SyncReport:
        """Afterwards every document is found by keywords and the standard questions."""
        async with self._syncing:
            await self._editor.reread_outdated()
            report = await self._folder.sync(progress)
        await self.refresh()
        return report

    async def embed_missing(self, progress: Progress | None = None) -> None:
        """Afterwards they are found by meaning too. Raises `EncoderUnavailable`."""
        await self._corpus.embed_missing(progress)

    async def write_phrasings(self, ask: Ask, progress: Progress | None = None) -> None:
        """For at most `MOST_ENTRIES` entries in the shop, from the shortest documents on."""
        if not (self._options.write_phrasings and self._phrasings_to_write()):
            return
        async with self._documents.exclusively("phrasings"):
            await self.refresh()
            done, total = 0, self._phrasings_to_write()

            def count() -> None:
                nonlocal done
                done += 1
                if progress:
                    progress(done, total, "")

            for known in sorted((await self._documents.by_name()).values(), key=lambda d: d.passage_count):
                if known.wants_phrasings and not known.internal and done < total:
                    contents = (await self._documents.contents([known.edition]))[known.edition]
                    completed = await with_phrasings(contents, ask, total - done, count)
                    if completed == contents:
                        return  # The model is failing.
                    await self._editor.restate(known, completed)
                    await self.refresh()

    async def refresh(self) -> bool:
        """Take up what any process changed in the database. One small query when nothing did."""
        return await self._corpus.refresh()

    async def search(
        self, query: str, *, context: str = "", internal: bool | Literal["only"] = False, limit: int = 5
    ) -> Findings:
        """`context` is the previous question. `internal` is for staff alone."""
        if not self._corpus.is_loaded:  # A server listens before that.
            await self.refresh()
        shelves = {False: [False], True: [False, True], "only": [True]}[internal]
        findings = await self._search.find(query, context, shelves, limit)
        return findings if internal == "only" else await self.corrections.put_first(query, findings)

    async def correction(self, text: str) -> Hit | None:
        """The owner's own answer to this message or one that it rewords. It wins even over a request."""
        return await self.corrections.find(text)

    def hit(self, hit_id: str) -> Hit | None:
        """A passage offered earlier, unless it has since changed, expired or become internal."""
        try:
            entry = self._corpus.entries[int(hit_id, 16)]
        except (KeyError, ValueError):
            return None
        offered = not entry.source.internal and entry.source.applies_on(self._search.today())
        return hit_of(entry) if offered else None

    def public_passages(self) -> Sequence[Hit]:
        """All that customers may be told today, by document. The same object for as long as that holds."""
        entries, today = self._corpus.entries, self._search.today()
        if self._public is None or self._public[0] is not entries or self._public[1] != today:
            offered = (e for e in entries.values() if not e.source.internal and e.source.applies_on(today))
            self._public = entries, today, sorted(map(hit_of, offered), key=lambda hit: hit.source)
        return self._public[2]

    def extract(self, query: str, hit: Hit) -> str:
        """The few sentences of a hit that answer; an FAQ entry's whole answer."""
        return extract(self._lexicon, query, hit)

    @property
    def health(self) -> Health:
        return Health(len(self._corpus.entries), self._corpus.unembedded, self._corpus.is_indexed)

    async def documents(self) -> list[StoredDocument]:
        stored = await self._documents.by_name()
        return [stored[name] for name in sorted(stored) if stored[name].digest]

    async def document_bytes(self, name: str) -> bytes | None:
        return await self._documents.data(name)

    async def save_document(self, name: str, data: bytes, *, staff_only: bool | None = None) -> None:
        """Raises `UnreadableFile`, or `ValueError` for a bad name, and then changes nothing.

        `staff_only` sets the audience switch. Without it the document keeps the one that it has.
        """
        await self._editor.save(name, data, staff_only=staff_only)
        await self.refresh()

    async def delete_document(self, name: str) -> bool:
        deleted = await self._editor.delete(name)
        await self.refresh()
        return deleted

    async def add_faq(self, question: str, answer: str, phrasings: Sequence[str] = ()) -> str:
        """Returns the name of the entry's own document. The same question again replaces the entry."""
        name = await self._editor.add_faq(question, answer, phrasings)
        await self.refresh()
        return name

    async def answer_standard(self, question: str, answer: str) -> str:
        """Make `answer` the reply to a standard question. Returns the name of its FAQ entry's document."""
        return await self.standard.write(question, answer)

    def _phrasings_to_write(self) -> int:
        public = [entry.content for entry in self._corpus.entries.values() if not entry.source.internal]
        allowed = MOST_ENTRIES - sum(bool(content.suggested) for content in public)
        return max(0, min(allowed, sum(map(wants_phrasings, public))))
