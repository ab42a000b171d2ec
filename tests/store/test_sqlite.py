import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import insert, select, text, update

from huoji.store.sqlite import ROWS_AHEAD
from huoji.store.tables.messaging import shared_state


@pytest.mark.parametrize("count", [1, ROWS_AHEAD - 1, ROWS_AHEAD, ROWS_AHEAD + 1, 3 * ROWS_AHEAD + 7])
async def test_results_of_any_length_come_whole(database, count):
    names = [f"{number:04}" for number in range(count)]
    async with database.write() as connection:
        await connection.execute(insert(shared_state), [{"scope": "s", "name": name} for name in names])
        assert (await connection.execute(update(shared_state).values(value=1))).rowcount == count
        changed = await connection.scalars(
            update(shared_state).values(value=2).returning(shared_state.c.name)
        )
        assert sorted(changed) == names
    query = select(shared_state.c.name).order_by(shared_state.c.name)
    async with database.read() as connection:
        assert list(await connection.scalars(query)) == names
        streamed = await connection.stream_scalars(query)
        assert [name async for part in streamed.partitions(30) for name in part] == names


@pytest.mark.parametrize("flush", [True, False])
async def test_a_transaction_locks_before_it_reads_and_undoes_all_on_failure(database, flush):
    with closing(sqlite3.connect(database.url.database, timeout=0)) as other:
        with pytest.raises(ZeroDivisionError):
            async with database.write(flush=flush) as connection:
                assert await connection.scalar(text("PRAGMA synchronous")) == (2 if flush else 1)
                with pytest.raises(sqlite3.OperationalError, match="locked"):
                    other.execute("BEGIN IMMEDIATE")
                await connection.execute(insert(shared_state), {"scope": "s", "name": "n"})
                raise ZeroDivisionError
        assert other.execute("SELECT * FROM shared_state").fetchall() == []
