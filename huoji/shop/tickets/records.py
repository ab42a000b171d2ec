"""Reading tickets."""

from collections.abc import Sequence
from datetime import tzinfo
from typing import Any

from sqlalchemy import Select, and_, case, func, or_, select

from huoji.shop.options import PRIORITIES, StaffOptions
from huoji.shop.references import as_stored
from huoji.shop.tickets import repository
from huoji.shop.tickets.hours import StaffHours
from huoji.shop.tickets.model import Note, Ticket, TicketKind, TicketStatus
from huoji.store.database import Database
from huoji.store.tables.shop import ticket_notes, tickets

_RANK = case({priority: rank for rank, priority in enumerate(PRIORITIES)}, value=tickets.c.priority)


class TicketRecords:
    def __init__(self, database: Database, options: StaffOptions, timezone: tzinfo) -> None:
        self._database = database
        self.options = options
        self.hours = StaffHours(options, timezone)

    async def get(self, reference: str) -> Ticket | None:
        async with self._database.read() as connection:
            return await repository.find(connection, tickets.c.reference == as_stored(reference))

    async def listing(
        self,
        *,
        statuses: Sequence[TicketStatus] = (),
        kind: TicketKind | None = None,
        conversation: str | None = None,
        customer_id: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Ticket]:
        """Newest first."""
        given = {"kind": kind, "conversation": conversation, "customer_id": customer_id}
        query = select(tickets).filter_by(
            **{name: value for name, value in given.items() if value is not None}
        )
        if statuses:
            query = query.where(tickets.c.status.in_(statuses))
        return await self._all(query.order_by(tickets.c.id.desc()).limit(limit).offset(offset))

    async def queue(self) -> list[Ticket]:
        """The open tickets in the order to take them: by priority, then oldest first."""
        query = select(tickets).where(repository.IS_OPEN)
        return await self._all(query.order_by(_RANK.desc(), tickets.c.created_at))

    async def open_handoff(self, conversation: str) -> Ticket | None:
        found = await self.listing(statuses=("waiting", "claimed"), kind="handoff", conversation=conversation)
        return found[0] if found else None

    async def place(self, ticket: Ticket) -> int:
        """Among the waiting tickets of its kind; 1 is next. The ticket need not be stored yet."""
        more_pressing = tickets.c.priority.in_(PRIORITIES[PRIORITIES.index(ticket.priority) + 1 :])
        earlier = and_(tickets.c.priority == ticket.priority, tickets.c.created_at < ticket.created_at)
        ahead = select(func.count()).where(
            tickets.c.status == "waiting", tickets.c.kind == ticket.kind, or_(more_pressing, earlier)
        )
        async with self._database.read() as connection:
            return 1 + (await connection.execute(ahead)).scalar_one()

    async def notes(self, reference: str) -> list[Note]:
        query = select(ticket_notes).where(ticket_notes.c.reference == as_stored(reference))
        async with self._database.read() as connection:
            return [
                Note.model_validate(row)
                for row in await connection.execute(query.order_by(ticket_notes.c.id))
            ]

    async def _all(self, query: Select[*tuple[Any, ...]]) -> list[Ticket]:
        async with self._database.read() as connection:
            return [Ticket.model_validate(row) for row in await connection.execute(query)]
