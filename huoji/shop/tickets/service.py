"""Finding, opening, adding to and withdrawing tickets."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.live import Live
from huoji.shop.actor import CUSTOMER, SYSTEM, Actor
from huoji.shop.deferred import Deferred
from huoji.shop.options import PRIORITIES, StaffOptions
from huoji.shop.tickets import repository
from huoji.shop.tickets.hours import StaffHours
from huoji.shop.tickets.model import (
    MAX_DETAILS_LENGTH,
    OPEN,
    Note,
    Ticket,
    TicketKind,
    TicketRequest,
    TicketStatus,
)
from huoji.store.database import Database
from huoji.store.effects import Effect, Stale


@dataclass(frozen=True)
class Filed:
    ticket: Ticket
    is_new: bool
    """False when the same matter already had a ticket."""


@dataclass(frozen=True)
class Filing(Filed):
    """The ticket as it is once the effect is applied."""

    effect: Effect


class Tickets:
    def __init__(self, database: Database, options: Live[StaffOptions], timezone: tzinfo) -> None:
        self._database = database
        self._options = options
        self._timezone = timezone

    @property
    def hours(self) -> StaffHours:
        return StaffHours(self._options.current, self._timezone)

    async def get(self, reference: str) -> Ticket | None:
        async with self._database.read() as connection:
            return await repository.get(connection, reference)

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
        async with self._database.read() as connection:
            return await repository.listing(
                connection,
                statuses=statuses,
                kind=kind,
                conversation=conversation,
                customer_id=customer_id,
                limit=limit,
                offset=offset,
            )

    async def in_conversation(self, key: str) -> list[Ticket]:
        """Newest first."""
        async with self._database.read() as connection:
            return await repository.in_conversation(connection, key)

    async def queue(self) -> list[Ticket]:
        """The open tickets in the order to take them: by priority, then oldest first."""
        async with self._database.read() as connection:
            return await repository.queue(connection)

    async def open_handoff(self, conversation: str) -> Ticket | None:
        found = await self.listing(statuses=OPEN, kind="handoff", conversation=conversation)
        return found[0] if found else None

    async def place(self, ticket: Ticket) -> int:
        """Among the waiting tickets of its kind; 1 is next. The ticket need not be stored yet."""
        async with self._database.read() as connection:
            return 1 + await repository.count_ahead(connection, ticket)

    async def notes(self, reference: str) -> list[Note]:
        async with self._database.read() as connection:
            return await repository.notes(connection, reference)

    async def prepare(self, request: TicketRequest) -> Filing:
        """For a turn: open a ticket, or add to the open one of the same conversation, kind and order."""
        async with self._database.read() as connection:
            known = await repository.find_same(connection, request)
        ticket = known.model_copy(update=_additions(known, request)) if known else Ticket.new(request)

        async def file(connection: AsyncConnection) -> None:
            await repository.lock(connection, request.conversation)
            current = await repository.find_same(connection, request)
            if _version(current) != _version(known):
                raise Stale("the ticket changed meanwhile")
            if current:
                await _add_to(connection, current, request, CUSTOMER)
            else:
                await repository.add(connection, ticket, "opened", CUSTOMER)

        return Filing(ticket, known is None, Deferred(file))

    def withdraw(self, ticket: Ticket) -> Effect:
        """For a turn: the customer no longer wants a person."""

        async def close(connection: AsyncConnection) -> None:
            current = await repository.get_locked(connection, ticket.reference)
            if current is None or current.status != ticket.status or current.status == "closed":
                raise Stale("the ticket changed meanwhile")
            await repository.close(connection, current, "withdrawn", CUSTOMER)

        return Deferred(close)

    async def file(self, request: TicketRequest, along_with: Sequence[Effect] = ()) -> Filed:
        """Outside a turn. `along_with` is applied only with a new ticket, and may raise `Stale`."""
        async with self._database.write() as connection:
            filed = await self.file_in(connection, request)
            for effect in along_with if filed.is_new else ():
                await effect.apply(connection)
            return filed

    async def file_in(self, connection: AsyncConnection, request: TicketRequest) -> Filed:
        """A complaint that comes again with its platform and id changes nothing, even after closing."""
        await repository.lock(connection, request.conversation)
        if known := await repository.find_same(connection, request):
            return Filed(
                await _add_to(connection, known, request, SYSTEM) if known.conversation else known, False
            )
        ticket = Ticket.new(request)
        await repository.add(connection, ticket, "opened", SYSTEM)
        return Filed(ticket, True)


def _version(ticket: Ticket | None) -> tuple[str, str] | None:
    return (ticket.reference, ticket.status) if ticket else None


async def _add_to(
    connection: AsyncConnection, ticket: Ticket, request: TicketRequest, actor: Actor
) -> Ticket:
    additions = _additions(ticket, request)
    if not additions:
        return ticket
    added = request.details if "details" in additions else ""
    return await repository.change(connection, ticket, "added_to", actor, added, **additions)


def _additions(ticket: Ticket, request: TicketRequest) -> dict[str, Any]:
    blanks = ("customer_id", "order_id", "refund", "category", "summary")
    additions = {name: getattr(request, name) for name in blanks if not getattr(ticket, name)}
    if PRIORITIES.index(request.priority) > PRIORITIES.index(ticket.priority):
        additions |= {"priority": request.priority, "category": request.category}
    # Only the latest words count as a repeat: an address changed back to the first one is news.
    if request.details and not f"\n{ticket.details}".endswith(f"\n{request.details}"):
        # Past the limit the oldest words give way. The transcript still has them.
        additions["details"] = f"{ticket.details}\n{request.details}".lstrip("\n")[-MAX_DETAILS_LENGTH:]
    return {name: value for name, value in additions.items() if value}
