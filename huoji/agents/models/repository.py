"""Each day's model usage, summed over all processes."""

from dataclasses import asdict
from datetime import date

from sqlalchemy import select

from huoji.agents.models.usage import Usage
from huoji.store.database import Database, upsert
from huoji.store.tables.memory import model_usage


async def read_usage(database: Database, day: date) -> Usage:
    async with database.read() as connection:
        row = (await connection.execute(select(model_usage).where(model_usage.c.day == day))).first()
    return Usage(row.calls, row.input_tokens, row.output_tokens) if row else Usage()


async def add_usage(database: Database, day: date, usage: Usage) -> None:
    amounts = asdict(usage)
    sums = {name: model_usage.c[name] + amount for name, amount in amounts.items()}
    async with database.write() as connection:
        statement = upsert(connection, model_usage).values(day=day, **amounts)
        await connection.execute(statement.on_conflict_do_update(index_elements=["day"], set_=sums))
