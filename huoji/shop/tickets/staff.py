"""What staff do to tickets. Each method raises `Refusal`, and changes nothing, when it cannot be done."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.shop.actor import Actor
from huoji.shop.refusal import Refusal
from huoji.shop.tickets import repository
from huoji.shop.tickets.model import Note, Ticket, TicketRequest
from huoji.store.conversations import find_conversation
from huoji.store.database import Database


class StaffTickets:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def claim(self, reference: str, staff: str) -> Ticket:
        """Only one person gets a ticket, or a conversation. From then on the bot is silent there."""
        async with self._changing(reference) as (connection, ticket):
            _check_open(ticket)
            held = (
                [ticket]
                if ticket.status == "claimed"
                else await repository.claimed_in(connection, ticket.conversation)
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
            return await repository.release(connection, ticket, "handed_back", actor)

    async def reopen(self, reference: str, staff: str) -> Ticket:
        """A closed ticket waits in the queue again."""
        async with self._changing(reference) as (connection, ticket):
            if ticket.status != "closed":
                raise Refusal("wrong_status", f"Ticket {ticket.reference} is open.")
            if ticket.exchange:
                # Its units were set free, and may have been refunded since.
                raise Refusal("exchange_ended", "An exchange that has ended cannot be reopened.")
            if ticket.open_key and (other := await repository.with_open_key(connection, ticket.open_key)):
                raise Refusal("already_open", f"Ticket {other.reference} is open for the same matter.")
            return await repository.release(connection, ticket, "reopened", Actor.staff(staff))

    async def take_over(self, conversation: str, staff: str) -> Ticket:
        """For admins: take a conversation from the bot or from a colleague. Returns its hand-off ticket."""
        actor = Actor.staff(staff)
        async with self._database.write() as connection:
            await repository.lock(connection, conversation)
            chat = await find_conversation(connection, conversation)
            if chat is None:
                raise Refusal("no_such_conversation", f"There is no conversation {conversation}.")
            for held in await repository.claimed_in(connection, conversation):
                if held.claimed_by != staff:
                    await repository.change(connection, held, "taken_over", actor, **_claim(staff))
            request = TicketRequest(
                kind="handoff", conversation=conversation, customer_id=chat.customer_id, reason="take_over"
            )
            ticket = await repository.find_same(connection, request)
            if ticket is None:
                ticket = Ticket.new(request).model_copy(update=_claim(staff))
                await repository.add(connection, ticket, "taken_over", actor)
            elif ticket.status == "waiting":
                ticket = await repository.change(connection, ticket, "claimed", actor, **_claim(staff))
            return ticket

    async def add_note(self, reference: str, staff: str, text: str) -> None:
        if not text.strip():
            raise Refusal("empty", "The note is empty.")
        async with self._changing(reference) as (connection, ticket):
            note = Note(author=staff, text=text.strip(), at=clock.now())
            await repository.add_note(connection, ticket, note)

    @asynccontextmanager
    async def _changing(self, reference: str) -> AsyncIterator[tuple[AsyncConnection, Ticket]]:
        async with self._database.write() as connection:
            ticket = await repository.get_locked(connection, reference)
            if ticket is None:
                raise Refusal("no_such_ticket", f"There is no ticket {reference}.")
            yield connection, ticket


def _claim(staff: str) -> dict[str, Any]:
    return {"status": "claimed", "claimed_by": staff, "claimed_at": clock.now()}


def _check_open(ticket: Ticket) -> None:
    if ticket.status == "closed":
        raise Refusal("ticket_closed", f"Ticket {ticket.reference} is closed.")


def _check_theirs(ticket: Ticket, staff: str, as_admin: bool) -> None:
    _check_open(ticket)
    if ticket.status == "claimed" and ticket.claimed_by != staff and not as_admin:
        raise Refusal("not_yours", f"Ticket {ticket.reference} is with {ticket.claimed_by}.")
