"""/healthz, /readyz and /metrics."""

import asyncio

from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from huoji import clock
from huoji.runtime import metrics
from huoji.runtime.http.auth import require_token
from huoji.store import queue_health
from huoji.store.database import Database, is_out_of_space
from huoji.store.space import is_full

READY_SECONDS = 3
FULL = "the disk is full, so nothing can be stored"


@web.middleware
async def refuse_while_full(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Exception as error:
        if is_out_of_space(error):
            raise web.HTTPServiceUnavailable(text=FULL) from None
        raise


def routes(database: Database, metrics_token: str | None, stopping: asyncio.Event) -> list[web.RouteDef]:
    async def alive(_: web.Request) -> web.Response:
        return web.Response(text="ok")

    async def ready(_: web.Request) -> web.Response:
        """Only the database counts: without Redis, Qdrant or a model, customers are still answered."""
        if stopping.is_set():
            raise web.HTTPServiceUnavailable(text="stopping")
        try:
            async with asyncio.timeout(READY_SECONDS):
                full = await is_full(database)
                async with database.read() as connection:
                    await queue_health.ping(connection)
        except Exception:
            raise web.HTTPServiceUnavailable(text="the database is not answering") from None
        if full:
            raise web.HTTPServiceUnavailable(text=FULL)
        return web.Response(text="ok")

    async def measurements(request: web.Request) -> web.Response:
        require_token(request, metrics_token, "HUOJI_METRICS_TOKEN")
        await _measure_queues(database)
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})

    return [web.get("/healthz", alive), web.get("/readyz", ready), web.get("/metrics", measurements)]


async def _measure_queues(database: Database) -> None:
    async with database.read() as connection:
        count, oldest = await queue_health.waiting_messages(connection)
        rows = await queue_health.unsent_rows(connection)
    metrics.INBOX_WAITING.set(count)
    metrics.INBOX_AGE.set(max((clock.now() - oldest).total_seconds(), 0) if oldest else 0)
    metrics.OUTBOX_ROWS.clear()
    for destination, status, number in rows:
        metrics.OUTBOX_ROWS.labels(destination, status).set(number)
