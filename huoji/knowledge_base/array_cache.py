"""Fitted arrays on disk. A file that is damaged in any way counts as missing, and is made again."""

import io
import uuid
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray


def read_arrays(file: Path, names: Collection[str]) -> dict[str, NDArray[Any]] | None:
    try:
        with ZipFile(file) as archive:  # Reading a member to its end compares its checksum.
            return {name: np.load(io.BytesIO(archive.read(f"{name}.npy"))) for name in names}
    except Exception:  # What a garbled archive raises depends on which byte is wrong.
        return None


def write_arrays(file: Path, arrays: Mapping[str, Any]) -> None:
    """Raises `OSError`."""
    draft = file.with_name(f"{uuid.uuid4().hex}.npz")  # Another process may be writing the same.
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        np.savez(draft, **arrays)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
