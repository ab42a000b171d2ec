"""The overview's figures. The wording says how each is counted; keep the two alike."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from statistics import median

from sqlalchemy import Select, case, distinct, func, select, union_all
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.store.database import Database, upsert
from huoji.store.tables.memory import model_usage
from huoji.store.tables.messaging import inbox, outbox, transcript
from huoji.store.tables.shop import refunds, tickets
from huoji.store.tables.staff import daily_figures

TIMED = 1000
"""How many of the latest replies, or claims, a median is taken over."""
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Day:
    day: date
    conversations: int
    with_person: int
    helpful: int
    unhelpful: int

    @property
    def split(self) -> tuple[int, int]:
        return self.conversations - self.with_person, self.with_person

    @property
    def ratings(self) -> tuple[int, int]:
        return self.helpful, self.unhelpful


@dataclass(frozen=True)
class Figures:
    days: Sequence[Day]
    reasons: Sequence[tuple[str, str, int]]
    """A kind of ticket, the reason if it is a hand-off, and how many there were; the most first."""
    tokens: Sequence[tuple[int, int]]
    """In and out, for each of the days."""
    bot_seconds: float | None
    staff_seconds: float | None

    def total(self, name: str) -> int:
        return sum(getattr(day, name) for day in self.days)

    @property
    def share_alone(self) -> float | None:
        total = self.total("conversations")
        return 1 - self.total("with_person") / total if total else None

    @property
    def satisfaction(self) -> float | None:
        rated = self.total("helpful") + self.total("unhelpful")
        return self.total("helpful") / rated if rated else None


async def read_figures(database: Database, zone: tzinfo, day_count: int) -> Figures:
    today = clock.now().astimezone(zone).date()
    dates = [today - _DAY * back for back in reversed(range(day_count))]
    start = datetime.combine(dates[0], time(), zone)
    days = await _days(database, zone, dates)
    async with database.read() as connection:
        usage = await connection.execute(select(model_usage).where(model_usage.c.day >= dates[0]))
        tokens = {row.day: (row.input_tokens, row.output_tokens) for row in usage}
        return Figures(
            days,
            await _reasons(connection, start),
            [tokens.get(day, (0, 0)) for day in dates],
            await _median_wait(connection, _bot_replies(start)),
            await _median_wait(connection, _claims(start)),
        )


async def _days(database: Database, zone: tzinfo, dates: Sequence[date]) -> list[Day]:
    async with database.read() as connection:
        stored = await connection.execute(select(daily_figures).where(daily_figures.c.day >= dates[0]))
        known = {row.day: Day(*row) for row in stored}
        counted = {day: await _count(connection, zone, day) for day in dates if day not in known}
    # Yesterday stays open, for ratings that come late.
    if over := [asdict(each) for day, each in counted.items() if day < dates[-1] - _DAY]:
        async with database.write() as connection:
            await connection.execute(upsert(connection, daily_figures).on_conflict_do_nothing(), over)
    return [known.get(day) or counted[day] for day in dates]


async def _count(connection: AsyncConnection, zone: tzinfo, day: date) -> Day:
    start, end = (datetime.combine(each, time(), zone) for each in (day, day + _DAY))
    line, by_staff = transcript.c, transcript.alias("by_staff")
    needed_person = union_all(
        *(
            select(table.c.conversation).where(table.c.created_at >= start, table.c.created_at < end, *also)
            for table, also in (
                (by_staff, [by_staff.c.role == "staff"]),
                (tickets, []),
                (refunds, [~refunds.c.automatic]),
            )
        )
    )
    writer = case((line.role == "customer", line.conversation))
    query = select(
        func.count(distinct(writer)),
        func.count(distinct(case((line.conversation.in_(needed_person), writer)))),
        func.count(case((line.helpful, 1))),
        func.count(case((~line.helpful, 1))),
    ).where(line.created_at >= start, line.created_at < end)
    return Day(day, *(await connection.execute(query)).one())


async def _reasons(connection: AsyncConnection, start: datetime) -> list[tuple[str, str, int]]:
    reason = case((tickets.c.kind == "handoff", tickets.c.reason), else_="").label("reason")
    filed = select(tickets.c.kind, reason).where(tickets.c.created_at >= start).subquery()
    query = select(filed, func.count()).group_by(*filed.c).order_by(func.count().desc(), *filed.c)
    return [(kind, why, count) for kind, why, count in await connection.execute(query)]


def _bot_replies(start: datetime) -> Select[datetime, datetime]:
    latest = (
        select(transcript.c.inbox_id, transcript.c.outbox_id)
        .where(transcript.c.created_at >= start, transcript.c.role == "bot")
        .where(transcript.c.inbox_id.is_not(None))
        .order_by(transcript.c.created_at.desc())
        .limit(TIMED)
        .subquery()
    )
    return (
        select(inbox.c.received_at, case((outbox.c.status == "sent", outbox.c.sent_at)))
        .join_from(latest, inbox, inbox.c.id == latest.c.inbox_id)
        .join(outbox, outbox.c.id == latest.c.outbox_id)
    )


def _claims(start: datetime) -> Select[datetime, datetime]:
    ticket = tickets.c
    return (
        select(ticket.waiting_since, ticket.claimed_at)
        .where(ticket.created_at >= start, ticket.kind == "handoff", ticket.reason != "take_over")
        .where(ticket.claimed_at.is_not(None))
        .order_by(ticket.created_at.desc())
        .limit(TIMED)
    )


async def _median_wait(connection: AsyncConnection, spans: Select[datetime, datetime]) -> float | None:
    waits = [(ended - began).total_seconds() for began, ended in await connection.execute(spans) if ended]
    return median(waits) if waits else None
