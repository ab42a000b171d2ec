import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from huoji.store.migrations import NewerDatabase, migrate
from huoji.store.tables import metadata
from huoji.store.tables.search import SEARCH_INDEX


async def test_migrations_build_exactly_the_declared_tables(any_database):
    options = {"include_name": lambda name, *_: not (name or "").startswith(SEARCH_INDEX)}
    await migrate(any_database)
    async with any_database.read() as connection:
        drift = await connection.run_sync(
            lambda c: compare_metadata(MigrationContext.configure(c, opts=options), metadata)
        )
    assert drift == []


async def test_a_record_from_a_newer_version_is_refused(database):
    async with database.write() as connection:
        await connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(NewerDatabase, match="newer Huoji"):
        await migrate(database)
