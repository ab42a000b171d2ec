import pytest
from sqlalchemy import select, update
from sqlalchemy.exc import DBAPIError

from huoji.store import database as module
from huoji.store.database import Database, is_outage
from huoji.store.migrations import migrate
from huoji.store.tables.messaging import conversations
from tests.store.queueing import accept, message


async def test_a_frozen_transaction_gives_up_its_locks_and_its_changes(postgres_url, monkeypatch):
    others = Database(postgres_url)
    monkeypatch.setattr(module, "IDLE_TRANSACTION_SECONDS", 0.5)
    frozen = Database(postgres_url)
    await migrate(others)
    await accept(others, message())

    async def freeze_while_a_message_comes():
        async with frozen.write() as connection:
            await connection.execute(update(conversations).values(attempts=9))
            assert await accept(others, message())

    with pytest.raises(DBAPIError) as failure:
        await freeze_while_a_message_comes()
    assert is_outage(failure.value)
    async with frozen.write() as connection:
        assert await connection.scalar(select(conversations.c.attempts)) == 0
    await frozen.close()
    await others.close()
