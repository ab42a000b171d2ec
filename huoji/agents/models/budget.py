"""The tokens that the shop has used today, counted in memory and shared through the database."""

import asyncio
from collections import defaultdict
from dataclasses import asdict
from datetime import date, tzinfo

from huoji import clock
from huoji.agents.models import repository
from huoji.agents.models.usage import Usage
from huoji.store.database import Database


class Budget:
    def __init__(self, daily_tokens: int | None, database: Database | None, time_zone: tzinfo) -> None:
        self._daily_tokens = daily_tokens
        self._database = database
        self._time_zone = time_zone
        self._stored: dict[date, Usage] = {}
        self._unsaved: defaultdict[date, Usage] = defaultdict(Usage)
        self._flushing = asyncio.Lock()

    @property
    def today(self) -> Usage:
        day, total = self._day(), Usage()
        for part in (self._stored, self._unsaved):
            total.add(part.get(day, Usage()))
        return total

    @property
    def spent(self) -> bool:
        return bool(self._daily_tokens and self.today.tokens >= self._daily_tokens)

    def add(self, usage: Usage) -> None:
        self._unsaved[self._day()].add(usage)

    async def flush(self) -> None:
        """Store this process's usage, and learn that of the others."""
        if self._database is None:
            return
        async with self._flushing:
            for day in list(self._unsaved):
                await self._save(self._database, day)
            day = self._day()
            self._stored = {day: await repository.read_usage(self._database, day)}

    async def _save(self, database: Database, day: date) -> None:
        amounts = asdict(self._unsaved[day])
        await repository.add_usage(database, day, Usage(**amounts))
        # Only what was written is taken off: calls went on ending meanwhile.
        self._unsaved[day].add(Usage(**{name: -amount for name, amount in amounts.items()}))
        self._stored.setdefault(day, Usage()).add(Usage(**amounts))
        if self._unsaved[day] == Usage():
            del self._unsaved[day]

    def _day(self) -> date:
        return clock.now().astimezone(self._time_zone).date()
