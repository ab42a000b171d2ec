"""/healthz, /readyz and /metrics."""

import asyncio

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from sqlalchemy import func, select

from huoji import clock
from huoji.runtime import metrics
from huoji.runtime.http.auth import require_token
from huoji.store.database import Database
from huoji.store.outbox import UNSENT
from huoji.store.tables.messaging import inbox, outbox

READY_SECONDS = 3


def routes(database: Database, metrics_token: str | None, stopping: asyncio.Event) -> list[web.RouteDef]:
    async def alive(_: web.Request) -> web.Response:
        return web.Response(text="ok")

    async def ready(_: web.Request) -> web.Response:
        """Only the database counts: without Redis, Qdrant or a model, customers are still answered."""
        if stopping.is_set():
            raise web.HTTPServiceUnavailable(text="stopping")
        try:
            async with asyncio.timeout(READY_SECONDS), database.read() as connection:
                await connection.execute(select(1))
        except Exception:
            raise web.HTTPServiceUnavailable(text="the database is not answering") from None
        return web.Response(text="ok")

    async def measurements(request: web.Request) -> web.Response:
        require_token(request, metrics_token, "HUOJI_METRICS_TOKEN")
        await _measure_queues(database)
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})

    return [web.get("/healthz", alive), web.get("/readyz", ready), web.get("/metrics", measurements)]


async def _measure_queues(database: Database) -> None:
    waiting = select(func.count(), func.min(inbox.c.received_at)).where(inbox.c.status == "waiting")
    kinds = outbox.c.destination, outbox.c.status
    unsent = select(*kinds, func.count()).where(outbox.c.status.in_((*UNSENT, "failed"))).group_by(*kinds)
    async with database.read() as connection:
        count, oldest = (await connection.execute(waiting)).one()
        rows = (await connection.execute(unsent)).all()
    metrics.INBOX_WAITING.set(count)
    metrics.INBOX_AGE.set((clock.now() - oldest).total_seconds() if oldest else 0)
    metrics.OUTBOX_ROWS.clear()
    for destination, status, number in rows:
        metrics.OUTBOX_ROWS.labels(destination, status).set(number)
