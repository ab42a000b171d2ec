from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from typing import Literal

from huoji.bot.services import Services
from huoji.bot.shop_directory import ShopDirectory


@dataclass(frozen=True)
class CheckContext:
    directory: ShopDirectory
    scratch: Services
    """An empty, throwaway record with the shop's settings. What a check has to store goes here."""


@dataclass(frozen=True)
class Finding:
    status: Literal["ok", "off", "warning", "failed"]
    """`off` is something optional that is not set up."""
    text: str


Findings = AsyncGenerator[Finding, None]
Check = Callable[[CheckContext], Findings]
