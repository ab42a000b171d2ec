"""Finds damage in a converted encoder. Garbled weights would load, and give wrong vectors or a crash."""

import json
import uuid
import zlib
from pathlib import Path

CHECKSUMS_FILE = "checksums.json"
_CHUNK = 2**20


def has_checksums(folder: Path) -> bool:
    return (folder / CHECKSUMS_FILE).exists()


def write_checksums(folder: Path) -> None:
    files = (file for file in folder.iterdir() if not file.name.startswith(CHECKSUMS_FILE))
    checksums = {file.name: _checksum(file) for file in files}
    draft = folder / f"{CHECKSUMS_FILE}.{uuid.uuid4().hex}"
    draft.write_text(json.dumps(checksums))
    draft.replace(folder / CHECKSUMS_FILE)


def is_intact(folder: Path) -> bool:
    try:
        checksums = json.loads((folder / CHECKSUMS_FILE).read_bytes())
        return bool(checksums) and all(_checksum(folder / name) == checksums[name] for name in checksums)
    except (OSError, ValueError, TypeError):
        return False


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while chunk := stream.read(_CHUNK):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
