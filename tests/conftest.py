import asyncio
import time
import uuid
from datetime import timedelta

import pytest
import structlog
from hypothesis import settings

from huoji import clock
from tests import databases
from tests.servers import PostgresServer, RedisServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# The default takes seconds to draw each traceback, with its local variables.
structlog.dev.ConsoleRenderer.get_active().exception_formatter = structlog.dev.plain_traceback


def pytest_collection_modifyitems(items):
    """The longest go first, so that no worker is left with them at the end."""
    items.sort(key=lambda item: item.path.name not in ("test_end_to_end.py", "test_faults.py"))


@pytest.fixture(scope="session")
def postgres_server():
    with PostgresServer() as server:
        yield server


@pytest.fixture(scope="session")
def redis_server():
    with RedisServer() as server:
        yield server


@pytest.fixture
def redis_url(redis_server):
    redis_server.flush()
    return redis_server.url


@pytest.fixture
def postgres_url(postgres_server):
    return postgres_server.create_database(f"test_{uuid.uuid4().hex}")


@pytest.fixture
async def database(tmp_path):
    """An empty, migrated database on SQLite."""
    database = await databases.on_sqlite(tmp_path / "huoji.db")
    yield database
    await database.close()


@pytest.fixture(params=["sqlite", "postgresql"])
async def any_database(request, tmp_path):
    """An empty, migrated database, once of each kind."""
    if request.param == "sqlite":
        database = await databases.on_sqlite(tmp_path / "any.db")
    else:
        database = await databases.on_postgresql(request.getfixturevalue("postgres_server"))
    yield database
    await database.close()


@pytest.fixture
def skip_ahead(monkeypatch):
    """`skip_ahead(minutes=5)` lets that much time pass at once; the clock keeps ticking."""

    def skip(**span):
        now, monotonic = clock.now, clock.monotonic
        monkeypatch.setattr(clock, "now", lambda: now() + timedelta(**span))
        monkeypatch.setattr(clock, "monotonic", lambda: monotonic() + timedelta(**span).total_seconds())

    return skip


@pytest.fixture
def stopped_clock(monkeypatch):
    """Only `skip_ahead` moves it, so that a slow database outlasts no lease."""
    now, monotonic = clock.now(), clock.monotonic()
    monkeypatch.setattr(clock, "now", lambda: now)
    monkeypatch.setattr(clock, "monotonic", lambda: monotonic)


@pytest.fixture
async def idle_clock(monkeypatch):
    """Time passes only while the event loop waits, so that a busy machine misses no short time limit."""
    loop = asyncio.get_running_loop()
    select, now, monotonic, waited = loop._selector.select, clock.now(), loop.time(), 0.0

    def counting_select(timeout):
        nonlocal waited
        if (events := select(0)) or timeout == 0:
            return events
        began = time.monotonic()
        events = select(timeout)
        waited += min(time.monotonic() - began, timeout or 0)
        return events

    monkeypatch.setattr(loop._selector, "select", counting_select)
    monkeypatch.setattr(loop, "time", lambda: monotonic + waited)
    monkeypatch.setattr(clock, "monotonic", loop.time)
    monkeypatch.setattr(clock, "now", lambda: now + timedelta(seconds=waited))


@pytest.fixture
def set_clock_back(monkeypatch):
    """`set_clock_back(hours=5)` does to `clock.now()` what setting the machine's clock would."""

    def set_back(**span):
        now = clock.now
        monkeypatch.setattr(clock, "now", lambda: now() - timedelta(**span))

    return set_back
