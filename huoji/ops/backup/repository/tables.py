"""Writes every table into a backup, and loads them all from one."""

from zipfile import ZipFile

from alembic import command
from sqlalchemy import Connection, MetaData, exists, inspect, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.ops.backup.archive import Manifest, table_member
from huoji.ops.backup.repository import schema
from huoji.ops.backup.repository.rows import read_rows, write_rows
from huoji.store.database import allow_long_transaction
from huoji.store.migrations import alembic_config
from huoji.store.tables import metadata
from huoji.store.tables.search import SEARCH_INDEX
from huoji.store.tables.settings import console_connections
from huoji.store.tables.shop import refunds


async def tables_with_rows(connection: AsyncConnection) -> list[str]:
    saved = (each for each in metadata.sorted_tables if not each.info.get("secret"))
    return [each.name for each in saved if await connection.scalar(select(exists(each)))]


async def refunded_orders(connection: AsyncConnection) -> dict[str, str]:
    """Each refund's order number, by its reference, oldest first."""
    query = select(refunds.c.reference, refunds.c.order_id).order_by(refunds.c.id)
    return {row.reference: row.order_id for row in await connection.execute(query)}


def save_tables(connection: Connection, archive: ZipFile) -> dict[str, int]:
    """Returns how many rows each has."""
    rows = {}
    for each in metadata.sorted_tables:
        with archive.open(table_member(each.name), "w", force_zip64=True) as member:
            rows[each.name] = write_rows(connection, each, member)
    return rows


def load_tables(connection: Connection, archive: ZipFile, manifest: Manifest) -> None:
    """The tables are built as they were when the backup was made, filled, and then migrated."""
    allow_long_transaction(connection)
    # Like .env, the keys that were entered in this shop's console outlast a restore.
    keys = [dict(row) for row in connection.execute(select(console_connections)).mappings()]
    schema.drop_tables(connection)
    foreign = {*inspect(connection).get_table_names(), schema.VERSION_TABLE}
    command.upgrade(alembic_config(connection), manifest.revision)
    then = MetaData()
    then.reflect(connection, only=lambda name, _: name not in foreign and not name.startswith(SEARCH_INDEX))
    if odd := then.tables.keys() ^ manifest.rows.keys():
        raise ValueError(f"the backup and its schema disagree about the table {min(odd)}")
    with schema.triggers_off(connection, then.sorted_tables):
        for table in then.sorted_tables:
            with archive.open(table_member(table.name)) as member:
                if (count := read_rows(connection, table, member)) != manifest.rows[table.name]:
                    raise ValueError(f"{table.name} has {count} rows of {manifest.rows[table.name]}")
            schema.set_counter(connection, table, manifest.counters)
    command.upgrade(alembic_config(connection), "head")
    connection.execute(console_connections.delete())
    if keys:
        connection.execute(console_connections.insert(), keys)
