"""Puts a backup in the place of a shop's database and files: all of it, or nothing."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

from sqlalchemy.exc import StatementError

from huoji import clock
from huoji.config.directory import ShopDirectory
from huoji.config.errors import SetupError
from huoji.ops.backup.archive import CONFIG, Manifest, file_member
from huoji.ops.backup.in_use import is_served
from huoji.ops.backup.repository import tables
from huoji.ops.backup.saving import back_up, shop_files
from huoji.shop.repository import pauses
from huoji.store.database import Database


@dataclass(frozen=True)
class Restored:
    replaced: Path | None
    """A backup of what was there before."""
    forgotten_refunds: list[tuple[str, str]]
    """Reference and order number of each refund that only the replaced database had. Any pauses refunds."""


async def restore(
    directory: ShopDirectory, database: Database, archive: ZipFile, manifest: Manifest, *, replace: bool
) -> Restored:
    arriving = [name for name in manifest.files if not _is_same(archive, name, directory.folder / name)]
    leaving = [name for name in shop_files(directory)[0] if name not in manifest.files]
    leaving += [name for name in arriving if (directory.folder / name).exists()]
    async with database.read() as connection:
        used = await tables.tables_with_rows(connection)
    if (used or leaving) and not replace:
        found = f"the database has {', '.join(used[:3])}" if used else f"{leaving[0]} differs from the backup"
        raise SetupError(f"This shop is not empty: {found}. Stop `huoji serve` and add --replace.")
    if await is_served(database):
        raise SetupError("`huoji serve` is running on this shop. Stop every one, then restore.")
    replaced = None
    if used or leaving:
        replaced = directory.data / f"before-restore-{clock.now():%Y%m%d-%H%M%S-%f}.zip"
        await back_up(directory, database, replaced)

    try:
        with ExitStack() as files:
            async with database.write() as connection:
                before = await tables.refunded_orders(connection)
                await connection.run_sync(tables.load_tables, archive, manifest)
                kept = await tables.refunded_orders(connection)
                if forgotten := [
                    (reference, order) for reference, order in before.items() if reference not in kept
                ]:
                    await pauses.add(connection, "refunds", "huoji restore")
                # Before the commit, so that a failure of either undoes both.
                files.enter_context(_swapped(directory.folder, archive, leaving, arriving))
    except (StatementError, OSError, KeyError, TypeError, ValueError) as error:
        cause = getattr(error, "orig", error)
        raise SetupError(f"Nothing was restored: {type(cause).__name__}: {cause}") from error
    return Restored(replaced, forgotten)


@contextmanager
def made_a_shop(folder: Path, archive: ZipFile) -> Iterator[None]:
    """A new folder gets the backup's huoji.toml, without which it cannot be opened, unless the rest fails."""
    if (config := folder / CONFIG).exists():
        yield
        return
    try:
        folder.mkdir(parents=True, exist_ok=True)
        config.write_bytes(archive.read(file_member(CONFIG)))
    except OSError as error:
        raise SetupError(f"{folder} cannot be written: {error}") from error
    try:
        yield
    except BaseException:
        config.unlink()
        raise


def _is_same(archive: ZipFile, name: str, path: Path) -> bool:
    size = archive.getinfo(file_member(name)).file_size
    return (
        path.is_file()
        and path.stat().st_size == size
        and path.read_bytes() == archive.read(file_member(name))
    )


@contextmanager
def _swapped(folder: Path, archive: ZipFile, leaving: list[str], arriving: list[str]) -> Iterator[None]:
    """An error inside puts every file back."""
    with tempfile.TemporaryDirectory() as aside, ExitStack() as undo:
        for number, name in enumerate(leaving):
            shutil.move(folder / name, kept := Path(aside, str(number)))
            undo.callback(shutil.move, kept, folder / name)
        for name in arriving:
            (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
            with archive.open(file_member(name)) as member, path.open("xb") as file:
                undo.callback(path.unlink)
                shutil.copyfileobj(member, file)
        yield
        undo.pop_all()
