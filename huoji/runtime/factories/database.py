"""Opens a shop's database."""

import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy.exc import ArgumentError, DBAPIError

from huoji.config.directory import ShopDirectory
from huoji.config.errors import SetupError
from huoji.store.database import Database, is_out_of_space, is_outage
from huoji.store.migrations import NewerDatabase, migrate
from huoji.store.postgresql_url import BadAddress


def database_of(directory: ShopDirectory) -> Database:
    """Neither made nor migrated, and not yet connected."""
    url = directory.settings.database_url
    try:
        return Database(url) if url else Database.in_file(directory.data / "huoji.db")
    except BadAddress as problem:
        raise SetupError(str(problem)) from None
    except (ArgumentError, ValueError):
        raise SetupError("DATABASE_URL must look like postgresql://user:password@host/name") from None


def cause_of(error: BaseException) -> str:
    """Why a database could not be used, for the owner."""
    cause = getattr(error, "orig", None) or error
    if is_out_of_space(error):
        return f"its disk is full, or takes no writes ({cause})"
    if isinstance(cause, ssl.SSLCertVerificationError):
        return (
            f"its certificate is not trusted ({cause.verify_message}); name the provider's CA file in "
            "sslrootcert=, which sslmode=verify-full and channel_binding=require both go by"
        )
    return str(cause) or "no answer"


@asynccontextmanager
async def open_database(directory: ShopDirectory) -> AsyncIterator[Database]:
    """Migrated to this version."""
    try:
        directory.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(
            f"The data folder cannot be made ({error}). Name another in HUOJI_DATA_DIR."
        ) from error
    database = database_of(directory)
    try:
        try:
            await migrate(database)
        except NewerDatabase as error:
            raise SetupError(str(error)) from error
        except Exception as error:
            if not (is_outage(error) or isinstance(error, DBAPIError)):
                raise
            place = database.url.set(query={})
            raise SetupError(f"The database at {place} cannot be opened: {cause_of(error)}") from error
        yield database
    finally:
        await database.close()
