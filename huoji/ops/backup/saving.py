"""Writes a backup. It blocks its event loop, so the running bot gives it a thread of its own."""

import os
import tempfile
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from sqlalchemy import Connection

from huoji import clock
from huoji.config.directory import ShopDirectory
from huoji.config.errors import SetupError
from huoji.ops.backup.archive import (
    CONFIG,
    FORMAT,
    MANIFEST,
    Manifest,
    file_member,
    is_shop_file,
)
from huoji.ops.backup.repository import schema
from huoji.ops.backup.repository.tables import save_tables
from huoji.store.database import Database


async def back_up(directory: ShopDirectory, database: Database, path: Path) -> Manifest:
    """The file appears only when it is complete, and only its owner may read it."""
    if os.path.lexists(path):  # noqa: ASYNC240
        raise SetupError(f"{path} exists already. Name a new file.")
    async with database.read() as connection:
        return await connection.run_sync(_write_file, directory, path)


def shop_files(directory: ShopDirectory) -> tuple[list[str], list[str]]:
    """The names of those that a backup holds, and what it leaves out."""
    documents = (path for path in (directory.folder / "knowledge").rglob("*") if path.is_file())
    names = [CONFIG, *sorted(path.relative_to(directory.folder).as_posix() for path in documents)]
    left_out = [
        ".env (the secrets)",
        "the connections made in the console, with their keys",
        f"{directory.config.importing.folder}/ (its imported orders are included)",
    ]
    if tools := directory.config.tools and Path(directory.config.tools).as_posix():
        if is_shop_file(tools) and (directory.folder / tools).is_file():
            names.append(tools)
        else:
            left_out.append(f"{tools} (not a file in the shop's folder)")
    garbled = {name: legible for name in names if (legible := name.encode(errors="replace").decode()) != name}
    left_out += [f"{name} (its name is garbled)" for name in garbled.values()]
    return [name for name in dict.fromkeys(names) if is_shop_file(name) and name not in garbled], left_out


def _write_file(connection: Connection, directory: ShopDirectory, path: Path) -> Manifest:
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".huoji-backup-") as scratch:
            draft = Path(scratch, "draft")
            draft.touch(0o600)
            with draft.open("wb") as file:
                with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3, strict_timestamps=False) as archive:
                    manifest = _fill(archive, connection, directory)
                file.flush()
                os.fsync(file.fileno())
            draft.rename(path)
    except OSError as error:
        raise SetupError(f"{path} was not written: {error}") from error
    return manifest


def _fill(archive: ZipFile, connection: Connection, directory: ShopDirectory) -> Manifest:
    made_at = clock.now()
    with schema.snapshot(connection):
        revision = schema.revision_of(connection)
        rows = save_tables(connection, archive)
        counters = schema.read_counters(connection)
    files, left_out = shop_files(directory)
    for name in files:
        archive.write(directory.folder / name, file_member(name))
    manifest = Manifest(
        format=FORMAT,
        huoji=version("huoji"),
        made_at=made_at,
        revision=str(revision),
        rows=rows,
        counters=counters,
        files=files,
        left_out=left_out,
    )
    archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
    return manifest
