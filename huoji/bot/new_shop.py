"""Makes a shop's folder."""

import shutil
from pathlib import Path

from huoji.config.errors import SetupError

SAMPLES = Path(__file__).resolve().parent / "samples"
DEFAULT_SAMPLE = "geek-mall"
FOLDERS = ("knowledge", "orders", "products")


def create_shop(folder: Path, sample: str | None) -> None:
    """Overwrites nothing."""
    source = SAMPLES / (sample or "empty")
    files = {folder / path.relative_to(source): path for path in source.rglob("*") if path.is_file()}
    if taken := next((path for path in sorted(files) if path.exists()), None):
        raise SetupError(f"{taken} exists already, so nothing was written. Choose another folder.")
    if sample and (folder / "data").exists():
        raise SetupError(f"{folder} holds a shop's data, which a sample's orders must not enter.")
    try:
        for path in (*(each.parent for each in files), *(folder / name for name in FOLDERS)):
            path.mkdir(parents=True, exist_ok=True)
        for path, original in files.items():
            shutil.copyfile(original, path)
        if not (secrets := folder / ".env").exists():
            secrets.touch(0o600)
            secrets.write_bytes((SAMPLES / "env.example").read_bytes())
        if not (ignored := folder / ".gitignore").exists():
            ignored.write_text(".env\ndata/\norders/\nproducts/\n")
    except OSError as error:
        raise SetupError(f"{folder} cannot be written: {error}") from error
