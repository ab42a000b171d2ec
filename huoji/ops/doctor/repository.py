"""The shop's real database, for reading: neither made nor migrated."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from sqlalchemy import exists, or_, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.config.directory import ShopDirectory
from huoji.config.errors import SetupError
from huoji.runtime.factories.database import cause_of, database_of
from huoji.store import settings
from huoji.store.database import Database, is_out_of_space, is_outage
from huoji.store.tables.orders import order_versions


@asynccontextmanager
async def read_database(directory: ShopDirectory) -> AsyncIterator[AsyncConnection | None]:
    """None if there is no SQLite file yet. Raises `SetupError` if the database cannot be read."""
    database = database_of(directory)
    try:
        if database.is_sqlite and not _exists(database):
            yield None
        else:
            async with database.read() as connection:
                yield connection
    except Exception as error:
        if not (is_outage(error) or isinstance(error, DBAPIError)):
            raise
        advice = "Check DATABASE_URL, and that the server runs"
        if is_out_of_space(error):
            advice = "Free some space"
        elif database.is_sqlite:
            advice = f"If {database.url.database} is damaged, move it away and restore a backup"
        raise SetupError(f"The database cannot be read: {cause_of(error)}. {advice}.") from error
    finally:
        await database.close()


async def stored_settings(directory: ShopDirectory) -> settings.StoredSettings:
    """Empty where the database cannot be read, which its own check reports."""
    with suppress(SetupError):
        async with read_database(directory) as connection:
            if connection and await settings.has_tables(connection):
                return await settings.read(connection)
    return settings.StoredSettings()


async def some_order_ids(connection: AsyncConnection, limit: int) -> set[str]:
    return set(await connection.scalars(select(order_versions.c.order_id).distinct().limit(limit)))


async def any_order_has_a_contact(connection: AsyncConnection) -> bool:
    has_one = or_(order_versions.c.phone != "", order_versions.c.email != "")
    return bool(await connection.scalar(select(exists().where(has_one))))


def _exists(database: Database) -> bool:
    return Path(database.url.database or "").is_file()
