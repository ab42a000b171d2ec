"""What the two databases do differently in a backup: snapshots, id counters and triggers."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from alembic.script import ScriptDirectory
from sqlalchemy import Connection, MetaData, Table, func, inspect, select, sql, text

from huoji.store import migrations
from huoji.store.database import allow_long_transaction
from huoji.store.tables import metadata

VERSION_TABLE = "alembic_version"


def known_revisions() -> list[str]:
    """Newest first."""
    scripts = ScriptDirectory(Path(migrations.__file__).parent)
    return [script.revision for script in scripts.walk_revisions()]


def revision_of(connection: Connection) -> str | None:
    """The migration that the tables are at. None for an empty database."""
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    return connection.scalar(select(sql.table(VERSION_TABLE, sql.column("version_num"))))


def _is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


@contextmanager
def snapshot(connection: Connection) -> Iterator[None]:
    """Everything read inside is as of one moment, and no writer waits for it."""
    if _is_sqlite(connection):
        connection.exec_driver_sql("BEGIN")
        try:
            yield
        finally:
            connection.exec_driver_sql("ROLLBACK")
    else:
        with connection.execution_options(isolation_level="REPEATABLE READ").begin():
            allow_long_transaction(connection)
            yield


def read_counters(connection: Connection) -> dict[str, int]:
    if _is_sqlite(connection):
        return dict(connection.execute(text("SELECT name, seq FROM sqlite_sequence")).all())
    last = text("SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, :column)::regclass)")
    return {
        table.name: connection.scalar(last, {"table": table.name, "column": column.name}) or 0
        for table in metadata.sorted_tables
        if (column := table.autoincrement_column) is not None
    }


def set_counter(connection: Connection, table: Table, counters: Mapping[str, int]) -> None:
    if (column := table.autoincrement_column) is None:
        return
    last = max(counters.get(table.name, 0), connection.scalar(select(func.max(column))) or 0)
    if not last:
        return
    if _is_sqlite(connection):
        values = {"name": table.name, "last": last}
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
        connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
    else:
        connection.execute(select(func.setval(func.pg_get_serial_sequence(table.name, column.name), last)))


def drop_tables(connection: Connection) -> None:
    """Huoji's own, with the functions behind their triggers."""
    if not _is_sqlite(connection):
        functions = text(
            "SELECT DISTINCT tgfoid::regprocedure::text FROM pg_trigger "
            "WHERE NOT tgisinternal AND tgrelid::regclass::text = ANY(:tables)"
        )
        for function in connection.scalars(functions, {"tables": list(metadata.tables)}).all():
            connection.execute(text(f"DROP FUNCTION {function} CASCADE"))
    metadata.drop_all(connection)
    Table(VERSION_TABLE, MetaData()).drop(connection)


@contextmanager
def triggers_off(connection: Connection, tables: list[Table]) -> Iterator[None]:
    """Or the ledger would reserve each restored refund a second time. A rollback also turns them on."""
    quote = connection.dialect.identifier_preparer.quote
    if _is_sqlite(connection):
        triggers = connection.execute(
            text("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'")
        ).all()
        changes = [(f"DROP TRIGGER {quote(name)}", definition) for name, definition in triggers]
    else:
        altered = [f"ALTER TABLE {quote(table.name)}" for table in tables]
        changes = [(f"{each} DISABLE TRIGGER USER", f"{each} ENABLE TRIGGER USER") for each in altered]
    for off, _ in changes:
        connection.exec_driver_sql(off)
    yield
    for _, on in changes:
        connection.exec_driver_sql(on)
