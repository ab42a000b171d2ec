"""Whether the database has room for another message."""

import asyncio
import os
import secrets
import tempfile
from pathlib import Path

from sqlalchemy import insert

from huoji.files.disk import room_at
from huoji.store.database import Database, is_out_of_space
from huoji.store.tables.messaging import shared_state

TRIAL_BYTES = 256_000
"""More than the gaps that a full database still has."""


async def is_full(database: Database) -> bool:
    """Cheap enough to ask at any time: it tries a write only while the last real one was refused."""
    if database.ran_out_of_space and await has_room(database):
        database.ran_out_of_space = False
    if database.ran_out_of_space or not database.is_sqlite:
        return database.ran_out_of_space
    return (await asyncio.to_thread(room_at, _folder(database))).lacks(TRIAL_BYTES)


async def has_room(database: Database) -> bool:
    """Found by trying, which also meets a quota. Nothing is kept."""
    if database.is_sqlite:
        return await asyncio.to_thread(_can_write_in, _folder(database))
    row = {"scope": "trial", "name": secrets.token_hex(8), "value": secrets.token_urlsafe(TRIAL_BYTES)}
    try:
        async with database.write() as connection:
            await connection.execute(insert(shared_state), row)
            await connection.rollback()
    except Exception as error:
        if not is_out_of_space(error):
            raise
        return False
    return True


def _folder(database: Database) -> Path:
    return Path(database.url.database or "").parent


def _can_write_in(folder: Path) -> bool:
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(os.urandom(TRIAL_BYTES))
            file.flush()
            os.fsync(file.fileno())
    except OSError:
        return False
    return True
