"""Switches with which staff pause the bot, or only its automatic refunds."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.shop.locking import lock_shop
from huoji.shop.repository import pauses
from huoji.store.database import Database

PauseSwitch = Literal["bot", "refunds"]


@dataclass(frozen=True)
class Pause:
    staff: str
    since: datetime


async def paused_in(connection: AsyncConnection) -> dict[PauseSwitch, Pause]:
    return {row.name: Pause(row.staff, row.since) for row in await pauses.listing(connection)}


class PauseSwitches:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def paused(self) -> dict[PauseSwitch, Pause]:
        """The switches that are on."""
        async with self._database.read() as connection:
            return await paused_in(connection)

    async def pause(self, switch: PauseSwitch, staff: str) -> None:
        """Once this returns, either switch stops even an automatic refund that is being confirmed."""
        async with self._database.write() as connection:
            await lock_shop(connection)
            await pauses.add(connection, switch, staff)

    async def resume(self, switch: PauseSwitch) -> None:
        async with self._database.write() as connection:
            await pauses.remove(connection, switch)
