"""Copies a shop's documents, orders and products into a throwaway database."""

from pathlib import Path

from sqlalchemy import FromClause, Table, delete, insert, select

from huoji import clock
from huoji.store.database import Database
from huoji.store.tables.knowledge import (
    documents,
    knowledge_state,
    passage_features,
    passages,
    standard_answers,
)
from huoji.store.tables.orders import (
    current_orders,
    order_aliases,
    order_files,
    order_imports,
    order_versions,
)
from huoji.store.tables.products import catalogue_state, products, size_charts

ROWS_AT_ONCE = 1000


async def copy_shop_data(source: Database, target: Database, *, with_documents: bool) -> None:
    """With the documents come their passages' vectors."""
    if with_documents:
        for table in (knowledge_state, documents, passages, passage_features, standard_answers):
            await _copy(source, table, target, table)
    async with target.write() as connection:
        await connection.execute(
            insert(order_imports).values(id=1, state="published", started_at=clock.now())
        )
    await _copy(source, order_aliases, target, order_aliases)
    for table in (catalogue_state, products, size_charts):
        await _copy(source, table, target, table)
    await _copy(source, order_files, target, order_files)
    await _copy(source, current_orders, target, order_versions, import_id=1)


async def copy_sqlite_file(source: Database, path: Path) -> None:
    async with source.read() as connection:
        await connection.exec_driver_sql("VACUUM INTO ?", (str(path),))


async def _copy(source: Database, rows: FromClause, target: Database, table: Table, **more: int) -> None:
    async with source.read() as reading:
        result = await reading.execute(select(rows))
    async with target.write() as writing:
        await writing.execute(delete(table))
        for batch in result.mappings().partitions(ROWS_AT_ONCE):
            await writing.execute(insert(table), [{**row, **more} for row in batch])
