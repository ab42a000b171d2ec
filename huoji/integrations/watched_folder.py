"""A watched folder: each new or changed file in it is imported once, by one process."""

import asyncio
import hashlib
import os
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Generic, TypeVar

from huoji import clock
from huoji.files import UnreadableFile, check_size
from huoji.shop.orders.repository.file_claims import FileClaims
from huoji.store.database import Database

SETTLED_AFTER = timedelta(seconds=5)

Counts = TypeVar("Counts")


@dataclass(frozen=True)
class FileOutcome(Generic[Counts]):
    name: str
    counts: Counts | None = None
    problem: str | None = None
    """Why nothing of the file was imported."""


class StillWritten(UnreadableFile):
    pass


def read_saved(path: Path, max_bytes: int) -> tuple[bytes, datetime]:
    """The content, and when it was saved. Blocks; raises `UnreadableFile` or `OSError`."""
    before = path.stat()
    check_size(before.st_size, max_bytes)
    data = path.read_bytes()
    if _state(path.stat()) != _state(before):
        raise StillWritten("it is still being written: try again when it is complete")
    return data, _saved_at(before)


async def import_changed(
    database: Database,
    folder: Path,
    suffixes: Collection[str],
    settings: str,
    import_file: Callable[[Path], Awaitable[Counts]],
    settled_after: timedelta = SETTLED_AFTER,
) -> list[FileOutcome[Counts]]:
    """Call it every few seconds. A file appears in the result once, until it or `settings` change."""
    found = await asyncio.to_thread(_settled_files, folder, suffixes, settings, settled_after)
    if not found:
        return []
    files = FileClaims(database)
    done = await files.finished(found)

    outcomes: list[FileOutcome[Counts]] = []
    for fingerprint, path in found.items():
        if fingerprint in done or not await files.claim(fingerprint):
            continue
        try:
            outcomes.append(FileOutcome(path.name, await import_file(path)))
        except (StillWritten, FileNotFoundError):
            continue
        except UnreadableFile as error:
            outcomes.append(FileOutcome(path.name, problem=str(error)))
        except PermissionError:
            outcomes.append(FileOutcome(path.name, problem="it cannot be opened: check who may read it"))
            continue  # Tried again when the claim ends, since mending this leaves the file as it is.
        await files.finish(fingerprint)
    return outcomes


def _settled_files(
    folder: Path, suffixes: Collection[str], settings: str, settled_after: timedelta
) -> dict[str, Path]:
    """By fingerprint, oldest first. Lock files, partial downloads and files still growing are left out."""
    found = []
    for path in folder.glob("*"):
        if path.suffix.lower() in suffixes and not path.name.startswith((".", "~")) and path.is_file():
            with suppress(FileNotFoundError):
                stat = path.stat()
                if stat.st_size and abs(clock.now() - _saved_at(stat)) >= settled_after:
                    found.append((_state(stat), path))
    return {
        hashlib.sha256(ascii((path.name, state, settings)).encode()).hexdigest(): path
        for state, path in sorted(found)
    }


def _state(stat: os.stat_result) -> tuple[int, int]:
    return stat.st_mtime_ns, stat.st_size


def _saved_at(stat: os.stat_result) -> datetime:
    return datetime.fromtimestamp(stat.st_mtime, UTC)
