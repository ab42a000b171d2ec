"""What the numbers in a message are for, given what the conversation is waiting for."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from huoji.agents.dialogue.commands import Command, GiveProof, MentionOrder, Slots
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flows
from huoji.agents.dialogue.state import Frame
from huoji.agents.understanding import order_references
from huoji.agents.understanding.entities import Entities, digits_in
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.orders.view import OrderView

PROOF_DIGITS = 4


@dataclass(frozen=True)
class Numbers:
    orders: tuple[str, ...] = ()
    proof: str | None = None
    incidental: bool = False

    def __bool__(self) -> bool:
        return bool(self.orders or self.proof)

    @property
    def slots(self) -> Slots:
        return {"orders": [*self.orders]} if self.orders else {}

    @property
    def commands(self) -> list[Command]:
        return [GiveProof(value=self.proof, incidental=self.incidental)] if self.proof else []

    @property
    def for_later(self) -> list[Command]:
        """For a message that starts no flow with them."""
        return [*self.commands, *(MentionOrder(number=number) for number in self.orders[-1:])]


async def visible_orders(context: Context) -> Sequence[OrderView]:
    """Understanding goes on without them while the order system is down."""
    with suppress(SourceUnavailable):
        return await context.own_orders()
    return ()


def awaiting_order(context: Context, flows: Flows) -> Frame | None:
    """The newest request that lacks its order or the proof of it, or that has only just begun."""
    for frame in reversed(context.dialogue.stack):
        just_begun = (
            frame.due and not frame.has_run and any(s.name == "order" for s in flows[frame.flow].slots)
        )
        if frame.awaiting in ("order", "proof") or just_begun:
            return frame
    return None


async def read_numbers(
    entities: Entities, context: Context, waiting: Frame | None, *, among_details: bool = False
) -> Numbers:
    """`among_details` is for an address or the like, whose plain numbers mean nothing here."""
    orders, proof = entities.orders, entities.contact
    plain, wants_proof = list(entities.plain), bool(waiting and waiting.texts("orders"))
    digits = [number for number in plain if number.isdigit() and len(number) == PROOF_DIGITS]
    if among_details:
        proof = digits[0] if orders and digits and "@" not in (proof or "") else proof
        return Numbers(orders, proof, incidental=True)
    if not proof and (orders or wants_proof or len(plain) > 1):
        proof = digits[-1] if digits else entities.any_proof if wants_proof and not orders else None
        plain = [number for number in plain if proof is None or not proof.endswith(number)]
    if not orders and plain:
        if own := order_references.numbered(plain, await visible_orders(context)):
            orders = tuple(order.order_id for order in own)
        elif waiting and not wants_proof and (entities.is_bare or not waiting.detours):
            orders = (plain[0],)
        elif not context.visitor.is_linked or entities.is_bare or entities.tracking:
            orders = tuple(number for number in plain if digits_in(number) >= PROOF_DIGITS)[:1]
    return Numbers(orders, proof)
