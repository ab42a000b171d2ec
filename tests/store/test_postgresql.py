import asyncio

import pytest
from sqlalchemy import select, text, update
from sqlalchemy.exc import DBAPIError

from huoji.shop.locking import lock_shop
from huoji.store import database as module
from huoji.store.database import Database, allow_long_transaction, is_outage
from huoji.store.migrations import migrate
from huoji.store.tables.messaging import conversations
from tests.store.queueing import accept, message


@pytest.fixture
async def others(postgres_url):
    database = Database(postgres_url)
    await migrate(database)
    await accept(database, message())
    yield database
    await database.close()


@pytest.fixture
async def frozen(others, postgres_url, monkeypatch, request):
    """Its idle time-out is off unless the test gives one."""
    monkeypatch.setattr(module, "IDLE_TRANSACTION_SECONDS", getattr(request, "param", 0))
    monkeypatch.setattr(module, "FROZEN_SECONDS", 0.2)
    database = Database(postgres_url)
    yield database
    await database.close()


async def attempts(database):
    async with database.write() as connection:
        return await connection.scalar(select(conversations.c.attempts))


@pytest.mark.parametrize("frozen", [0.5], indirect=True)
async def test_a_frozen_transaction_gives_up_its_locks_and_its_changes(others, frozen):
    async def freeze_while_a_message_comes():
        async with frozen.write() as connection:
            await connection.execute(update(conversations).values(attempts=9))
            assert await accept(others, message())

    with pytest.raises(DBAPIError) as failure:
        await freeze_while_a_message_comes()
    assert is_outage(failure.value)
    assert await attempts(frozen) == 0


async def test_another_process_ends_one_that_froze_in_the_middle_of_a_statement(others, frozen):
    async def freeze():
        async with frozen.write() as connection:
            await connection.execute(update(conversations).values(attempts=9))
            await (await connection.get_raw_connection()).driver_connection.prepare("SELECT 1")
            await asyncio.sleep(0.3)
            await others.end_frozen_transactions()
            assert await accept(others, message())

    with pytest.raises(DBAPIError) as failure:
        await freeze()
    assert is_outage(failure.value)
    assert await attempts(frozen) == 0


async def test_what_a_frozen_process_had_queued_for_a_lock_ends_too(others, frozen):
    async def queue():
        async with frozen.write() as connection:
            await lock_shop(connection)

    async def freeze():
        async with frozen.write() as connection:
            await connection.execute(update(conversations).values(attempts=9))
            await asyncio.sleep(0.3)
            await others.end_frozen_transactions()
            await accept(others, message())

    async with others.write() as holder, others.read() as watcher:
        await lock_shop(holder)
        queued = asyncio.create_task(queue())
        while not await watcher.scalar(text("SELECT count(*) FROM pg_locks WHERE NOT granted")):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        failures = await asyncio.gather(queued, freeze(), return_exceptions=True)
    assert [is_outage(failure) for failure in failures] == [True, True]


async def test_a_long_transaction_and_ones_own_are_left_alone(others, frozen):
    async with frozen.write() as long, others.write() as own:
        await long.run_sync(allow_long_transaction)
        await long.execute(update(conversations).values(attempts=9))
        await own.execute(select(1))
        await asyncio.sleep(0.3)
        await others.end_frozen_transactions()
        assert await own.scalar(select(1)) == 1
    assert await attempts(frozen) == 9
