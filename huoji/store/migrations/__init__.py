"""Brings a database of any earlier version up to this one."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import Connection, inspect, text

from huoji.store.database import Database, allow_long_transaction


class NewerDatabase(Exception):
    pass


async def migrate(database: Database) -> None:
    """Safe when several processes start at once: one migrates, and the others wait for it."""
    async with database.read() as connection:
        if await connection.run_sync(_is_current):
            return  # Alembic's state is global, and a server opens its database again from other threads.
    async with database.write() as connection:
        await connection.run_sync(allow_long_transaction)
        if not database.is_sqlite:
            await connection.execute(text("SELECT pg_advisory_xact_lock(hashtext('huoji migrations'))"))
        try:
            await connection.run_sync(lambda sync: command.upgrade(alembic_config(sync), "head"))
        except CommandError as error:
            raise NewerDatabase(
                f"The database was written by a newer Huoji; upgrade this one. ({error})"
            ) from error


def _is_current(connection: Connection) -> bool:
    if not inspect(connection).has_table("alembic_version"):
        return False
    head = ScriptDirectory.from_config(alembic_config(connection)).get_current_head()
    return bool(connection.scalar(text("SELECT version_num FROM alembic_version")) == head)


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config
