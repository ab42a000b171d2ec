"""Opening a ticket from a flow, or adding to the one that the matter has already."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.agents.dependencies import Persona
from huoji.agents.dialogue.context import Context
from huoji.agents.responses.summary import summarise
from huoji.live import Live
from huoji.shop.deferred import Deferred
from huoji.shop.tickets.model import MAX_DETAILS_LENGTH, Ticket, TicketKind, TicketRequest
from huoji.shop.tickets.service import Tickets
from huoji.store.effects import Effect


@dataclass(frozen=True)
class FiledTicket:
    """An effect, and the ticket as it will be once that is applied."""

    ticket: Ticket
    is_new: bool
    effect: Effect

    async def apply(self, connection: AsyncConnection) -> None:
        await self.effect.apply(connection)


class TicketFiler:
    def __init__(self, tickets: Tickets, persona: Live[Persona], *, model_summarises: bool) -> None:
        self._tickets = tickets
        self._persona = persona
        self._model_summarises = model_summarises

    async def file(self, context: Context, kind: TicketKind, details: str, **fields: Any) -> FiledTicket:
        # Without a model the stored summary is only an older copy of the facts.
        earlier = context.conversation.summary if self._model_summarises else ""
        request = TicketRequest(
            kind=kind,
            conversation=context.key,
            customer_id=context.customer_id,
            details=details[:MAX_DETAILS_LENGTH],
            summary=f"{earlier}\n{summarise(context.dialogue, self._persona.current.language)}".strip(),
            **fields,
        )
        for filed in (effect for result in context.results for effect in result.effects):
            if isinstance(filed, FiledTicket) and _is_same_matter(filed.ticket, request):
                # The database does not have it yet, so this addition is decided when it is written.
                return FiledTicket(filed.ticket, False, Deferred(partial(self._add, request)))
        filing = await self._tickets.prepare(request)
        return FiledTicket(filing.ticket, filing.is_new, filing.effect)

    async def _add(self, request: TicketRequest, connection: AsyncConnection) -> None:
        await self._tickets.file_in(connection, request)


def _is_same_matter(ticket: Ticket, request: TicketRequest) -> bool:
    return ticket.open_key == request.open_key or (ticket.kind == request.kind and ticket.order_id is None)
