"""Makes a shop's folder."""

import re
import shutil
from pathlib import Path

from babel.numbers import is_currency

from huoji.config.errors import SetupError
from huoji.config.shop import ENGLISH_NAMES
from huoji.messages import Language

SAMPLES = Path(__file__).resolve().parent / "samples"
DEFAULT_SAMPLE = "geek-mall"
FOLDERS = ("knowledge", "orders", "products")


def create_shop(
    folder: Path, sample: str | None, language: Language | None = None, currency: str | None = None
) -> None:
    """Overwrites nothing."""
    chosen = _chosen(sample, language, currency and currency.strip().upper())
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
        _set(folder / "huoji.toml", chosen)
        if not (secrets := folder / ".env").exists():
            secrets.touch(0o600)
            secrets.write_bytes((SAMPLES / "env.example").read_bytes())
        if not (ignored := folder / ".gitignore").exists():
            ignored.write_text(".env\ndata/\norders/\nproducts/\n")
    except OSError as error:
        raise SetupError(f"{folder} cannot be written: {error}") from error


def _chosen(sample: str | None, language: Language | None, currency: str | None) -> dict[str, str]:
    if currency and not is_currency(currency):
        raise SetupError(f"{currency} is not a currency's code, such as CNY or USD.")
    if sample and currency not in (None, "CNY"):
        raise SetupError("A sample's prices and orders are in CNY. Leave out --currency, or --sample.")
    names = ENGLISH_NAMES if language == "en" and not sample else {}
    return names | {key: value for key, value in (("language", language), ("currency", currency)) if value}


def _set(path: Path, values: dict[str, str]) -> None:
    """Each takes the place of its line, and so keeps the comment above it."""
    if not values:
        return
    text = path.read_text("utf-8")
    for key, value in values.items():
        line = f'{key} = "{value}"'
        text, found = re.subn(rf"(?m)^#?{key} = .*$", line, text, count=1)
        text = text if found else f"{line}\n{text}"
    path.write_text(text, "utf-8")
