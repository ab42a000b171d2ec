"""For bad days: pause the bot, or only its automatic refunds."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.shop.locking import lock_shop
from huoji.store.database import Database, upsert
from huoji.store.tables.shop import brakes

PauseSwitch = Literal["bot", "refunds"]

_ALL = select(brakes)


@dataclass(frozen=True)
class Pause:
    staff: str
    since: datetime


async def paused_in(connection: AsyncConnection) -> dict[PauseSwitch, Pause]:
    return {row.name: Pause(row.staff, row.since) for row in await connection.execute(_ALL)}


class PauseSwitches:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def paused(self) -> dict[PauseSwitch, Pause]:
        """The brakes that are on: `"bot" in await brakes.paused()`."""
        async with self._database.read() as connection:
            return await paused_in(connection)

    async def pause(self, brake: PauseSwitch, staff: str) -> None:
        """Once this returns, either brake stops even an automatic refund that is being confirmed."""
        async with self._database.write() as connection:
            await lock_shop(connection)
            row = {"name": brake, "staff": staff, "since": clock.now()}
            await connection.execute(upsert(connection, brakes).on_conflict_do_nothing(), row)

    async def resume(self, brake: PauseSwitch) -> None:
        async with self._database.write() as connection:
            await connection.execute(delete(brakes).where(brakes.c.name == brake))
