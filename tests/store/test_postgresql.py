import asyncio

import pytest
from sqlalchemy import select, update
from sqlalchemy.exc import DBAPIError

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
async def frozen(others, postgres_url, monkeypatch):
    monkeypatch.setattr(module, "IDLE_TRANSACTION_SECONDS", 0.5)
    database = Database(postgres_url)
    yield database
    await database.close()


async def attempts(database):
    async with database.write() as connection:
        return await connection.scalar(select(conversations.c.attempts))


@pytest.mark.parametrize("mid_statement", [False, True])
async def test_a_frozen_transaction_gives_up_its_locks_and_its_changes(others, frozen, mid_statement):
    async def freeze_while_a_message_comes():
        async with frozen.write() as connection:
            await connection.execute(update(conversations).values(attempts=9))
            if mid_statement:
                await (await connection.get_raw_connection()).driver_connection.prepare("SELECT 1")
            accepting = asyncio.create_task(accept(others, message()))
            while not (await asyncio.wait([accepting], timeout=0.1))[0]:
                if mid_statement:
                    await others.end_stalled_transactions()
            assert accepting.result()

    with pytest.raises(DBAPIError) as failure:
        await freeze_while_a_message_comes()
    assert is_outage(failure.value)
    assert await attempts(frozen) == 0


async def test_a_transaction_that_may_be_long_is_left_alone(others, frozen):
    async with frozen.write() as connection:
        await connection.run_sync(allow_long_transaction)
        await connection.execute(update(conversations).values(attempts=9))
        await asyncio.sleep(0.7)
        await others.end_stalled_transactions()
    assert await attempts(frozen) == 9
