"""Hands freed memory back to the system, which glibc by itself does only for the end of a heap."""

import asyncio
import ctypes
import sys

_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


async def return_free_memory() -> None:
    """A start, a long document or a rush of customers leaves tens of megabytes of it."""
    if _TRIM:
        await asyncio.to_thread(_TRIM, 0)
