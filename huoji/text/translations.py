"""What people read, in Chinese and English."""

import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from huoji.messages import LANGUAGES, Language


class Translations:
    """Every `zh.toml` and `en.toml` under a folder, by dotted key: `text("zh", "refund.ask", order=...)`."""

    def __init__(self, folder: Path) -> None:
        self.entries = {
            language: {
                key: text
                for file in sorted(folder.rglob(f"{language}.toml"))
                for key, text in _flatten(tomllib.loads(file.read_text("utf-8")))
            }
            for language in LANGUAGES
        }

    def text(self, language: Language, key: str, /, **values: object) -> str:
        return self.entries[language][key].format(**values)


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
