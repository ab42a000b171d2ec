"""Words that a decision must not be made without, or in spite of.

The classifier says what a message resembles. Where a mistake costs money or safety, these check that the
message really says it, since resemblance cannot tell 要退 from 不要退.
"""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, get_args

from huoji.agents.understanding.spelling import respelled
from huoji.text.normalizing import normalize

Fault = Literal["wrong", "missing", "damaged"]

_CUES: dict[str, list[str]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


@cache
def _pattern(cue: str) -> re.Pattern[str]:
    return re.compile(
        re.sub(r"<(\w+)>", lambda other: f"(?:{_pattern(other[1]).pattern})", "|".join(_CUES[cue]))
    )


@lru_cache(1024)
def _plain(text: str) -> str:
    return respelled(normalize(text))


def has(cue: str, text: str) -> bool:
    return bool(_pattern(cue).search(_plain(text)))


def without(cue: str, text: str) -> str:
    return _pattern(cue).sub(" ", _plain(text))


def asks_for_person(text: str) -> bool:
    plain = normalize(text)
    leads = (
        plain[max(0, found.start() - 20) : found.start()] for found in _pattern("person").finditer(plain)
    )
    return any(not _pattern("refusal").search(lead) for lead in leads)


def asks_money_back(text: str) -> bool:
    """Whether something in it asks for a refund, beside what it denies and the extras that it drops."""
    return has("money_back", without("bounces", without("drops_extra", without("denial", text))))


def demands_refund(text: str) -> bool:
    """In so many words, however much of the message is the names of goods."""
    return has("demands_refund", without("drops_extra", without("denial", text))) and not has(
        "supposes", text
    )


def reports_injury(text: str) -> bool:
    """As something that happened after use, even if it is put as a question."""
    return (
        has("injury", text)
        and has("after_use", text)
        and not (has("supposes", text) or has("possibility", text))
    )


def fault_in(text: str) -> Fault | None:
    faults: tuple[Fault, ...] = get_args(Fault)
    return next((fault for fault in faults if has(fault, without("no_fault", text))), None)


def is_about_own_order(text: str) -> bool:
    return has("own_order", text) and not has("supposes", text)
