"""Builds the database, the shop's rules and the queues: all that the quick commands need."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from datetime import timedelta

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from huoji.bot.logs import hide_in_logs
from huoji.bot.sample_orders import sample_orders
from huoji.config.directory import ShopDirectory
from huoji.config.reloading import ConfigWatcher
from huoji.config.settings import Settings
from huoji.config.shop import ShopConfig
from huoji.integrations.order_files.importer import OrderImporter
from huoji.integrations.product_files.importer import ProductImporter
from huoji.live import Live
from huoji.runtime.factories.channels import ChannelFactory
from huoji.runtime.factories.database import open_database
from huoji.runtime.factories.sources import order_source, scan_source
from huoji.runtime.gateway import DatabaseGateway
from huoji.runtime.rate_limiter import RateLimiter
from huoji.runtime.settings.follower import SettingsFollower
from huoji.runtime.signals import RedisSignals, Signals
from huoji.runtime.staff_replies import StaffReplies
from huoji.runtime.watched_files import WatchedFiles
from huoji.shop.shop import Shop
from huoji.staff.alerts import Alerts
from huoji.staff.notifier import StaffNotifier
from huoji.store import settings as stored_settings
from huoji.store.database import Database

REDIS_SECONDS = 2


@dataclass(frozen=True)
class Services:
    follower: SettingsFollower
    database: Database
    shop: Shop
    redis: Redis | None
    signals: Signals
    rate_limiter: RateLimiter
    gateway: DatabaseGateway

    @property
    def started_with(self) -> ShopDirectory:
        return self.follower.started_with

    @property
    def config(self) -> Live[ShopConfig]:
        """The one holder of the shop's settings. Replacing its snapshot reaches every service."""
        return self.follower.config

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
    def alerts(self) -> Alerts:
        return Alerts(self.config, self.settings, self.database, self.signals, self.shop.pause_switches)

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
    def order_importer(self) -> OrderImporter:
        shop = self.shop
        return OrderImporter(
            self.database,
            lambda: self.config.current.importing,
            shop.currency,
            shop.timezone,
            shop.refund_rechecker.recheck_open,
        )

    @property
    def product_importer(self) -> ProductImporter:
        shop = self.shop
        return ProductImporter(
            self.database, shop.products, self.started_with.folder, currency=shop.currency, zone=shop.timezone
        )

    @property
    def watched_files(self) -> WatchedFiles:
        return WatchedFiles(
            self.started_with.folder,
            self.config,
            self.database,
            self.signals,
            self.shop,
            self.order_importer,
            self.product_importer,
            self.notifier.report_file,
        )


@asynccontextmanager
async def open_services(
    directory: ShopDirectory, file: ConfigWatcher | None = None
) -> AsyncIterator[Services]:
    """What the console has stored is laid over `directory`. `file` is a watcher that is running already."""
    file = file or ConfigWatcher(directory.folder / "huoji.toml", directory.config)
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(open_database(directory))
        async with database.read() as connection:
            follower = SettingsFollower(directory, file, await stored_settings.read(connection), database)
        live, config, settings = follower.config, follower.started_with.config, follower.started_with.settings
        hide_in_logs(settings.secrets())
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
            parcels=live.view(lambda config: config.parcels),
            source=order_source(config, settings),
            scan_source=scan_source(settings),
        )
        stack.push_async_callback(shop.close)
        if redis := _connect_redis(settings.redis_url) if settings.redis_url else None:
            stack.push_async_callback(redis.aclose)
        signals = RedisSignals(redis) if redis else Signals()
        services = Services(
            follower,
            database,
            shop,
            redis,
            signals,
            RateLimiter(redis),
            DatabaseGateway(database, signals),
        )
        await services.watched_files.import_orders(settled_after=timedelta())
        await services.watched_files.import_products(settled_after=timedelta())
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
