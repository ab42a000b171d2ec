"""Every change to a document, whether it comes from the folder or the console."""

import asyncio
import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from huoji import files
from huoji.files import UnreadableFile
from huoji.files.rows import csv_cell
from huoji.knowledge_base.documents import StoredDocument, contents_of, digest_of
from huoji.knowledge_base.entries import Content, Source
from huoji.knowledge_base.features import Features
from huoji.knowledge_base.passages import Document
from huoji.knowledge_base.phrasings import wants_phrasings
from huoji.knowledge_base.repository.documents import DocumentRepository

MAX_NAME = 240
_NOTHING = Document("", ())
_OWN_ENTRY = re.compile(r"faq/[^/]*-[0-9a-f]{6}\.csv")


@dataclass(frozen=True)
class _Reading:
    document: Document
    staff_only: bool | None
    """The audience switch. None where the file's own markers decide."""
    problem: str | None = None


def _read(name: str, data: bytes, staff_only: bool | None) -> _Reading:
    from huoji.knowledge_base.readers import read_document  # A warm start reads nothing.

    try:
        document = read_document(name, data, staff_only=staff_only or None)
        if staff_only is False and document.internal:
            return _Reading(read_document(name, data, staff_only=False), False)
        return _Reading(document, staff_only or None)
    except UnreadableFile as failure:
        return _Reading(_NOTHING, staff_only or None, str(failure))


@cache
def readers_version() -> str:
    """A digest of the readers' source, so that no change to them can forget to say so."""
    folders = (Path(__file__).with_name("readers"), Path(files.__file__).parent)
    sources = (path.read_bytes() for folder in folders for path in sorted(folder.glob("*.py")))
    return digest_of(b"".join(sources))[:16]


def _audience_switch(known: StoredDocument | None, digest: str) -> bool | None:
    """Staff only holds for good. A switch to public holds only for the text that it was set for."""
    return known.staff_only if known and (known.staff_only or known.digest == digest) else None


class Editor:
    def __init__(self, documents: DocumentRepository, features: Features) -> None:
        self._documents = documents
        self._features = features
        self._is_up_to_date = False

    async def take_file(self, name: str, data: bytes, known: StoredDocument | None) -> str | None:
        """Store a file from the folder. Returns the reason if it cannot be read."""
        digest = digest_of(data)
        while True:
            reading = await self._prepare(name, data, _audience_switch(known, digest))
            if await self._publish(name, data, reading, known, folder_digest=digest):
                return reading.problem
            known = await self._known(name)
            if known and known.folder_digest == digest:
                return reading.problem  # Another process took the same file first.

    async def reread_outdated(self) -> None:
        """Read again what other readers than today's have read, wherever it came from."""
        if self._is_up_to_date:
            return
        version = await asyncio.to_thread(readers_version)
        stored = await self._documents.by_name()
        if outdated := [name for name in stored if stored[name].readers_version != version]:
            async with self._documents.exclusively("reading again"):
                for name in outdated:
                    await self._reread(name, version)
        self._is_up_to_date = True

    async def save(self, name: str, data: bytes, *, staff_only: bool | None = None) -> None:
        _check_name(name)
        while True:  # If someone else saves it meanwhile, the later save stands.
            known = await self._known(name)
            switch = _audience_switch(known, digest_of(data)) if staff_only is None else staff_only
            reading = await self._prepare(name, data, switch)
            if reading.problem:
                raise UnreadableFile(reading.problem)
            if await self._publish(name, data, reading, known):
                return

    async def delete(self, name: str) -> bool:
        while (known := await self._known(name)) and known.digest:
            if known.folder_digest:
                nothing = _Reading(_NOTHING, known.staff_only or None)
                done = await self._publish(name, b"", nothing, known, digest=None)
            else:
                done = await self._documents.remove(known)
            if done:
                return True
        return False

    async def add_faq(
        self, question: str, answer: str, phrasings: Sequence[str], expires: date | None = None
    ) -> str:
        question = " ".join(question.split())
        if not question or not answer.strip():
            raise ValueError("An FAQ entry needs both a question and an answer.")
        table = io.StringIO()
        rows = [
            (csv_cell(each.strip()), csv_cell(answer.strip()), expires)
            for each in (question, *phrasings)
            if each.strip()
        ]
        csv.writer(table, quoting=csv.QUOTE_ALL).writerows([("question", "answer", "expires"), *rows])
        stem = "-".join(re.findall(r"\w+", question))[:40]
        name = f"faq/{stem}-{digest_of(question.encode())[:6]}.csv"
        await self.save(name, table.getvalue().encode("utf-8-sig"))
        return name

    async def restate(self, known: StoredDocument, contents: Sequence[Content]) -> None:
        """Replace the passages of a document whose file is unchanged."""
        await self._features.entries([(known.source, content) for content in contents])
        wanted = any(map(wants_phrasings, contents))
        await self._documents.publish(known.name, contents, replacing=known, wants_phrasings=wanted)

    async def _reread(self, name: str, version: str) -> None:
        known = await self._known(name)
        if (
            known
            and known.readers_version != version
            and (data := await self._documents.data(name)) is not None
        ):
            reading = await self._prepare(name, data, known.staff_only)
            await self._publish(name, data, reading, known, updated_at=known.updated_at)

    async def _prepare(self, name: str, data: bytes, staff_only: bool | None) -> _Reading:
        """Terms and links are made before publishing, or every running process would make them itself."""
        reading = await asyncio.to_thread(_read, name, data, staff_only)
        try:
            await self._features.entries([(Source(name), each) for each in contents_of(reading.document)])
        except UnreadableFile as failure:
            return _Reading(_NOTHING, reading.staff_only, str(failure))
        return reading

    async def _known(self, name: str) -> StoredDocument | None:
        return (await self._documents.by_name(name)).get(name)

    async def _publish(
        self, name: str, data: bytes, reading: _Reading, known: StoredDocument | None, **columns: Any
    ) -> bool:
        document = reading.document
        contents = contents_of(document)
        if known:  # What a model wrote for an unchanged entry is not paid for again.
            earlier = (await self._documents.contents([known.edition]))[known.edition]
            written = {(each.phrasings, each.text): each.suggested for each in earlier}
            contents = [
                replace(new, suggested=written.get((new.phrasings, new.text), ())) for new in contents
            ]
        wanted = any(map(wants_phrasings, contents))
        columns = {
            "name": name,
            "digest": digest_of(data),
            "data": data,
            "title": document.passages[0].phrasings[0] if _is_one_entry(name, document) else document.title,
            "internal": document.internal,
            "staff_only": reading.staff_only,
            "problem": reading.problem,
            "starts": document.starts,
            "expires": document.expires,
            "skipped": document.skipped,
            "readers_version": readers_version(),
            **columns,
        }
        return await self._documents.publish(
            contents=contents, replacing=known, wants_phrasings=wanted, **columns
        )


def is_own_entry(name: str) -> bool:
    """Whether a document is one FAQ entry that was written in the console."""
    return bool(_OWN_ENTRY.fullmatch(name))


def _is_one_entry(name: str, document: Document) -> bool:
    return is_own_entry(name) and len(document.passages) == 1 and bool(document.passages[0].phrasings)


def _check_name(name: str) -> None:
    path = PurePosixPath(name)
    plain = str(path) == name and name.isprintable() and "\\" not in name and not path.is_absolute()
    if not plain or len(name) > MAX_NAME or any(part.startswith(".") for part in path.parts):
        raise ValueError(
            f"A document's name is a path such as policies/returns.md, of at most {MAX_NAME} characters, "
            "in which no part begins with a dot."
        )
