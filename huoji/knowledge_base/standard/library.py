"""The shipped standard questions. Each file in questions/ is a group, with one table for each question."""

import hashlib
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent
GROUPS = (
    *("dispatch", "delivery", "postage", "returns", "refunds", "aftersales", "offers", "ordering"),
    *("payment", "invoices", "membership", "quality", "packaging", "shop", "products"),
)


@dataclass(frozen=True)
class StandardQuestion:
    id: str
    group: str
    title: Mapping[str, str]
    """By language."""
    phrasings: Mapping[str, tuple[str, ...]]
    """How buyers ask it, by language."""
    headings: tuple[str, ...]
    """How shops title its answer."""
    cues: tuple[str, ...]
    """What a sentence that answers it contains. `a|b + c ! d` is a or b, with c, and without d.

    `<time>`, `<money>`, `<clock>` and the kinds in names.toml stand for any such value.
    """
    related: tuple[str, ...]
    """Questions whose entry may hold this one's answer too."""
    per_product: bool
    """The answer differs from product to product, so the lack of a general one proves nothing."""


@cache
def questions() -> dict[str, StandardQuestion]:
    return {
        name: StandardQuestion(
            id=name,
            group=group,
            title=table["title"],
            phrasings={language: tuple(text.splitlines()) for language, text in table["phrasings"].items()},
            headings=tuple(table["headings"]),
            cues=tuple(table.get("cues", ())),
            related=tuple(table.get("related", ())),
            per_product=table.get("per_product", False),
        )
        for group in GROUPS
        for name, table in tomllib.loads((FOLDER / "questions" / f"{group}.toml").read_text("utf-8")).items()
    }


def other_messages() -> list[str]:
    """Messages that ask no standard question: small talk, a product's features, other subjects."""
    return (FOLDER / "other_messages.txt").read_text("utf-8").splitlines()


@cache
def fingerprint(*modules: str) -> str:
    """Changes with the library and with the named modules of this package, to key what they compute."""
    files = [*FOLDER.rglob("*.toml"), *FOLDER.glob("*.txt"), *(FOLDER / f"{name}.py" for name in modules)]
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:12]
