"""Builds channels from their plug-ins and the shop's settings."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from huoji.adapters.chats import SampleOrder
from huoji.adapters.plugin import ChannelContext, ChannelPlugin, OwnOptions, OwnVariables, ShopProfile
from huoji.adapters.ports import Gateway
from huoji.config.settings import Settings
from huoji.config.shop import ShopConfig
from huoji.live import Live
from huoji.runtime.chats import DatabaseChats
from huoji.runtime.gateway import ChannelState
from huoji.runtime.rate_limiter import RateLimiter
from huoji.runtime.signals import Signals
from huoji.store.database import Database


@dataclass(frozen=True)
class ChannelFactory:
    config: Live[ShopConfig]
    settings: Settings
    database: Database
    signals: Signals
    rate_limiter: RateLimiter
    gateway: Gateway
    sample_orders: Callable[[], Awaitable[Sequence[SampleOrder]]]

    def context(
        self,
        plugin: ChannelPlugin[OwnVariables, OwnOptions],
        intercept: Callable[[Any], Awaitable[bool]] | None = None,
    ) -> ChannelContext[OwnVariables, OwnOptions]:
        """What to hand to the plug-in's `build`. Make it once for each channel."""
        return ChannelContext(
            variables=self.settings.of(plugin.variables),
            options=self.config.view(lambda config: config.section_of(plugin)),
            shop=self.config.view(
                lambda config: ShopProfile(config.name, config.assistant, config.language, config.welcomes)
            ),
            gateway=self.gateway,
            state=ChannelState(self.database, self.rate_limiter, plugin.name),
            chats=DatabaseChats(self.database, self.signals),
            public_url=self.settings.public_url,
            rate_limits=self.settings.huoji_rate_limits,
            sample_orders=self.sample_orders,
            intercept=intercept,
        )
