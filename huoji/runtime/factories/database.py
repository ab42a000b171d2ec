"""Opens a shop's database."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy.exc import ArgumentError, DBAPIError

from huoji.config.directory import ShopDirectory
from huoji.config.errors import SetupError
from huoji.store.database import Database, is_outage
from huoji.store.migrations import NewerDatabase, migrate


@asynccontextmanager
async def open_database(directory: ShopDirectory) -> AsyncIterator[Database]:
    """Migrated to this version."""
    url = directory.settings.database_url
    try:
        directory.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = Database(url) if url else Database.in_file(directory.data / "huoji.db")
    except OSError as error:
        raise SetupError(
            f"The data folder cannot be made ({error}). Name another in HUOJI_DATA_DIR."
        ) from error
    except (ArgumentError, ValueError):
        raise SetupError("DATABASE_URL must look like postgresql://user:password@host/name") from None
    try:
        try:
            await migrate(database)
        except NewerDatabase as error:
            raise SetupError(str(error)) from error
        except Exception as error:
            if not (is_outage(error) or isinstance(error, DBAPIError)):
                raise
            cause = getattr(error, "orig", error)
            raise SetupError(f"The database at {database.url} cannot be opened: {cause!r}") from error
        yield database
    finally:
        await database.close()
