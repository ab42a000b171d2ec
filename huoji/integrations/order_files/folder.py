"""The watched folder: each new or changed export in it is imported once, by one process."""

import asyncio
import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path

from huoji import clock
from huoji.files import UnreadableFile, check_size
from huoji.integrations.order_files.options import ImportOptions
from huoji.integrations.order_files.reading import MAX_BYTES, SUFFIXES, read_orders
from huoji.integrations.order_files.storing import ImportCounts, import_orders
from huoji.shop.orders.model import Order
from huoji.shop.orders.repository.watched_files import WatchedFiles
from huoji.store.database import Database

SETTLED_AFTER = timedelta(seconds=5)


@dataclass(frozen=True)
class FileOutcome:
    name: str
    counts: ImportCounts | None = None
    problem: str | None = None
    """Why nothing of the file was imported."""


class StillWritten(UnreadableFile):
    pass


def read_order_file(
    path: Path, options: ImportOptions, *, currency: str, zone: tzinfo
) -> tuple[list[Order], datetime]:
    """The orders, and when the file was last saved. Blocks; raises `UnreadableFile` or `OSError`."""
    before = path.stat()
    check_size(before.st_size, MAX_BYTES)
    data = path.read_bytes()
    if _state(path.stat()) != _state(before):
        raise StillWritten("it is still being written: try again when it is complete")
    return read_orders(path.name, data, options, currency=currency, zone=zone), _saved_at(before)


async def import_folder(
    database: Database,
    folder: Path,
    options: ImportOptions,
    *,
    currency: str,
    zone: tzinfo,
    settled_after: timedelta = SETTLED_AFTER,
) -> list[FileOutcome]:
    """Call it every few seconds. A file appears in the result once, until it or the options change."""
    exports = await asyncio.to_thread(
        _settled_exports, folder, options.model_dump_json() + currency, settled_after
    )
    if not exports:
        return []
    files = WatchedFiles(database)
    done = await files.finished(exports)

    outcomes = []
    for fingerprint, path in exports.items():
        if fingerprint in done or not await files.claim(fingerprint):
            continue
        try:
            orders, saved_at = await asyncio.to_thread(
                read_order_file, path, options, currency=currency, zone=zone
            )
            outcomes.append(FileOutcome(path.name, await import_orders(database, orders, saved_at)))
        except (StillWritten, FileNotFoundError):
            continue
        except UnreadableFile as error:
            outcomes.append(FileOutcome(path.name, problem=str(error)))
        except PermissionError:
            outcomes.append(FileOutcome(path.name, problem="it cannot be opened: check who may read it"))
            continue  # Tried again when the claim ends, since mending this leaves the file as it is.
        await files.finish(fingerprint)
    return outcomes


def _settled_exports(folder: Path, settings: str, settled_after: timedelta) -> dict[str, Path]:
    """By fingerprint, oldest first. Lock files, partial downloads and files still growing are left out."""
    found = []
    for path in folder.glob("*"):
        if path.suffix.lower() in SUFFIXES and not path.name.startswith((".", "~")) and path.is_file():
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
