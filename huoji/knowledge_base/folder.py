"""Bring the database up to date with the `knowledge/` folder.

A file is read when it differs from what the folder held last time, so the later change stands, whether it was
made in the folder or in the console.
"""

import asyncio
import os
import stat
from dataclasses import dataclass, field
from pathlib import Path

from huoji.files import UnreadableFile, check_size
from huoji.knowledge_base.documents import StoredDocument, digest_of
from huoji.knowledge_base.editor import Editor
from huoji.knowledge_base.progress import Progress
from huoji.knowledge_base.repository.documents import DocumentRepository

MAX_FILE_BYTES = 50 * 2**20
LARGE_FILE_BYTES = 100_000  # Larger files are read last, so that a manual does not hold up the policies.
_Listing = dict[str, tuple[int, int, int]]
_LITTER = ("thumbs.db", "desktop.ini")


@dataclass
class SyncReport:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unchanged: int = 0
    unreadable: dict[str, str] = field(default_factory=dict)
    """Each file's reason."""
    overwritten: list[str] = field(default_factory=list)
    """Those among the updated whose file replaced an earlier change made in the console."""


class Folder:
    def __init__(self, path: Path, documents: DocumentRepository, editor: Editor, *, only_copy: bool) -> None:
        """`only_copy`: no other machine can hold the documents, so an empty folder means none."""
        self._path = path
        self._documents = documents
        self._editor = editor
        self._only_copy = only_copy
        self._seen: _Listing = {}
        self._synced = False
        self.reached_large_files = asyncio.Event()

    async def sync(self, progress: Progress | None) -> SyncReport:
        report = SyncReport()
        listing = await asyncio.to_thread(self._list, report)
        if listing is None:
            return report
        stored = await self._documents.by_name()
        # Only what changed under this process's eyes is looked at again, so that two machines whose
        # folders differ do not undo each other's work for ever.
        pending = [name for name, stamp in listing.items() if self._seen.get(name) != stamp]
        gone = set(self._seen if self._synced else stored) - set(listing)
        if report.unreadable or not (listing or self._seen or self._only_copy):
            gone = set()  # The files may only be out of sight: in a locked folder, or on another machine.
        # A zip made on Chinese Windows unpacks to names that are not UTF-8.
        for name in [name for name in pending if name.encode(errors="replace").decode() != name]:
            report.unreadable[name.encode(errors="replace").decode()] = "its name is garbled: rename it"
            pending.remove(name)
            del listing[name]

        pending.sort(key=lambda name: listing[name][0] > LARGE_FILE_BYTES)
        for done, name in enumerate(pending):
            if listing[name][0] > LARGE_FILE_BYTES:
                self.reached_large_files.set()
            if progress:
                progress(done, len(pending), name)
            try:
                await self._take(name, await asyncio.to_thread(self._bytes, name), stored.get(name), report)
            except (OSError, UnreadableFile) as failure:  # Perhaps open in an editor: what was read stays.
                report.unreadable[name] = getattr(failure, "strerror", None) or str(failure)
                listing[name] = (0, 0, 0)
        if progress and pending:
            progress(len(pending), len(pending), "")
        for name in sorted(gone & set(stored)):
            await self._drop(stored[name], report)
        self._seen, self._synced = listing, True

        touched = {*report.added, *report.updated, *report.unreadable}
        for name in sorted(listing.keys() - touched):
            if name in stored and (problem := stored[name].problem):
                report.unreadable[name] = problem
            else:
                report.unchanged += 1
        if report.added or report.updated or report.removed:
            await self._documents.tidy()
        return report

    async def _take(self, name: str, data: bytes, known: StoredDocument | None, report: SyncReport) -> None:
        digest = await asyncio.to_thread(digest_of, data)
        if known and known.folder_digest == digest:
            return
        async with self._documents.exclusively(f"reading {digest}"):
            known = (await self._documents.by_name(name)).get(name)
            if known and known.folder_digest == digest:  # Another process took it meanwhile.
                problem, is_new = known.problem, False
            else:
                problem, is_new = await self._editor.take_file(name, data, known), True
        if problem:
            report.unreadable[name] = problem
        elif is_new:
            (report.updated if known else report.added).append(name)
        if is_new and known and known.from_console and known.digest != digest:
            report.overwritten.append(name)

    async def _drop(self, known: StoredDocument, report: SyncReport) -> None:
        if known.folder_digest is None:
            return
        if known.from_console and known.digest:
            await self._documents.note_folder(known.name, None)
        elif await self._documents.remove(known) and known.digest:
            report.removed.append(known.name)

    def _bytes(self, name: str) -> bytes:
        path = self._path / name
        check_size(path.stat().st_size, MAX_FILE_BYTES)
        return path.read_bytes()

    def _list(self, report: SyncReport) -> _Listing | None:
        def note(failure: OSError) -> None:
            name = os.path.relpath(failure.filename, self._path)
            report.unreadable[name.encode(errors="replace").decode()] = str(failure.strerror)

        if not self._path.is_dir():
            return None
        listing = {}
        for parent, folders, files in os.walk(self._path, onerror=note):
            folders[:] = filter(_is_content, folders)
            for path in (Path(parent, name) for name in filter(_is_content, files)):
                name = path.relative_to(self._path).as_posix()
                try:
                    stamp = path.stat()
                except FileNotFoundError:
                    continue
                except OSError:  # Such as a link to itself. Reading it reports the cause.
                    listing[name] = (0, 0, 1)
                    continue
                if stat.S_ISREG(stamp.st_mode):
                    listing[name] = (stamp.st_size, stamp.st_mtime_ns, stamp.st_ctime_ns)
        return dict(sorted(listing.items()))


def _is_content(name: str) -> bool:
    """Not hidden, and not what an editor or a file manager leaves behind."""
    return not (name.startswith((".", "~$", "__MACOSX")) or name.endswith("~") or name.lower() in _LITTER)
