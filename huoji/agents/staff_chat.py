"""Learns who a customer is, without replying, while they talk to staff."""

from contextlib import suppress

from huoji.agents import accounts
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.results import Result
from huoji.agents.dialogue.state import Frame, Proof
from huoji.agents.turn import MAX_TEXT
from huoji.agents.understanding.entities import find_entities
from huoji.agents.understanding.numbers import read_numbers
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.shop import Shop
from huoji.shop.tickets.model import TicketRequest
from huoji.store.effects import Effect


async def identify(context: Context, shop: Shop) -> Context:
    """By a link code, a shared contact, or an order number and its proof, under the usual limits."""
    message, identity = context.messages[-1].message, shop.identity
    if context.in_group or message.kind in ("button", "unfollow"):
        return context
    if message.kind == "contact":
        linking = identity.link_by_contact(context.visitor, message.text)
    else:
        linking = await identity.link_by_code(context.visitor, message.text)
    if linking:
        return accounts.become(context, linking.visitor).noting(Result(effects=[linking.effect]))
    if message.kind != "message":
        return context
    with suppress(SourceUnavailable):
        for inbound in context.messages:
            if len(inbound.text) <= MAX_TEXT:
                context = await _note_numbers(inbound.text, context, shop)
        return await _prove(context, shop)
    return context


async def _note_numbers(text: str, context: Context, shop: Shop) -> Context:
    """A year or a price in a sentence is no proof: tried as one, it would count towards the lockout."""
    entities, facts = find_entities(text, shop.orders.numbers, shop.identity), context.facts
    if not (entities.orders or entities.contact or entities.is_bare):
        return context
    unproved = [facts.order] if facts.order and facts.order not in facts.orders else []
    numbers = await read_numbers(entities, context, Frame(flow="", slots={"orders": [*unproved]}))
    is_meant = numbers.proof and (entities.contact or entities.is_bare)
    proof = Proof(value=numbers.proof) if numbers.proof and is_meant else facts.proof
    order = numbers.orders[-1] if numbers.orders else facts.order
    return context.noting(Result(facts=facts.but(order=order, proof=proof)))


async def _prove(context: Context, shop: Shop) -> Context:
    facts = context.facts
    if not (facts.order and facts.proof) or await shop.identity.order(context.visitor, facts.order):
        return context
    attempt = await shop.identity.prove(context.visitor, facts.order, facts.proof.value)
    facts, effects = facts.but(proof=None), [attempt.effect] if attempt.effect else []
    if attempt.order:
        facts = facts.with_order(attempt.order.order_id)
        effects += await _tell_staff(context, shop, attempt.order.order_id)
    return context.noting(Result(effects=effects, visitor=attempt.visitor, facts=facts))


async def _tell_staff(context: Context, shop: Shop, order_id: str) -> list[Effect]:
    """A ticket that lacks an order takes this one, which posts it to the staff group."""
    for ticket in await shop.tickets.listing(statuses=["claimed"], conversation=context.key):
        if ticket.order_id is None:
            request = TicketRequest(kind=ticket.kind, conversation=context.key, order_id=order_id)
            return [(await shop.tickets.prepare(request)).effect]
    return []
