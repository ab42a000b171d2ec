"""An effect made from a function, which keeps a decision and its second check side by side."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from sqlalchemy.ext.asyncio import AsyncConnection


@dataclass(frozen=True)
class Deferred:
    change: Callable[[AsyncConnection], Awaitable[None]]

    async def apply(self, connection: AsyncConnection) -> None:
        await self.change(connection)
