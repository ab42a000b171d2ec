"""What the passing of time does to tickets."""

from collections.abc import Callable
from datetime import timedelta, tzinfo

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.live import Live
from huoji.shop.actor import SYSTEM
from huoji.shop.options import StaffOptions
from huoji.shop.tickets import repository
from huoji.shop.tickets.hours import StaffHours
from huoji.shop.tickets.model import Ticket
from huoji.store.database import Database


class TicketSweeper:
    def __init__(self, database: Database, options: Live[StaffOptions], timezone: tzinfo) -> None:
        self._database = database
        self._options = options
        self._timezone = timezone

    async def sweep(self, needs_no_answer: Callable[[str], bool] = lambda _: False) -> None:
        """Escalates what nobody took, and frees what went idle. Any number of processes may call it."""
        async with self._database.read() as connection:
            due = [
                each
                for each in await repository.queue(connection)
                if await self._is_overdue(connection, each) or await self._is_idle(connection, each)
            ]
        for seen in due:
            async with self._database.write() as connection:
                ticket = await repository.get_locked(connection, seen.reference)
                if ticket and await self._is_overdue(connection, ticket):
                    await repository.change(connection, ticket, "escalated", SYSTEM, escalated_at=clock.now())
                elif ticket and await self._is_idle(connection, ticket):
                    await _end_silence(connection, ticket, needs_no_answer)

    async def _is_overdue(self, connection: AsyncConnection, ticket: Ticket) -> bool:
        if ticket.status != "waiting" or ticket.escalated_at:
            return False
        if ticket.exchange and ticket.exchange.stage == "awaiting_return":
            return False
        options = self._options.current
        pressing = ticket.kind == "handoff" or ticket.priority == "urgent"
        allowed = timedelta(
            minutes=options.escalate_minutes if pressing else options.escalate_request_minutes
        )
        if StaffHours(options, self._timezone).after(ticket.waiting_since, allowed) > clock.now():
            return False
        # Whoever talks to the customer on another ticket is the person that they asked for.
        return not (ticket.kind == "handoff" and await repository.claimed_in(connection, ticket.conversation))

    async def _is_idle(self, connection: AsyncConnection, ticket: Ticket) -> bool:
        """A ticket without a conversation keeps no bot silent, so it stays with whoever claimed it."""
        quiet_since = clock.now() - timedelta(minutes=self._options.current.idle_minutes)
        if ticket.status != "claimed" or ticket.conversation is None or ticket.updated_at > quiet_since:
            return False
        return not await repository.is_active_since(connection, ticket.conversation, quiet_since)


async def _end_silence(
    connection: AsyncConnection, ticket: Ticket, needs_no_answer: Callable[[str], bool]
) -> None:
    """Silence ends only a conversation in which staff had the last word. It changes no address."""
    said = await repository.said_since_staff_wrote(connection, ticket) if ticket.kind == "handoff" else None
    if said is not None and all(map(needs_no_answer, said)):
        await repository.close(connection, ticket, "idle", SYSTEM)
    else:
        await repository.release(connection, ticket, "requeued", SYSTEM)
