"""A throwaway copy of a shop: its documents, orders and models, and no way to anything else."""

import asyncio
import json
import shutil
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import FromClause, Table, delete, insert, select
from sqlalchemy.exc import ArgumentError, DBAPIError

from huoji import clock
from huoji.config.directory import ShopDirectory
from huoji.config.errors import SetupError
from huoji.config.settings import Settings
from huoji.config.shop import ShopConfig
from huoji.integrations.order_files.options import ImportOptions
from huoji.integrations.order_files.reading import read_orders
from huoji.integrations.order_files.storing import import_orders
from huoji.runtime.factories.database import open_database
from huoji.shop.orders.model import Order
from huoji.store.database import Database, is_outage
from huoji.store.tables.knowledge import documents, knowledge_state, passage_features, passages
from huoji.store.tables.orders import (
    current_orders,
    order_aliases,
    order_files,
    order_imports,
    order_versions,
)

# What is kept is listed, so that a setting added later stays out.
KEPT_SETTINGS = (
    *("openai_", "huoji_model", "huoji_small_model", "huoji_fallback_"),
    *("huoji_encoder", "huoji_embedding_", "huoji_rerank_"),
)
ROWS_AT_ONCE = 1000


@asynccontextmanager
async def open_sandbox(
    directory: ShopDirectory, knowledge: Path | None = None
) -> AsyncIterator[ShopDirectory]:
    """`knowledge` is a folder of documents to use in place of the shop's."""
    with TemporaryDirectory(prefix="huoji-eval-") as scratch:
        folder = Path(scratch)
        sandbox = ShopDirectory(
            folder, folder / "data", _cut_off(directory), _models_only(directory.settings)
        )
        await asyncio.to_thread(
            _copy_documents, knowledge or directory.folder / "knowledge", folder / "knowledge"
        )
        async with open_database(sandbox) as database:
            await _copy_record(directory, database, with_documents=knowledge is None)
        yield sandbox


def orders_of(rows: Sequence[Mapping[str, str]], config: ShopConfig) -> list[Order]:
    """Raises `UnreadableFile`."""
    data = json.dumps(rows).encode()
    return read_orders("rows.json", data, ImportOptions(), currency=config.currency, zone=config.time_zone)


async def take_orders(database: Database, config: ShopConfig, rows: Sequence[Mapping[str, str]]) -> None:
    if rows:
        await import_orders(database, orders_of(rows, config), clock.now(), force=True)


def _models_only(settings: Settings) -> Settings:
    kept = {name: value for name, value in settings if name.startswith(KEPT_SETTINGS)}
    return Settings.model_construct(**kept)


def _cut_off(directory: ShopDirectory) -> ShopConfig:
    config = directory.config
    watched = str(directory.folder / config.importing.folder)
    return config.model_copy(
        update={
            "orders": config.orders.model_copy(update={"api_url": None}),
            "importing": config.importing.model_copy(update={"folder": watched}),
            "tools": config.tools and str(directory.folder / config.tools),
        }
    )


def _copy_documents(source: Path, target: Path) -> None:
    try:
        if source.is_dir():
            shutil.copytree(source, target, copy_function=shutil.copyfile, ignore_dangling_symlinks=True)
    except OSError as error:
        raise SetupError(f"The documents in {source} cannot be read: {error}") from error


async def _copy_record(directory: ShopDirectory, target: Database, *, with_documents: bool) -> None:
    """The shop's record is only read: neither made nor migrated. With it come the passages' vectors."""
    url, file = directory.settings.database_url, directory.data / "huoji.db"
    if not (url or file.exists()):
        return
    try:
        source = Database(url) if url else Database.in_file(file)
    except (ArgumentError, ValueError):
        raise SetupError("DATABASE_URL cannot be used. `huoji doctor` says why.") from None
    try:
        if with_documents:
            for table in (knowledge_state, documents, passages, passage_features):
                await _copy(source, table, target, table)
        async with target.write() as connection:
            await connection.execute(
                insert(order_imports).values(id=1, state="published", started_at=clock.now())
            )
        await _copy(source, order_aliases, target, order_aliases)
        await _copy(source, order_files, target, order_files)
        await _copy(source, current_orders, target, order_versions, import_id=1)
    except Exception as error:
        if not (is_outage(error) or isinstance(error, DBAPIError)):
            raise
        cause = getattr(error, "orig", error)
        raise SetupError(f"The shop's record cannot be read ({cause!r}). Run `huoji doctor`.") from error
    finally:
        await source.close()


async def _copy(source: Database, rows: FromClause, target: Database, table: Table, **more: int) -> None:
    async with source.read() as reading:
        result = await reading.execute(select(rows))
    async with target.write() as writing:
        await writing.execute(delete(table))
        for batch in result.mappings().partitions(ROWS_AT_ONCE):
            await writing.execute(insert(table), [{**row, **more} for row in batch])
