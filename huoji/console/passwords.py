"""Hashes and checks passwords with Argon2, off the event loop."""

import asyncio
import unicodedata
from concurrent.futures import ThreadPoolExecutor

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from huoji.console.problem import Problem

SHORTEST, LONGEST = 10, 200

_hasher = PasswordHasher()
# A hash takes 64 MB and a core. With one thread, a burst of logins takes neither from customers.
_thread = ThreadPoolExecutor(1, "passwords")


async def hash_password(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise Problem("password_length", shortest=SHORTEST, longest=LONGEST)
    return await asyncio.get_running_loop().run_in_executor(_thread, _hasher.hash, _plain(password))


async def is_password(password: str, stored: str | None) -> bool:
    return await asyncio.get_running_loop().run_in_executor(_thread, _matches, _plain(password), stored)


def _matches(password: str, stored: str | None) -> bool:
    if stored is None:
        _hasher.hash(password)  # An unknown name takes as long as a wrong password.
        return False
    try:
        return _hasher.verify(stored, password)
    except VerificationError:
        return False


def _plain(password: str) -> str:
    """A Chinese keyboard may type the same keys full-width."""
    return unicodedata.normalize("NFKC", password)
