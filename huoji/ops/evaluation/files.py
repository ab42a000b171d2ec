"""Reads what `huoji eval` is given. Every mistake is named with its line before anything runs."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from huoji.config.errors import SetupError, mistakes_in
from huoji.config.shop import ShopConfig
from huoji.files import UnreadableFile, check_size, decode_text
from huoji.files.content import MEGABYTE
from huoji.ops.evaluation.dialogues import Dialogue
from huoji.ops.evaluation.intents import IntentCase
from huoji.ops.evaluation.located_yaml import LocatedYaml, Where
from huoji.ops.evaluation.retrieval import RetrievalCase
from huoji.ops.evaluation.sandbox import orders_of

YAML_SUFFIXES = (".yaml", ".yml")
MAX_ROWS_BYTES, MAX_DIALOGUES_BYTES = 20 * MEGABYTE, MEGABYTE
MAX_NAMED = 20

Case = TypeVar("Case", bound=BaseModel)
Mistake = tuple[int, str]


@dataclass(frozen=True)
class LocatedDialogue:
    place: str
    """Its file and line."""
    dialogue: Dialogue


@dataclass(frozen=True)
class Cases:
    """The cases of one file or folder, which are all of one kind."""

    retrieval: Sequence[RetrievalCase] = ()
    intents: Sequence[IntentCase] = ()
    dialogues: Sequence[LocatedDialogue] = ()


def read_cases(path: Path, config: ShopConfig) -> Cases:
    if not path.is_dir():
        return Cases(dialogues=_dialogues(path, config)) if _is_yaml(path) else _rows(path)
    files = [each for each in sorted(path.rglob("*")) if _is_yaml(each) and not each.name.startswith(".")]
    if not files:
        raise SetupError(f"{path} holds no dialogues (.yaml). For rows, name the file itself.")
    return Cases(dialogues=[located for file in files for located in _dialogues(file, config)])


def _is_yaml(path: Path) -> bool:
    return path.suffix.lower() in YAML_SUFFIXES


def _text(path: Path, limit: int) -> str:
    try:
        check_size(path.stat().st_size, limit)
        return decode_text(path.read_bytes())
    except (OSError, UnreadableFile) as error:
        raise SetupError(f"{path} cannot be read: {getattr(error, 'strerror', error)}") from error


def _rows(path: Path) -> Cases:
    rows: dict[int, dict[str, Any]] = {}
    mistakes: list[Mistake] = []
    for number, line in enumerate(_text(path, MAX_ROWS_BYTES).split("\n"), 1):
        try:
            if line.strip():
                rows[number] = _row(line.strip())
        except ValueError as error:
            mistakes.append((number, str(error)))
    queries, texts = (sum(key in row for row in rows.values()) for key in ("query", "text"))
    if queries > texts:
        return Cases(retrieval=_validated(RetrievalCase, path, rows, mistakes))
    if texts:
        return Cases(intents=_validated(IntentCase, path, rows, mistakes))
    raise SetupError(
        f'{path} has no rows to score. Each line should be {{"query": …, "expect": …}} or '
        '{"text": …, "intent": …}; dialogues go in a file that ends in .yaml.'
    )


def _row(line: str) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON ({error.msg}, column {error.colno})") from error
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error
    if not isinstance(row, dict):
        raise ValueError("a row is one object in { }")
    return row


def _validated(kind: type[Case], path: Path, rows: dict[int, Any], mistakes: list[Mistake]) -> list[Case]:
    cases = []
    for number, row in rows.items():
        try:
            cases.append(kind.model_validate(row))
        except ValidationError as error:
            mistakes += [(number, cause) for _, cause in _causes(error)]
    _refuse(path, mistakes)
    return cases


def _dialogues(path: Path, config: ShopConfig) -> list[LocatedDialogue]:
    try:
        source = LocatedYaml(_text(path, MAX_DIALOGUES_BYTES))
    except UnreadableFile as error:
        raise SetupError(f"{path} needs a change:\n  {error}") from error
    if not source.items:
        raise SetupError(f"{path} holds no dialogues.")
    found, mistakes = [], []
    for index, item in enumerate(source.items):
        try:
            dialogue = Dialogue.model_validate(item)
        except ValidationError as error:
            causes = _causes(error)
        else:
            causes = _bad_orders(dialogue, config)
            found.append(LocatedDialogue(f"{path}:{source.line_of((index,))}", dialogue))
        mistakes += [(source.line_of((index, *where)), cause) for where, cause in causes]
    _refuse(path, mistakes)
    return found


def _bad_orders(dialogue: Dialogue, config: ShopConfig) -> list[tuple[Where, str]]:
    given = {("turns", index, "import"): turn.imported for index, turn in enumerate(dialogue.turns)}
    causes: list[tuple[Where, str]] = []
    for where, rows in [(("orders",), dialogue.orders), *given.items()]:
        try:
            orders_of(rows or (), config)
        except UnreadableFile as error:
            causes.append((where, f"{where[-1]}: {'; '.join(getattr(error, 'problems', [str(error)]))}"))
    return causes


def _causes(error: ValidationError) -> list[tuple[Where, str]]:
    plainer = {
        "extra_forbidden": "there is no such key",
        "missing": "it is missing",
        "string_pattern_mismatch": "it is empty",
        "model_type": "it should be keys with values",
        "tuple_type": "it should be a list",
    }
    causes = []
    for each in mistakes_in(error):
        keys = [part for part in each["loc"] if isinstance(part, str)]
        cause = plainer.get(each["type"], each["msg"].removeprefix("Value error, "))
        causes.append((each["loc"], ": ".join([*keys[-1:], cause])))
    return causes


def _refuse(path: Path, mistakes: Sequence[Mistake]) -> None:
    lines = [f"line {number}: {cause}" for number, cause in sorted(mistakes)[:MAX_NAMED]]
    if len(mistakes) > MAX_NAMED:
        lines.append(f"and {len(mistakes) - MAX_NAMED:,} more")
    if lines:
        raise SetupError("\n  ".join([f"{path} needs a change:", *lines]))
