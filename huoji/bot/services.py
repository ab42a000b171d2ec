"""The record, the shop's rules and the ways into them: all that the quick commands need."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta

import structlog
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from sqlalchemy.exc import ArgumentError, DBAPIError

from huoji import clock
from huoji.bot.shop_directory import ShopDirectory
from huoji.config.errors import SetupError
from huoji.integrations.order_files.folder import SETTLED_AFTER, FileOutcome, import_folder
from huoji.integrations.order_sources import live_source
from huoji.runtime.gateway import ChannelState, DatabaseGateway
from huoji.runtime.rate_limiter import RateLimiter
from huoji.runtime.signals import RedisSignals, Signals
from huoji.shop.references import digest
from huoji.shop.shop import Shop
from huoji.staff.notifier import StaffNotifier
from huoji.staff.wording import WORDING
from huoji.store.database import Database, is_outage
from huoji.store.migrations import NewerDatabase, migrate

REDIS_SECONDS = 2

log = structlog.get_logger()


@dataclass(frozen=True)
class Services:
    directory: ShopDirectory
    database: Database
    shop: Shop
    redis: Redis | None
    signals: Signals
    rate_limiter: RateLimiter
    gateway: DatabaseGateway

    def state_of(self, channel: str) -> ChannelState:
        return ChannelState(self.database, self.rate_limiter, channel)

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
                await self._tell_staff_of_refusal(outcome)

    async def _tell_staff_of_refusal(self, outcome: FileOutcome) -> None:
        """Once a day for the same fault, and without the cause, which may quote a customer's details."""
        at = clock.now().astimezone(self.directory.config.time_zone)
        text = WORDING.text(self.directory.config.language, "alert.order_file", at=at, name=outcome.name)
        key = digest(ascii((outcome.name, outcome.problem, at.date())))
        async with self.database.write() as connection:
            await StaffNotifier(self.directory).broadcast(connection, text, f"order-file:{key}")
        self.signals.ring("outbox")


@asynccontextmanager
async def open_database(directory: ShopDirectory) -> AsyncIterator[Database]:
    """Migrated to this version."""
    url = directory.settings.database_url
    try:
        directory.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = Database(url) if url else Database.in_file(directory.data / "huoji.db")
    except OSError as error:
        raise SetupError(
            f"The data folder cannot be made ({error}). Name another in HUOJI_DATA_DIR."
        ) from error
    except (ArgumentError, ValueError):
        raise SetupError("DATABASE_URL must look like postgresql://user:password@host/name") from None
    try:
        try:
            await migrate(database)
        except NewerDatabase as error:
            raise SetupError(str(error)) from error
        except Exception as error:
            if not (is_outage(error) or isinstance(error, DBAPIError)):
                raise
            cause = getattr(error, "orig", error)
            raise SetupError(f"The database at {database.url} cannot be opened: {cause!r}") from error
        yield database
    finally:
        await database.close()


@asynccontextmanager
async def open_services(directory: ShopDirectory) -> AsyncIterator[Services]:
    config, settings = directory.config, directory.settings
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(open_database(directory))
        shop = Shop(
            database,
            currency=config.currency,
            timezone=config.time_zone,
            orders=config.orders,
            refunds=config.refunds,
            identity=config.identity,
            staff=config.staff,
            source=live_source(config.orders, settings.huoji_order_api_token or ""),
        )
        stack.push_async_callback(shop.close)
        if redis := _connect_redis(settings.redis_url) if settings.redis_url else None:
            stack.push_async_callback(redis.aclose)
        signals = RedisSignals(redis) if redis else Signals()
        services = Services(
            directory, database, shop, redis, signals, RateLimiter(redis), DatabaseGateway(database, signals)
        )
        await services.import_watched_orders(settled_after=timedelta())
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
