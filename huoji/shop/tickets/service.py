"""Opening, adding to and withdrawing tickets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.shop.actor import CUSTOMER, SYSTEM, Actor
from huoji.shop.deferred import Deferred
from huoji.shop.options import PRIORITIES
from huoji.shop.tickets import repository
from huoji.shop.tickets.model import MAX_DETAILS_LENGTH, Ticket, TicketRequest
from huoji.shop.tickets.staff import TicketDesk
from huoji.store.effects import Effect, Stale
from huoji.store.tables.shop import tickets


@dataclass(frozen=True)
class Filed:
    ticket: Ticket
    is_new: bool
    """False when the same matter already had a ticket."""


@dataclass(frozen=True)
class Filing(Filed):
    """The ticket as it is once the effect is applied."""

    effect: Effect


class Tickets(TicketDesk):
    async def prepare(self, request: TicketRequest) -> Filing:
        """For a turn: open a ticket, or add to the open one of the same conversation, kind and order."""
        async with self._database.read() as connection:
            known = await repository.find_same(connection, request)
        ticket = known.model_copy(update=_additions(known, request)) if known else repository.draft(request)

        async def file(connection: AsyncConnection) -> None:
            await repository.lock(connection, request.conversation)
            current = await repository.find_same(connection, request)
            if _standing(current) != _standing(known):
                raise Stale("the ticket changed meanwhile")
            if current:
                await _add_to(connection, current, request, CUSTOMER)
            else:
                await repository.add(connection, ticket, "opened", CUSTOMER)

        return Filing(ticket, known is None, Deferred(file))

    def withdraw(self, ticket: Ticket) -> Effect:
        """For a turn: the customer no longer wants a person."""

        async def close(connection: AsyncConnection) -> None:
            await repository.lock(connection, ticket.conversation)
            current = await repository.find(
                connection, tickets.c.reference == ticket.reference, repository.IS_OPEN
            )
            if current is None or current.status != ticket.status:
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
        ticket = repository.draft(request)
        await repository.add(connection, ticket, "opened", SYSTEM)
        return Filed(ticket, True)


def _standing(ticket: Ticket | None) -> tuple[str, str] | None:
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
