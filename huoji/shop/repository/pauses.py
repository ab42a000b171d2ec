"""The rows of the pause switches that are on. Their table is named `brakes`."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, delete, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.store.database import upsert
from huoji.store.tables.shop import brakes

_ALL = select(brakes)


async def listing(connection: AsyncConnection) -> Sequence[Row[Any]]:
    return (await connection.execute(_ALL)).all()


async def add(connection: AsyncConnection, name: str, staff: str) -> None:
    row = {"name": name, "staff": staff, "since": clock.now()}
    await connection.execute(upsert(connection, brakes).on_conflict_do_nothing(), row)


async def remove(connection: AsyncConnection, name: str) -> None:
    await connection.execute(delete(brakes).where(brakes.c.name == name))
