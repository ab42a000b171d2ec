"""Removes the copies of erased rows that SQLite leaves in its files.

Deleted rows are overwritten at once. But the write-ahead log keeps earlier versions of pages, and a row that
once moved to another page may have left a copy in the unused part of the first.
"""

import asyncio
import sqlite3
import time
from contextlib import closing

LARGEST_REBUILT = 50_000_000
"""Bytes. Rebuilding a larger file would keep messages waiting for seconds, so only its log is emptied."""
LOCK_WAIT_SECONDS = 0.25
REST_FACTOR, LONGEST_REST_SECONDS = 10, 20
"""Anyone can send /forget, so each run is followed by a rest this many times as long."""


class Scrubber:
    def __init__(self, path: str, write_turn: asyncio.Lock) -> None:
        self._path = path
        self._write_turn = write_turn
        self._one_at_a_time = asyncio.Lock()
        self._last_began = self._rests_until = float("-inf")

    async def scrub(self) -> None:
        """Callers that wait together share one run. It fails during a long read, and can be tried again."""
        asked = time.monotonic()
        async with self._one_at_a_time:
            if self._last_began > asked:
                return
            await asyncio.sleep(max(self._rests_until - time.monotonic(), 0))
            async with self._write_turn:
                began = time.monotonic()
                try:
                    await asyncio.to_thread(_scrub, self._path)
                finally:
                    ended = time.monotonic()
                    self._rests_until = ended + min((ended - began) * REST_FACTOR, LONGEST_REST_SECONDS)
            self._last_began = began


def _scrub(path: str) -> None:
    with closing(sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None)) as connection:
        _empty_log(connection)
        sizes = "SELECT page_size * (page_count - freelist_count) FROM pragma_page_size, pragma_page_count"
        if connection.execute(f"{sizes}, pragma_freelist_count").fetchone()[0] <= LARGEST_REBUILT:
            try:
                connection.executescript("PRAGMA temp_store=MEMORY; VACUUM")
            finally:
                _empty_log(connection)


def _empty_log(connection: sqlite3.Connection) -> None:
    is_busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_busy:
        raise TimeoutError("SQLite's log cannot be emptied while a long read or write is under way")
