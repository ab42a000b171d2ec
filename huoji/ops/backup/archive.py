"""The backup's format: a zip of a manifest, one JSON Lines file a table, and the shop's files."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated
from zipfile import BadZipFile, ZipFile

from pydantic import AfterValidator, AwareDatetime, BaseModel

from huoji.config.errors import SetupError
from huoji.ops.backup.repository.schema import known_revisions

FORMAT = 1
MANIFEST = "manifest.json"
CONFIG = "huoji.toml"
MAX_MANIFEST_BYTES = 50 * 2**20


def is_shop_file(name: str) -> bool:
    """Whether a name stays inside a shop's folder, and off its secrets and its database."""
    parts = name.split("/")
    plain = not Path(name).anchor and Path(name).parts == tuple(parts)
    known = name == CONFIG or name.endswith(".py") or (parts[0] == "knowledge" and len(parts) > 1)
    return plain and known and not any(part.startswith(".") for part in parts)


def _inside(name: str) -> str:
    if not is_shop_file(name):
        raise ValueError(f"{name!r} is not one of a shop's files")
    return name


class _Header(BaseModel):
    format: int


class Manifest(_Header):
    huoji: str
    made_at: AwareDatetime
    revision: str
    """The migration that the tables were at."""
    rows: dict[str, int]
    counters: dict[str, int]
    """The highest id that each table ever gave out. Other rows may still refer to a deleted one."""
    files: list[Annotated[str, AfterValidator(_inside)]]
    left_out: list[str]


def table_member(name: str) -> str:
    return f"tables/{name}.jsonl"


def file_member(name: str) -> str:
    return f"shop/{name}"


@contextmanager
def open_archive(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Every byte has been checked, and this version can restore it."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise SetupError(f"{path} cannot be opened: {error.strerror}.") from error
    with file:
        try:
            archive = ZipFile(file)
            manifest = _checked(archive, path)
        # zipfile raises a RuntimeError for an unknown method or a password, as one flipped bit can claim.
        except (BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError) as error:
            raise SetupError(f"{path} is damaged, or is not a Huoji backup: {error}") from error
        yield archive, manifest


def _checked(archive: ZipFile, path: Path) -> Manifest:
    with archive.open(MANIFEST) as member:
        text = member.read(MAX_MANIFEST_BYTES)
    newer = SetupError(f"{path} was made by a newer Huoji. Upgrade this one, then restore it.")
    if _Header.model_validate_json(text).format > FORMAT:
        raise newer
    manifest = Manifest.model_validate_json(text)
    if manifest.revision not in known_revisions():
        raise newer
    listed = {*map(table_member, manifest.rows), *map(file_member, [CONFIG, *manifest.files])}
    if spoiled := min(listed - set(archive.namelist()), default=None) or archive.testzip():
        raise BadZipFile(f"{spoiled} is missing or has changed")
    return manifest
