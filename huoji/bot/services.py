"""Builds the database, the shop's rules and the queues: all that the quick commands need."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, Literal

import structlog
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from huoji import clock
from huoji.bot.sample_orders import sample_orders
from huoji.config.directory import ShopDirectory
from huoji.config.settings import Settings
from huoji.config.shop import ShopConfig
from huoji.integrations.order_files.folder import import_folder
from huoji.integrations.order_sources import live_source
from huoji.integrations.product_files.importer import ProductImporter
from huoji.integrations.watched_folder import SETTLED_AFTER, FileOutcome
from huoji.live import Live
from huoji.runtime.factories.channels import ChannelFactory
from huoji.runtime.factories.database import open_database
from huoji.runtime.gateway import DatabaseGateway
from huoji.runtime.rate_limiter import RateLimiter
from huoji.runtime.signals import RedisSignals, Signals
from huoji.runtime.staff_replies import StaffReplies
from huoji.shop.references import digest
from huoji.shop.shop import Shop
from huoji.staff.notifier import StaffNotifier
from huoji.staff.wording import WORDING
from huoji.store.database import Database

REDIS_SECONDS = 2

log = structlog.get_logger()


@dataclass(frozen=True)
class Services:
    started_with: ShopDirectory
    config: Live[ShopConfig]
    """The one holder of huoji.toml. Replacing its snapshot reaches every service."""
    database: Database
    shop: Shop
    redis: Redis | None
    signals: Signals
    rate_limiter: RateLimiter
    gateway: DatabaseGateway

    @property
    def directory(self) -> ShopDirectory:
        """With the settings as they are now."""
        return replace(self.started_with, config=self.config.current)

    @property
    def settings(self) -> Settings:
        return self.started_with.settings

    @property
    def notifier(self) -> StaffNotifier:
        return StaffNotifier(self.config, self.settings)

    @property
    def staff_replies(self) -> StaffReplies:
        return StaffReplies(self.config, self.database, self.shop.tickets, self.shop.staff_tickets)

    @property
    def channel_factory(self) -> ChannelFactory:
        return ChannelFactory(
            self.config,
            self.settings,
            self.database,
            self.signals,
            self.rate_limiter,
            self.gateway,
            lambda: sample_orders(self.shop, self.config.current),
        )

    @property
    def product_importer(self) -> ProductImporter:
        shop = self.shop
        return ProductImporter(
            self.database, shop.products, self.started_with.folder, currency=shop.currency, zone=shop.timezone
        )

    async def import_watched_products(self, settled_after: timedelta = SETTLED_AFTER) -> None:
        for outcome in await self.product_importer.import_folder(settled_after):
            if outcome.counts:
                file, merged = outcome.counts
                log.info(
                    "Imported products",
                    file=outcome.name,
                    new=len(merged.added),
                    changed=len(merged.changed),
                    withdrawn=len(merged.withdrawn),
                    unknown=len(merged.unknown),
                    private=", ".join(file.private),
                )
                await self.notify_of_restocks()
            else:
                log.warning("A product file was not imported", file=outcome.name, reason=outcome.problem)
                await self._tell_staff_of_refusal("product", outcome)

    async def notify_of_restocks(self) -> None:
        if await self.shop.restock.notify():
            self.signals.notify("outbox")
            self.signals.notify("activity")

    async def import_watched_orders(self, settled_after: timedelta = SETTLED_AFTER) -> None:
        config = self.directory.config
        for outcome in await import_folder(
            self.database,
            self.directory.folder / config.importing.folder,
            config.importing,
            currency=config.currency,
            zone=config.time_zone,
            settled_after=settled_after,
        ):
            if outcome.counts:
                log.info(
                    "Imported orders",
                    file=outcome.name,
                    new=outcome.counts.new,
                    updated=outcome.counts.updated,
                )
            else:
                log.warning("An order file was not imported", file=outcome.name, reason=outcome.problem)
                await self._tell_staff_of_refusal("order", outcome)

    async def _tell_staff_of_refusal(
        self, kind: Literal["order", "product"], outcome: FileOutcome[Any]
    ) -> None:
        """Once a day for the same fault, and without the cause, which may quote a customer's details."""
        at = clock.now().astimezone(self.directory.config.time_zone)
        text = WORDING.text(self.directory.config.language, f"alert.{kind}_file", at=at, name=outcome.name)
        key = digest(ascii((outcome.name, outcome.problem, at.date())))
        async with self.database.write() as connection:
            await self.notifier.broadcast(connection, text, f"{kind}-file:{key}")
        self.signals.notify("outbox")


@asynccontextmanager
async def open_services(directory: ShopDirectory) -> AsyncIterator[Services]:
    config, settings = directory.config, directory.settings
    live = Live(config)
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(open_database(directory))
        shop = Shop(
            database,
            currency=config.currency,
            timezone=config.time_zone,
            orders=config.orders,
            refunds=live.view(lambda config: config.refunds),
            identity=live.view(lambda config: config.identity),
            staff=live.view(lambda config: config.staff),
            products=live.view(lambda config: config.products),
            promotions=live.view(lambda config: config.promotions),
            source=live_source(config.orders, settings.huoji_order_api_token or ""),
        )
        stack.push_async_callback(shop.close)
        if redis := _connect_redis(settings.redis_url) if settings.redis_url else None:
            stack.push_async_callback(redis.aclose)
        signals = RedisSignals(redis) if redis else Signals()
        services = Services(
            directory,
            live,
            database,
            shop,
            redis,
            signals,
            RateLimiter(redis),
            DatabaseGateway(database, signals),
        )
        await services.import_watched_orders(settled_after=timedelta())
        await services.import_watched_products(settled_after=timedelta())
        yield services


def _connect_redis(url: str) -> Redis:
    """Quick to fail, since everything that uses Redis can do without it."""
    pool = BlockingConnectionPool.from_url(
        url,
        max_connections=32,
        timeout=REDIS_SECONDS,
        socket_timeout=REDIS_SECONDS,
        socket_connect_timeout=REDIS_SECONDS,
        retry=Retry(NoBackoff(), 1),
    )
    return Redis.from_pool(pool)
