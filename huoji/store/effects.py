"""Changes that are decided first and made later, in the transaction that ends a turn."""

from typing import Protocol

from sqlalchemy.ext.asyncio import AsyncConnection


class Effect(Protocol):
    async def apply(self, connection: AsyncConnection) -> None:
        """Check that the decision still holds, or raise `Stale`; then write. No network calls."""


class Stale(Exception):
    """The database changed since the decision. Nothing is written, and the turn runs again."""
