"""Reads what must be exact, with no classifier and no model. Only these rules can confirm."""

from huoji.agents.dialogue.commands import (
    AskForPerson,
    Cancel,
    Command,
    Confirm,
    Decline,
    Repeat,
    SetSlots,
    SmallTalk,
    StartFlow,
)
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flows
from huoji.agents.dialogue.state import DialogueState
from huoji.agents.understanding import cues, short_answers
from huoji.agents.understanding.clauses import is_question
from huoji.agents.understanding.entities import Entities
from huoji.agents.understanding.numbers import awaiting_order, read_numbers, visible_orders
from huoji.agents.understanding.order_references import numbered
from huoji.shop.orders.numbers import loose_key
from huoji.store.database import Database
from huoji.store.outbox import was_delivered
from huoji.text.normalizing import words

MAX_ORDERS = 5
PLAIN_REQUEST_WORDS = 4
WORDS_AROUND_A_PROOF = 7
_MORE_THAN_A_PROOF = (
    "money_back",
    "swaps",
    "address",
    "invoice_title",
    "shopping",
    "person",
    "injury",
    "dispute",
    "damaged",
)


def typed_button(text: str, state: DialogueState) -> str | None:
    """The token of the last reply's button that was answered by its number or its label."""
    if (number := short_answers.chosen_number(text)) and number <= len(state.choices):
        return state.choices[number - 1]
    feedback = [token for token, button in state.buttons.items() if button.group.isdigit()][-2:]
    typable = (token for token in (*state.choices, *feedback) if token in state.buttons)
    return next(
        (token for token in typable if short_answers.same_words(text, state.buttons[token].label)), None
    )


class Rules:
    def __init__(self, flows: Flows, database: Database) -> None:
        self._flows = flows
        self._database = database

    async def read(self, text: str, entities: Entities, context: Context) -> list[Command]:
        """Nothing, when the message is not one of those that rules read whole."""
        if len(words(text)) <= PLAIN_REQUEST_WORDS and cues.has("person", text):
            if cues.asks_for_person(text):
                return [AskForPerson(text=text, slots={"orders": [*entities.orders]})]
            if context.facts.handed_off:
                return [StartFlow(flow="back_to_bot", text=text)]
        return await self._yes_or_no(text, context) or await self._numbers(text, entities, context)

    async def _yes_or_no(self, text: str, context: Context) -> list[Command]:
        state = context.dialogue
        question, top = state.question, state.top
        if question and question.proposal:
            if top and short_answers.is_yes(text, top.flow) and await self._can_have_read(context):
                return [Confirm(proposal=question.proposal)]
            if short_answers.agrees(text) or (top and short_answers.says_do_it(text, top.flow)):
                return [Repeat()]
        elif question and question.on_yes:
            accepts = short_answers.says_go_ahead(text) or short_answers.is_yes(text, "")
            if accepts or (question.kind != "suggestion" and short_answers.agrees(text)):
                return [question.on_yes]
        just_confirmed = top is None and state.facts.just_confirmed
        # With nothing proposed, "yes, cancel it" is a request.
        proposing = top.flow if top and top.proposal else "refund" if just_confirmed else ""
        if short_answers.is_yes(text, proposing) or (
            top and top.proposal and not question and short_answers.says_go_ahead(text)
        ):
            return [Repeat()]
        if just_confirmed and (short_answers.says_wait(text) or short_answers.is_never_mind(text)):
            return [Cancel(text=text)]
        if short_answers.is_no(text) and ((question and question.proposal) or not cues.has("gives_up", text)):
            if question and question.kind != "slot":
                return [Decline()]
            if top and (short_answers.is_never_mind(text) or top.proposal):
                return [Cancel(text=text)]
            return [Decline()] if question else []
        return []

    async def _can_have_read(self, context: Context) -> bool:
        """A typed yes counts only if it is new, stands alone, and was sent after the proposal arrived."""
        inbound, top = context.messages[-1], context.dialogue.top
        if len(context.messages) > 1 or inbound.message.edited or inbound.message.attachments:
            return False
        if top is None or top.proposal is None:
            return False
        async with self._database.read() as connection:
            return await was_delivered(
                connection, context.key, top.proposal.replied_to, inbound.receipt.received_at
            )

    async def _numbers(self, text: str, entities: Entities, context: Context) -> list[Command]:
        if not (entities.is_bare or _is_a_proof_in_passing(text, entities, context)):
            return []
        if entities.references:
            return [StartFlow(flow="request_status", text=text, slots={"references": [*entities.references]})]
        state, waiting = context.dialogue, awaiting_order(context, self._flows)
        if waiting is None and (details := await self._details(text, entities, context)):
            return details
        if (waiting is None or waiting.has_run) and (sent := await returned_parcel(entities, context)):
            return [sent]
        if waiting is None and await _proves_again(entities, context):
            return [Repeat() if state.top and state.top.awaiting else SmallTalk(slots={"topic": "noted"})]
        numbers = await read_numbers(entities, context, waiting)
        if frame := waiting or (state.top if state.top and state.top.proposal and numbers.orders else None):
            # A phone number that is all they have must reach staff with the request.
            words = text if numbers.proof and not numbers.orders and not frame.texts("orders") else ""
            return [*numbers.commands, SetSlots(flow=frame.flow, text=words, slots=numbers.slots)]
        if (offered := self._request_on_offer(state)) and (numbers.orders or offered.slots.get("orders")):
            return [*numbers.commands, offered.model_copy(update={"slots": offered.slots | numbers.slots})]
        if not numbers.orders and (state.facts.orders or await context.lookups.open_tickets()):
            return [SmallTalk(slots={"topic": "noted"})]  # a way to reach them, and not a way to an order
        lookups = [StartFlow(flow="order_status", slots={"orders": [n]}) for n in numbers.orders[:MAX_ORDERS]]
        return (
            [*numbers.commands, *(lookups or [StartFlow(flow="order_status", text=text)])] if numbers else []
        )

    def _request_on_offer(self, state: DialogueState) -> StartFlow | None:
        """What a bare order number takes up. A refund that was merely suggested needs more than that."""
        asked = state.question
        offered = next(iter(asked.options), asked.on_yes) if asked else None
        if not (asked and offered and self._flows[offered.flow].slots):
            return None
        is_only_mentioned = asked.kind == "suggestion" and not cues.has("possibility", offered.text)
        return None if is_only_mentioned and offered.flow == "refund" else offered

    async def _details(self, text: str, entities: Entities, context: Context) -> list[Command]:
        """A phone number, an e-mail address or a tax number for a request that is with staff."""
        top = context.dialogue.top
        if top is None or not top.has_run or numbered(entities.orders, await visible_orders(context)):
            return []
        for slot in self._flows[top.flow].slots:
            if slot.free_text and (
                (entities.contact and not entities.orders) or await slot.recognises(text, context)
            ):
                return [SetSlots(flow=top.flow, text=text, slots={slot.name: text})]
        return []


async def _proves_again(entities: Entities, context: Context) -> bool:
    """The end of the phone number of an order that is open already is no other order's number."""
    own, digits = await visible_orders(context), entities.any_proof
    if not digits or entities.orders or entities.plain != (digits,) or numbered([digits], own):
        return False
    return any(order.order_id == context.facts.order and order.phone.endswith(digits) for order in own)


def _is_a_proof_in_passing(text: str, entities: Entities, context: Context) -> bool:
    """Asked for four digits, people add a few words: "sorry, that was my work phone, 0461"."""
    top = context.dialogue.top
    if not (top and top.awaiting == "proof" and not top.detours and entities.any_proof) or entities.orders:
        return False
    is_more = is_question(text) or any(cues.has(cue, text) for cue in _MORE_THAN_A_PROOF)
    return len(words(entities.rest)) <= WORDS_AROUND_A_PROOF and len(entities.plain) <= 1 and not is_more


async def returned_parcel(entities: Entities, context: Context) -> StartFlow | None:
    """A tracking number from someone who has goods to send back, unless it is that of an order."""
    if not entities.tracking:
        return None
    own = await visible_orders(context)
    sending = {
        order.order_id
        for order in own
        for refund in order.refunds
        if refund.is_open and refund.kind == "return_goods"
    }
    sending |= {
        t.order_id for t in await context.lookups.open_tickets() if t.kind == "exchange" and t.order_id
    }
    # Digits as long as this shop's own long order numbers are another order.
    lengths = {len(key) for key in map(loose_key, sending) if key.isdigit()}
    new = [
        number
        for number in entities.tracking
        if not numbered([number], own) and not (number in entities.orders and len(number) in lengths)
    ]
    if not (sending and new):
        return None
    named = [
        order.order_id
        for order in numbered([*entities.orders, *entities.plain], own)
        if order.order_id in sending
    ]
    return StartFlow(flow="return_sent", slots={"tracking": new[0], "orders": [*(named or sorted(sending))]})
