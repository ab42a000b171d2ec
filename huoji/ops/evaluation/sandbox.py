"""A throwaway copy of a shop: its documents, orders and models, and no way to anything else."""

import asyncio
import json
import shutil
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy.exc import DBAPIError

from huoji import clock
from huoji.config.directory import ShopDirectory
from huoji.config.errors import SetupError
from huoji.config.settings import Settings
from huoji.config.shop import ShopConfig
from huoji.integrations.order_files.options import ImportOptions
from huoji.integrations.order_files.reading import read_orders
from huoji.integrations.order_files.storing import import_orders
from huoji.ops.backup.repository.schema import known_revisions, revision_of
from huoji.ops.evaluation.repository import copy_shop_data, copy_sqlite_file
from huoji.runtime.factories.database import database_of, open_database
from huoji.shop.orders.model import Order
from huoji.store.database import Database, is_outage
from huoji.store.migrations import migrate

# What is kept is listed, so that a setting added later stays out.
KEPT_SETTINGS = (
    *("openai_", "huoji_model", "huoji_small_model", "huoji_fallback_", "huoji_vision_"),
    *("huoji_encoder", "huoji_embedding_", "huoji_rerank_"),
)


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
            await _copy_database(directory, database, with_documents=knowledge is None)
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
            "products": config.products.model_copy(
                update={"folder": str(directory.folder / config.products.folder)}
            ),
            "tools": config.tools and str(directory.folder / config.tools),
        }
    )


def _copy_documents(source: Path, target: Path) -> None:
    try:
        if source.is_dir():
            shutil.copytree(source, target, copy_function=shutil.copyfile, ignore_dangling_symlinks=True)
    except OSError as error:
        raise SetupError(f"The documents in {source} cannot be read: {error}") from error


async def _copy_database(directory: ShopDirectory, target: Database, *, with_documents: bool) -> None:
    """The shop's database is only read: neither made nor migrated."""
    url, file = directory.settings.database_url, directory.data / "huoji.db"
    if not (url or file.exists()):
        return
    source = database_of(directory)
    try:
        async with _at_this_version(source) as readable:
            await copy_shop_data(readable, target, with_documents=with_documents)
    except Exception as error:
        if not (is_outage(error) or isinstance(error, DBAPIError)):
            raise
        cause = getattr(error, "orig", error)
        raise SetupError(f"The shop's database cannot be read ({cause!r}). Run `huoji doctor`.") from error
    finally:
        await source.close()


@asynccontextmanager
async def _at_this_version(source: Database) -> AsyncIterator[Database]:
    """The database itself, or a migrated copy of one that an older Huoji wrote."""
    async with source.read() as connection:
        revision = await connection.run_sync(revision_of)
    if revision not in known_revisions()[1:]:
        yield source
        return
    if not source.is_sqlite:
        raise SetupError(
            "The database is from an older Huoji. Back it up, then migrate it with `huoji kb sync`."
        )
    with TemporaryDirectory(prefix="huoji-eval-") as scratch:
        await copy_sqlite_file(source, path := Path(scratch, "huoji.db"))
        copy = Database.in_file(path)
        try:
            await migrate(copy)
            yield copy
        finally:
            await copy.close()
