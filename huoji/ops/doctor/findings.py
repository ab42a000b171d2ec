"""What a check is given, and what it reports."""

from collections.abc import AsyncGenerator, Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Literal, Protocol

from huoji.adapters.ports import Channel
from huoji.config.directory import ShopDirectory
from huoji.runtime.factories.channels import ChannelFactory
from huoji.shop.shop import Shop
from huoji.store.database import Database


class Scratch(Protocol):
    """The shop's settings over an empty, throwaway database. What a check has to store goes here."""

    @property
    def directory(self) -> ShopDirectory: ...
    @property
    def database(self) -> Database: ...
    @property
    def shop(self) -> Shop: ...
    @property
    def channel_factory(self) -> ChannelFactory: ...


@dataclass(frozen=True)
class CheckContext:
    directory: ShopDirectory
    scratch: Scratch
    channels: Mapping[str, Channel]
    """Those that the shop has turned on, by name."""
    sample_order_ids: Collection[str]
    in_server: bool = False
    """Whether the console asks, so that the port and the local encoder are in use already."""


@dataclass(frozen=True)
class Finding:
    status: Literal["ok", "off", "warning", "failed"]
    """`off` is something optional that is not set up."""
    text: str


Findings = AsyncGenerator[Finding, None]
Check = Callable[[CheckContext], Findings]
