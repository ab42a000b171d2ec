"""Erases, once it is older than the shop keeps, what /forget erases at once."""

from datetime import timedelta

from huoji import clock
from huoji.agents.memory import purge
from huoji.knowledge_base.questions import expire_questions
from huoji.shop.products.demand import expire_interest
from huoji.shop.repository.erasing import expire_words
from huoji.store.database import Database


async def erase_older_than(database: Database, age: timedelta) -> None:
    """A chat's link to a customer stays: it is not part of any one conversation."""
    before = clock.now() - age
    await purge(database, age)
    await expire_words(database, before)
    async with database.write() as connection:
        await expire_questions(connection, before)
        await expire_interest(connection, before)
    await database.scrub()
