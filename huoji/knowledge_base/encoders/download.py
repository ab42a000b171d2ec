"""Fetches a model's files from the Hugging Face hub or a mirror. Part of the conversion program."""

import hashlib
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import get_hf_file_metadata, hf_hub_url, snapshot_download
from huggingface_hub.utils.tqdm import tqdm

from huoji.files.content import MEGABYTE
from huoji.knowledge_base.encoders.local import PROGRESS_PREFIX

HUB_TIMEOUT_SECONDS = 8
_SHA256 = re.compile(r"[0-9a-f]{64}")


class _ReportingBar(tqdm):
    """Prints the megabytes that are written, for the process that started this one."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        if not sys.stderr.isatty():  # A bar would spoil a log file.
            options["disable"] = True
        super().__init__(*arguments, **options)  # type: ignore[no-untyped-call]
        self._counts_bytes = options.get("name") == "huggingface_hub.snapshot_download"
        self._bytes = 0

    def update(self, n: float | None = 1) -> None:
        super().update(n)
        before, self._bytes = self._bytes, self._bytes + int(n or 0)
        if self._counts_bytes and self._bytes // MEGABYTE > before // MEGABYTE:
            print(PROGRESS_PREFIX, self._bytes // MEGABYTE, int(self.total) // MEGABYTE, flush=True)


def download(model: str, names: Sequence[str], *, afresh: bool = False) -> Path:
    """The folder that holds the files. Unless `afresh`, what the hub's own cache has is used."""
    try:
        # A download retries for minutes where the hub is blocked; this gives up at once.
        get_hf_file_metadata(hf_hub_url(model, "config.json"), timeout=HUB_TIMEOUT_SECONDS)
    except Exception:
        with suppress(OSError):
            if not afresh:
                return Path(snapshot_download(model, allow_patterns=[*names], local_files_only=True))
        raise
    return Path(
        snapshot_download(model, allow_patterns=[*names], force_download=afresh, tqdm_class=_ReportingBar)
    )


def differs_from_hub(model: str, file: Path) -> bool:
    """The hub gives a large file's SHA-256 as its ETag. False where that cannot be had."""
    try:
        etag = get_hf_file_metadata(hf_hub_url(model, file.name), timeout=HUB_TIMEOUT_SECONDS).etag or ""
        with file.open("rb") as stream:
            return bool(_SHA256.fullmatch(etag)) and hashlib.file_digest(stream, "sha256").hexdigest() != etag
    except Exception:
        return False
