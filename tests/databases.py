"""Empty, migrated databases. The migrations run once a process, and each test gets a copy."""

import shutil
import tempfile
import uuid
from pathlib import Path

from huoji.store.database import Database
from huoji.store.migrations import migrate

_scratch = tempfile.TemporaryDirectory(prefix="huoji-test-")
_SQLITE = Path(_scratch.name) / "template.db"
_prepared = set()


async def _migrated(database):
    await migrate(database)
    await database.close()


async def on_sqlite(path):
    if not _SQLITE.exists():
        await _migrated(Database.in_file(_SQLITE))
    shutil.copy(_SQLITE, path)
    return Database.in_file(path)


async def on_postgresql(server):
    if server not in _prepared:
        await _migrated(Database(server.create_database("migrated")))
        _prepared.add(server)
    return Database(server.create_database(f"test_{uuid.uuid4().hex}", template="migrated"))
