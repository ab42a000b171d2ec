"""Checks of the settings, the port and the storage."""

import asyncio
import errno
import os
from contextlib import suppress
from datetime import timedelta
from difflib import get_close_matches

import aiohttp
from redis.asyncio import Redis
from redis.exceptions import RedisError

from huoji import clock
from huoji.adapters.registry import plugins
from huoji.config.errors import SetupError
from huoji.config.settings import Settings
from huoji.files.disk import room_at
from huoji.ops.backup.repository.schema import known_revisions, revision_of
from huoji.ops.doctor.findings import CheckContext, Finding, Findings
from huoji.ops.doctor.repository import read_database
from huoji.runtime.factories.database import database_of
from huoji.staff.repository import active_alerts
from huoji.store import queue_health
from huoji.store.space import TRIAL_BYTES, has_room

ANSWER_SECONDS = 10
STUCK_AFTER = timedelta(minutes=5)
RECENTLY = timedelta(days=7)


async def settings(context: CheckContext) -> Findings:
    directory = context.directory
    yield Finding("ok", f"{directory.config.name}, in {directory.folder}")
    known = sorted({*Settings.variable_names(), "HUOJI_SHOP"})
    of_channels = (name for plugin in plugins() for name in plugin.variables.model_fields)
    prefixes = ("HUOJI_", *(f"{name.upper().partition('_')[0]}_" for name in of_channels))
    for name in sorted(os.environ):
        if name.startswith(prefixes) and name not in known:
            guess = "".join(f" Did you mean {each}?" for each in get_close_matches(name, known, 1))
            yield Finding("warning", f"{name} is not a setting, and is ignored.{guess}")
    secrets = directory.folder / ".env"
    if os.name == "posix" and secrets.is_file() and secrets.stat().st_mode & 0o007:
        yield Finding("warning", f"Every user of this machine may open .env. Run: chmod 600 {secrets}")
    if not directory.settings.huoji_rate_limits:
        yield Finding("warning", "HUOJI_RATE_LIMITS=off is for benchmarks. Remove it.")
    nearest = next(folder for folder in (directory.data, *directory.data.parents) if os.path.exists(folder))  # noqa: PTH110, ASYNC240
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        yield Finding("failed", f"{directory.data} cannot be written. Name another folder in HUOJI_DATA_DIR.")


async def port(context: CheckContext) -> Findings:
    if context.in_server:
        return
    settings = context.directory.settings
    place = f"{settings.huoji_host}:{settings.huoji_port}"
    try:
        server = await asyncio.get_running_loop().create_server(
            asyncio.Protocol, settings.huoji_host, settings.huoji_port
        )
    except OSError as error:
        local = settings.model_copy(update={"huoji_public_url": None}).public_url
        if error.errno == errno.EADDRINUSE and await _says_ok(f"{local}/healthz"):
            yield Finding("ok", f"{place} answers as `huoji serve` does")
        else:
            yield Finding(
                "failed", f"Cannot listen on {place} ({error.strerror}). Change HUOJI_PORT or HUOJI_HOST."
            )
    else:
        server.close()
        yield Finding("ok", f"{place} is free")


async def database(context: CheckContext) -> Findings:
    async with read_database(context.directory) as connection:
        if not connection or not (revision := await connection.run_sync(revision_of)):
            yield Finding("ok", "Empty so far. The first start makes the tables.")
            return
        revisions = known_revisions()
        if revision not in revisions:
            yield Finding("failed", "It was written by a newer Huoji. Upgrade this one.")
            return
        if revision != revisions[0]:
            yield Finding(
                "warning", "It is from an older Huoji. The next start migrates it: back it up first."
            )
            return
        yield Finding("ok", "SQLite" if connection.dialect.name == "sqlite" else "PostgreSQL")
        now = clock.now()
        troubles = {
            "Messages that have waited over five minutes: {}. Is a process with a worker running?": (
                await queue_health.count_waiting(connection, before=now - STUCK_AFTER)
            ),
            "Messages set aside in the last week: {}. See `huoji tickets list`, and the log.": (
                await queue_health.count_set_aside(connection, since=now - RECENTLY)
            ),
            "Replies or notices given up in the last week: {}. The log says why.": (
                await queue_health.count_failed(connection, since=now - RECENTLY)
            ),
        }
        for words, count in troubles.items():
            if count:
                yield Finding("warning", words.format(count))
        # Only the running bot meets a rival poller, a refused callback or a group webhook's wrong key.
        for alert in (await active_alerts(connection)).values():
            yield Finding("warning", f"Not over yet: {' '.join(alert.split())}")


async def disk(context: CheckContext) -> Findings:
    data = context.directory.data
    room = await asyncio.to_thread(room_at, data)
    if room.lacks(TRIAL_BYTES):
        yield Finding("failed", f"The disk of {data} is full. Free some space; no restart is needed.")
    elif not await _database_has_room(context):
        yield Finding("failed", "The database takes no writes. Free some space there; no restart is needed.")
    elif room.is_low():
        yield Finding("warning", f"Only {room.megabytes:,} MB are free for {data}. Free some space.")
    else:
        yield Finding("ok", f"{room.megabytes:,} MB are free for {data}")


async def _database_has_room(context: CheckContext) -> bool:
    """True where there is none yet or it cannot be read, which its own check reports."""
    with suppress(SetupError):
        async with read_database(context.directory) as connection:
            revision = await connection.run_sync(revision_of) if connection else None
            if revision:
                opened = database_of(context.directory)
                try:
                    return await has_room(opened)
                finally:
                    await opened.close()
    return True


async def redis(context: CheckContext) -> Findings:
    settings = context.directory.settings
    if not settings.redis_url:
        yield Finding("off", "Only several processes need REDIS_URL.")
        return
    try:
        async with Redis.from_url(
            settings.redis_url, socket_connect_timeout=ANSWER_SECONDS, socket_timeout=ANSWER_SECONDS
        ) as client:
            await client.ping()
    except (RedisError, OSError, ValueError) as error:
        yield Finding("failed", f"{str(error).rstrip('.')}. Check REDIS_URL, and that the server runs.")
    else:
        yield Finding("ok", "It answers")


async def qdrant(context: CheckContext) -> Findings:
    settings = context.directory.settings
    if not settings.qdrant_url:
        yield Finding("off", "The built-in index is used.")
        return
    from qdrant_client.http.exceptions import ApiException

    from huoji.knowledge_base.index.server import client_for

    client = client_for(settings.qdrant_url, settings.qdrant_api_key, ANSWER_SECONDS)
    try:
        await client.get_collections()
    except ApiException as error:
        cause = f"HTTP {code}" if (code := getattr(error, "status_code", None)) else "No proper answer"
        yield Finding("failed", f"{cause}. Check QDRANT_URL and QDRANT_API_KEY, and that the server runs.")
    else:
        yield Finding("ok", "It answers")
    finally:
        await client.close()


async def _says_ok(url: str) -> bool:
    try:
        async with aiohttp.request(
            "GET", url, allow_redirects=False, timeout=aiohttp.ClientTimeout(ANSWER_SECONDS)
        ) as response:
            return await response.content.read(8) == b"ok"
    except (aiohttp.ClientError, TimeoutError):
        return False
