"""How a channel declares its settings, and how it is built from them."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar

from pydantic import AfterValidator, BaseModel, Field, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from huoji.adapters.chats import Chats, SampleOrder
from huoji.adapters.ports import Capabilities, Channel, Gateway, SharedState
from huoji.live import Live
from huoji.messages import Language


def _http(url: str) -> str:
    if not url.startswith(("http://", "https://")):
        raise ValueError("it must begin with https:// or http://")
    return url.rstrip("/")


Url = Annotated[str, AfterValidator(_http)]
Secret = Annotated[str | None, Field(repr=False)]
"""A variable whose value is blanked in logs, alerts and the doctor's findings."""


class Variables(BaseSettings):
    """Environment variables. A field is named as its variable, in lower case."""

    model_config = SettingsConfigDict(env_ignore_empty=True, frozen=True, str_strip_whitespace=True)
    needs: ClassVar[dict[str, str]] = {}
    """For a field that is useless alone, the field that must be set with it."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for given, needed in self.needs.items():
            if getattr(self, given) and not getattr(self, needed):
                raise ValueError(f"{given.upper()} is set, so {needed.upper()} must be too")
        return self


class Options(BaseModel, frozen=True, extra="forbid"):
    """A channel's section of huoji.toml. Every field has a default."""


OwnVariables = TypeVar("OwnVariables", bound=Variables)
OwnOptions = TypeVar("OwnOptions", bound=Options)


@dataclass(frozen=True)
class ShopProfile:
    name: str
    assistant: str
    language: Language
    welcomes: Mapping[Language, str] = field(default_factory=dict)
    """The owner's own welcome, in the languages that have one."""


@dataclass(frozen=True)
class ChannelContext(Generic[OwnVariables, OwnOptions]):
    """What a channel is built from."""

    variables: OwnVariables
    options: Live[OwnOptions]
    shop: Live[ShopProfile]
    gateway: Gateway
    state: SharedState
    chats: Chats
    public_url: str
    rate_limits: bool
    sample_orders: Callable[[], Awaitable[Sequence[SampleOrder]]]
    intercept: Callable[[Any], Awaitable[bool]] | None = None
    """Where staff use the platform too: sees each update first, and returns whether it was theirs."""


@dataclass(frozen=True, kw_only=True)
class ChannelPlugin(Generic[OwnVariables, OwnOptions]):
    """One kind of channel. Its module is always imported, so `build` imports the platform's libraries."""

    name: str
    """The same as its `Channel.name`. It also names its section of huoji.toml and its doctor check."""
    variables: type[OwnVariables]
    options: type[OwnOptions]
    build: Callable[[ChannelContext[OwnVariables, OwnOptions]], Channel | None]
    """Returns None when the shop has not turned the channel on."""
    how_to_connect: str
    """What `huoji doctor` says while it is off."""
    capabilities: Capabilities = Capabilities()  # noqa: RUF009
    warnings: Callable[[OwnVariables], Sequence[str]] = lambda _: ()
    """What `huoji doctor` adds after `Channel.check` has passed."""
