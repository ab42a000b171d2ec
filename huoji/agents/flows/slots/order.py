"""The order that a request is about, and the proof that it is the customer's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from huoji.agents.dialogue.commands import AskForPerson, SetSlots
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Filling, Slot
from huoji.agents.dialogue.results import Ask, ChannelButton, Choice, Result, offer, offer_person
from huoji.agents.flows.filing import TicketFiler
from huoji.agents.responses.orders import OrderLabel
from huoji.agents.responses.parts import Message, Part, Verbatim
from huoji.agents.understanding import cues, goods, order_references
from huoji.agents.understanding.clauses import is_question
from huoji.agents.understanding.numbers import PROOF_DIGITS, visible_orders
from huoji.shop.identity.service import Identity
from huoji.shop.orders.model import OrderStatus
from huoji.shop.orders.view import OrderView
from huoji.shop.tickets.model import TicketKind
from huoji.shop.tickets.service import Tickets
from huoji.store.effects import Effect
from huoji.text.normalizing import words

MAX_CHOICES = 5
WORDS_IN_A_NAME = 10
PRIVATE_PREFIX = "group-"
NO_NUMBER = "no_order_number"


def go_private(context: Context) -> Result:
    """The link names the stored message, so that its sender need not say it again."""
    first = context.messages[0]
    value = f"{PRIVATE_PREFIX}{first.receipt.id}-{len(context.messages)}" if first.message.sender else ""
    return Result(
        [Message("chat.private")], choices=[ChannelButton(Message("button.private"), "private", value)]
    )


def order_choices(flow: str, orders: Sequence[OrderView]) -> list[Choice]:
    return [
        Choice(OrderLabel(order), SetSlots(flow=flow, slots={"orders": [order.order_id], "order": ""}))
        for order in orders[:MAX_CHOICES]
    ]


@dataclass(frozen=True)
class OwnOrder(Slot):
    """Gives an `OrderView`. What it says is the same for a missing order and for someone else's."""

    identity: Identity
    tickets: Tickets
    filer: TicketFiler
    optional: bool = False
    or_latest: bool = False
    """With several orders and no hint, take the newest in place of asking."""
    checks_goods: bool = False
    """Ask when the goods that are named are in none of the orders."""
    stages: Sequence[OrderStatus] = ()
    """Those at which the request makes sense, which settles the choice if only one order is at them."""
    prefers: Callable[[OrderView], bool] | None = None
    """Which orders the request is likely to be about, such as those with a refund."""
    name = "order"

    async def recognises(self, text: str, context: Context) -> bool:
        """键盘那个 answers "which order?", or corrects a proposal."""
        frame = context.frame
        if (frame.has_run and frame.awaiting != "order") or len(words(text)) > WORDS_IN_A_NAME:
            return False
        own = await visible_orders(context)
        if named := order_references.pointed_at(text, own):
            elsewhere = [order.order_id for order in named] != frame.texts("orders")
            is_answer = frame.awaiting == "order" and not is_question(text)
            only_names = any(order_references.only_names(text, order) for order in named)
            return elsewhere and (is_answer or (only_names and not cues.has("possibility", text)))
        if frame.awaiting == "order" and not is_question(text) and order_references.described(text, own):
            return True
        return len(own) > 1 and (order_references.points_away(text) or order_references.rules_out(text, own))

    async def fill(self, context: Context) -> Filling:
        frame = context.frame
        numbers = [] if frame.text("order") else frame.texts("orders")
        if context.in_group:
            return Filling(result=go_private(context)) if numbers or not self.optional else Filling()
        if len(numbers) > 1:
            choices = [Choice(Verbatim(n), SetSlots(flow=frame.flow, slots={"orders": [n]})) for n in numbers]
            return self._ask(Message("order.which"), choices[:MAX_CHOICES], context)
        if numbers:
            return await self._open(numbers[0], context)
        own, said = await context.own_orders(), frame.text("order") or frame.story
        if number := self._implied(said, own, context):
            return await self._open(number, context)
        if own and self.or_latest and not self._describes_another(said, own, context):
            latest = await self._open(own[0].order_id, context)
            return replace(latest, slots=latest.slots | {"guessed": True})
        asked = self._which(said, own, context) if own else await self._ask_number(context)
        return replace(asked, slots={"orders": [], "order": "", **asked.slots})

    def _implied(self, said: str, own: Sequence[OrderView], context: Context) -> str | None:
        """The one that is named, or the one in focus, or the only one. None rather than a guess."""
        facts = context.facts
        if named := order_references.pointed_at(said, own):
            return self._one_of(order_references.described(said, named) or named, said, facts.order)
        holding = order_references.mentioned(said, own)
        keeps_goods = cues.has("excepts", said) or cues.has("keeps_some", said)
        if keeps_goods and len(holding) == 1 and len(holding[0].items) > 1:  # "all but the coat"
            return holding[0].order_id
        if described := order_references.described(said, own):
            return self._one_of(described, said, facts.order)
        if self._describes_another(said, own, context) or (
            len(own) > 1 and context.frame.awaiting == "order"
        ):
            return None
        if preferred := [order.order_id for order in own if self.prefers and self.prefers(order)]:
            return facts.order if facts.order in preferred else preferred[0]
        # Goods that were named since the order in focus was opened take its place.
        is_in_focus = facts.order in facts.orders
        if is_in_focus and self.or_latest:
            return facts.order
        for earlier in reversed(facts.said[-1:] if is_in_focus else facts.said):
            if recalled := order_references.clearly_named(earlier, own):
                return self._one_of(recalled, said, facts.order)
        # A number that was never opened may be a slip, and must not stand between them and their own orders.
        if facts.order and (facts.order in facts.orders or not own or order_references.points_back(said)):
            return facts.order
        return self._one_of(own, said, None) if len(own) == 1 or not self.or_latest else None

    def _one_of(self, orders: Sequence[OrderView], said: str, in_focus: str | None) -> str | None:
        if any(order.order_id == in_focus for order in orders):
            return in_focus
        likely = order_references.likely(said, orders, self.stages)
        return likely[0].order_id if len(likely) == 1 else None

    def _describes_another(self, said: str, own: Sequence[OrderView], context: Context) -> bool:
        """Whether the words fit several orders, or none, or rule out the obvious one."""
        if order_references.pointed_at(said, own):
            return True
        if not (own and self.checks_goods):
            return False
        away = order_references.points_away(said) or (len(own) > 1 and order_references.rules_out(said, own))
        return away or bool(goods.named_goods(said))

    def _which(self, said: str, own: Sequence[OrderView], context: Context) -> Filling:
        named = order_references.pointed_at(said, own)
        unknown = (
            "" if order_references.mentioned(said, own) or not self.checks_goods else goods.named_goods(said)
        )
        prompt = Message("order.no_such_goods", goods=unknown) if unknown else Message("order.which")
        return self._ask(prompt, order_choices(context.frame.flow, named or own), context)

    async def _ask_number(self, context: Context) -> Filling:
        frame, proof = context.frame, context.facts.proof
        contact = proof.value if proof and len(proof.value) > PROOF_DIGITS else ""
        is_all_they_have = frame.stuck or (proof and proof.offered and "@" not in contact)
        for ticket in await context.lookups.open_tickets():
            if ticket.reason == NO_NUMBER or (frame.slots.get("passed_on") and ticket.kind == frame.flow):
                looking = Message("identity.staff_are_looking", reference=ticket.reference)
                ask = Ask("slot", [looking], slot="order", reminds=False)
                return Filling(
                    result=Result(ask=ask),
                    slots={"passed_on": frame.slots.get("passed_on") or self.or_latest},
                )
        if contact and is_all_they_have and not self.optional:
            return await self._pass_to_staff(contact, context)
        asks_where = frame.stuck and is_question(context.messages[-1].text)
        if frame.slots.get("told_where") and frame.times_asked and not (self.optional or asks_where):
            person = AskForPerson(text=frame.story)
            ask = Ask("slot", [Message("identity.needs_staff")], [offer(person)], slot="order", on_yes=person)
            return Filling(result=Result(ask=ask))
        if frame.stuck:
            asked = self._ask(Message("identity.find_number"), [offer_person(frame.story)], context)
            return replace(asked, slots={"told_where": True})
        key = "order.none" if context.visitor.is_linked else "identity.ask_order"
        return self._ask(Message(key), self._ways_out("order", context), context)

    async def _pass_to_staff(self, contact: str, context: Context) -> Filling:
        """A phone number alone opens nothing, but staff can find the order by it."""
        frame = context.frame
        kind: TicketKind = next((kind for kind in get_args(TicketKind) if kind == frame.flow), "handoff")
        details = (
            frame.story if contact[-PROOF_DIGITS:] in frame.story.lower() else f"{frame.story}\n{contact}"
        )
        filed = await self.filer.file(context, kind, details, reason=NO_NUMBER if kind == "handoff" else "")
        ask = Ask(
            "slot",
            [Message("identity.passed_on", reference=filed.ticket.reference)],
            slot="order",
            reminds=False,
        )
        return Filling(result=Result(ask=ask, effects=[filed]), slots={"passed_on": True})

    async def _open(self, number: str, context: Context) -> Filling:
        facts, frame, number = context.facts, context.frame, await self.identity.in_full(number)
        order, visitor, effects = await self.identity.order(context.visitor, number), context.visitor, []
        refusal = "ask_proof"
        if order is None and facts.proof:
            attempt = await self.identity.prove(visitor, number, facts.proof.value)
            order, visitor, effects = (
                attempt.order,
                attempt.visitor,
                [attempt.effect] if attempt.effect else [],
            )
            refusal = attempt.outcome if facts.proof.offered or attempt.outcome == "locked" else refusal
        facts = facts.but(proof=None)
        if order:
            order = await context.lookups.with_categories(order)
            effects += await self._tell_waiting_staff(order, context)
            found = Result(effects=effects, visitor=visitor, facts=facts.with_order(order.order_id))
            again = facts.order == order.order_id and facts.topic == frame.flow and not frame.awaiting
            return Filling(
                order, found, {"orders": [order.order_id], "order": "", "passed_on": False, "again": again}
            )
        if refusal == "ask_proof" and frame.stuck:
            refusal = "no_proof"
        choices = self._ways_out("proof", context) if refusal == "ask_proof" else [offer_person(frame.story)]
        ask = Ask(
            "slot",
            [Message(f"identity.{refusal}", order=number)],
            choices,
            slot="proof",
            reminds=not self.optional,
        )
        result = Result(ask=ask, effects=effects, facts=facts.but(order=number))
        return Filling(result=result, slots={"orders": [number], "order": ""})

    async def _tell_waiting_staff(self, order: OrderView, context: Context) -> list[Effect]:
        """A hand-off that lacked an order gets it. One that was only for finding it is no longer needed."""
        passed_on = context.frame.slots.get("passed_on")
        handoff = (
            await self.tickets.open_handoff(context.key) if passed_on or context.facts.handed_off else None
        )
        if handoff is None or handoff.order_id or handoff.status != "waiting":
            return []
        if passed_on and handoff.reason == NO_NUMBER:
            return [self.tickets.withdraw(handoff)]
        return [await self.filer.file(context, "handoff", "", order_id=order.order_id)]

    def _ways_out(self, slot: str, context: Context) -> list[Choice | ChannelButton]:
        """Someone who has to be asked twice may not have what is asked for."""
        if context.frame.awaiting == slot and context.frame.times_asked:
            return [offer_person(context.frame.story)]
        return [] if context.visitor.is_linked else [ChannelButton(Message("button.contact"), "contact")]

    def _ask(self, prompt: Part, choices: Sequence[Choice | ChannelButton], context: Context) -> Filling:
        prompts = [prompt]
        if self.optional:  # asked once, and lightly
            prompts = [] if context.frame.has_run else [Message("order.if_any")]
        return Filling(
            result=Result(ask=Ask("slot", prompts, choices, slot="order", reminds=not self.optional))
        )
