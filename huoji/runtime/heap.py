"""Keeps glibc's allocator from holding on to memory that was freed. Elsewhere it does nothing."""

import asyncio
import ctypes
import sys

_M_ARENA_MAX = -8
_libc = ctypes.CDLL(None) if sys.platform == "linux" else None


def use_one_heap() -> None:
    """Call it before any thread starts. Each would get a heap of its own, whose end cannot be returned."""
    if mallopt := getattr(_libc, "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)


async def return_free_memory() -> None:
    """A start, a long document or a rush of customers leaves tens of megabytes of it."""
    if trim := getattr(_libc, "malloc_trim", None):
        await asyncio.to_thread(trim, 0)
