from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from typing import Literal

from huoji.bot.home import Home
from huoji.bot.records import Records


@dataclass(frozen=True)
class Patient:
    home: Home
    scratch: Records
    """An empty, throwaway record with the shop's settings. What a check has to store goes here."""


@dataclass(frozen=True)
class Finding:
    status: Literal["ok", "off", "warning", "failed"]
    """`off` is something optional that is not set up."""
    text: str


Findings = AsyncGenerator[Finding, None]
Check = Callable[[Patient], Findings]
