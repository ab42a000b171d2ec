"""What staff, and the passing of time, do to tickets. A `Refusal` changes nothing."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any

from sqlalchemy import insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.shop.actor import SYSTEM, Actor
from huoji.shop.references import as_stored
from huoji.shop.refusal import Refusal
from huoji.shop.tickets import repository
from huoji.shop.tickets.model import Ticket, TicketRequest
from huoji.shop.tickets.records import TicketRecords
from huoji.store.tables.messaging import conversations
from huoji.store.tables.shop import ticket_notes, tickets


class TicketDesk(TicketRecords):
    async def claim(self, reference: str, staff: str) -> Ticket:
        """Only one person gets a ticket, or a conversation. From then on the bot is silent there."""
        async with self._changing(reference) as (connection, ticket):
            _check_open(ticket)
            held = (
                [ticket] if ticket.status == "claimed" else await _claimed_in(connection, ticket.conversation)
            )
            if held and held[0].claimed_by != staff:
                raise Refusal("already_claimed", f"{held[0].claimed_by} is already talking to this customer.")
            if ticket.status == "claimed":
                return ticket
            return await repository.change(connection, ticket, "claimed", Actor.staff(staff), **_claim(staff))

    async def close(self, reference: str, staff: str, *, as_admin: bool = False) -> Ticket:
        """The matter is settled. Anyone may close a waiting ticket; only an admin closes another's."""
        async with self._changing(reference) as (connection, ticket):
            _check_theirs(ticket, staff, as_admin)
            return await repository.close(connection, ticket, "closed", Actor.staff(staff))

    async def hand_back(self, reference: str, staff: str, *, as_admin: bool = False) -> Ticket:
        """The bot talks again. That ends a hand-off; any other ticket is still to do, and waits again."""
        async with self._changing(reference) as (connection, ticket):
            _check_theirs(ticket, staff, as_admin)
            actor = Actor.staff(staff)
            if ticket.kind == "handoff":
                return await repository.close(connection, ticket, "handed_back", actor)
            if ticket.status != "claimed":
                raise Refusal("wrong_status", f"Nobody has claimed ticket {ticket.reference}.")
            return await repository.change(
                connection,
                ticket,
                "handed_back",
                actor,
                status="waiting",
                claimed_by=None,
                claimed_at=None,
                escalated_at=None,
                waiting_since=clock.now(),
            )

    async def take_over(self, conversation: str, staff: str) -> Ticket:
        """For admins: take a conversation from the bot or from a colleague. Returns its hand-off ticket."""
        actor = Actor.staff(staff)
        async with self._database.write() as connection:
            await repository.lock(connection, conversation)
            query = select(conversations.c.customer_id).where(conversations.c.key == conversation)
            row = (await connection.execute(query)).first()
            if row is None:
                raise Refusal("no_such_conversation", f"There is no conversation {conversation}.")
            for held in await _claimed_in(connection, conversation):
                if held.claimed_by != staff:
                    await repository.change(connection, held, "taken_over", actor, **_claim(staff))
            request = TicketRequest(
                kind="handoff", conversation=conversation, customer_id=row.customer_id, reason="take_over"
            )
            ticket = await repository.find_same(connection, request)
            if ticket is None:
                ticket = repository.draft(request).model_copy(update=_claim(staff))
                await repository.add(connection, ticket, "taken_over", actor)
                await repository.settle_who_talks(connection, conversation)
            elif ticket.status == "waiting":
                ticket = await repository.change(connection, ticket, "claimed", actor, **_claim(staff))
            return ticket

    async def add_note(self, reference: str, staff: str, text: str) -> None:
        if not text.strip():
            raise Refusal("empty", "The note is empty.")
        async with self._changing(reference) as (connection, ticket):
            note = {"reference": ticket.reference, "author": staff, "text": text.strip(), "at": clock.now()}
            await connection.execute(insert(ticket_notes), note)
            await repository.change(connection, ticket, "noted", Actor.staff(staff))

    async def sweep(self) -> None:
        """Escalate what nobody took, and close what went idle. Any number of processes may call it."""
        queue = await self.queue()
        async with self._database.read() as connection:
            due = [
                each
                for each in queue
                if await self._is_overdue(connection, each) or await self._is_idle(connection, each)
            ]
        for seen in due:
            async with self._changing(seen.reference) as (connection, ticket):
                if await self._is_overdue(connection, ticket):
                    await repository.change(connection, ticket, "escalated", SYSTEM, escalated_at=clock.now())
                elif await self._is_idle(connection, ticket):
                    await repository.close(connection, ticket, "idle", SYSTEM)

    async def _is_overdue(self, connection: AsyncConnection, ticket: Ticket) -> bool:
        if ticket.status != "waiting" or ticket.escalated_at:
            return False
        pressing = ticket.kind == "handoff" or ticket.priority == "urgent"
        minutes = self.options.escalate_minutes if pressing else self.options.escalate_request_minutes
        if self.hours.after(ticket.waiting_since, timedelta(minutes=minutes)) > clock.now():
            return False
        # Whoever talks to the customer on another ticket is the person that they asked for.
        return not (ticket.kind == "handoff" and await _claimed_in(connection, ticket.conversation))

    async def _is_idle(self, connection: AsyncConnection, ticket: Ticket) -> bool:
        """A ticket without a conversation keeps no bot silent, so it stays with whoever claimed it."""
        quiet_since = clock.now() - timedelta(minutes=self.options.idle_minutes)
        if ticket.status != "claimed" or ticket.conversation is None or ticket.updated_at > quiet_since:
            return False
        active = (conversations.c.key == ticket.conversation, conversations.c.updated_at > quiet_since)
        return await connection.scalar(select(conversations.c.key).where(*active)) is None

    @asynccontextmanager
    async def _changing(self, reference: str) -> AsyncIterator[tuple[AsyncConnection, Ticket]]:
        this = tickets.c.reference == as_stored(reference)
        async with self._database.write() as connection:
            await repository.lock(
                connection, await connection.scalar(select(tickets.c.conversation).where(this))
            )
            ticket = await repository.find(connection, this)
            if ticket is None:
                raise Refusal("no_such_ticket", f"There is no ticket {reference}.")
            yield connection, ticket


def _claim(staff: str) -> dict[str, Any]:
    return {"status": "claimed", "claimed_by": staff, "claimed_at": clock.now()}


async def _claimed_in(connection: AsyncConnection, conversation: str | None) -> list[Ticket]:
    if conversation is None:
        return []
    query = select(tickets).where(tickets.c.conversation == conversation, tickets.c.status == "claimed")
    return [Ticket.model_validate(row) for row in await connection.execute(query)]


def _check_open(ticket: Ticket) -> None:
    if ticket.status == "closed":
        raise Refusal("ticket_closed", f"Ticket {ticket.reference} is closed.")


def _check_theirs(ticket: Ticket, staff: str, as_admin: bool) -> None:
    _check_open(ticket)
    if ticket.status == "claimed" and ticket.claimed_by != staff and not as_admin:
        raise Refusal("not_yours", f"Ticket {ticket.reference} is with {ticket.claimed_by}.")
