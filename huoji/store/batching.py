"""Group commit: writes that arrive together share one transaction and one flush to disk."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.store.database import Database, is_outage

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_BATCH = 200


class Batched(Generic[Item, Result]):
    """Calls `write` on whatever has queued up, in call order. A lone call waits for nothing."""

    def __init__(
        self,
        database: Database,
        write: Callable[[AsyncConnection, Sequence[Item]], Awaitable[Sequence[Result]]],
        *,
        flush: bool = True,
    ) -> None:
        self._database = database
        self._write = write
        self._flush = flush
        self._queue: list[tuple[Item, asyncio.Future[Result]]] = []
        self._draining: asyncio.Task[None] | None = None

    async def __call__(self, item: Item) -> Result:
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._queue.append((item, future))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return await future

    async def _drain(self) -> None:
        while self._queue:
            batch, self._queue = self._queue[:MAX_BATCH], self._queue[MAX_BATCH:]
            await self._commit(batch)

    async def _commit(self, batch: list[tuple[Item, asyncio.Future[Result]]]) -> None:
        try:
            async with self._database.write(flush=self._flush) as connection:
                results = await self._write(connection, [item for item, _ in batch])
        except Exception as error:
            if len(batch) > 1 and not is_outage(error):
                # One bad item must not take its neighbours with it.
                for entry in batch:
                    await self._commit([entry])
                return
            for _, future in batch:
                if not future.done():
                    future.set_exception(error)
        else:
            for (_, future), result in zip(batch, results, strict=True):
                if not future.done():
                    future.set_result(result)
