"""Turns a model's tool calls into the engine's commands.

The model chooses the flow. Every value in it is the customer's own words, or an order that they may see.
"""

from collections.abc import Mapping
from typing import Any

from huoji.agents.dialogue.commands import (
    AskForPerson,
    AskQuestion,
    Cancel,
    CannotAnswer,
    Clarify,
    Command,
    SetSlots,
    Slots,
    StartFlow,
    Suggest,
)
from huoji.agents.dialogue.flow import Flow, Flows, Slot
from huoji.agents.understanding import cues, order_references
from huoji.agents.understanding.intents.labels import Intent
from huoji.agents.understanding.model.turn import ModelTurn
from huoji.agents.understanding.numbers import awaiting_order, read_numbers
from huoji.shop.orders.numbers import loose_key
from huoji.text.normalizing import normalize

_NO_REQUEST = (Intent.FAQ, Intent.CHITCHAT, Intent.OUT_OF_SCOPE)


async def start_of(flow: Flow, arguments: Mapping[str, Any], turn: ModelTurn, flows: Flows) -> StartFlow:
    text = turn.message.text
    slots = await _order_slot(arguments, turn, flows) if flow.slots or flow.runs_first else {}
    for slot in flow.slots:
        if slot.name != "order" and (given := _quoted(arguments.get(slot.name), text)):
            slots[slot.name] = _value(slot, given, turn)
    # Staff get the whole message. Elsewhere a part keeps two requests in one message apart.
    is_for_staff = flow.runs_first or any(slot.free_text for slot in flow.slots)
    words = text if is_for_staff else _quoted(arguments.get("words"), text) or text
    start = AskForPerson if flow.intent == Intent.TRANSFER_HUMAN and flow.runs_first else StartFlow
    return start(flow=flow.name, text=words, slots=slots)


async def starting(start: StartFlow, flow: Flow, turn: ModelTurn) -> list[Command]:
    """On a model's word alone, a plain question does not become work for staff. It becomes an offer."""
    text, context = turn.message.text, turn.context
    if flow.is_remedy and flow.intent == Intent.REFUND and cues.has("denial", text):
        return [start] if cues.asks_money_back(text) else []
    # A refund is only proposed, and the first request for a person is never doubted.
    needs_staff = (flow.slots and not flow.read_only and flow.intent != Intent.REFUND) or (
        isinstance(start, AskForPerson) and context.facts.handed_off
    )
    if not (needs_staff and _is_plainly_no_request(turn)):
        return [start]
    if (await context.search(text)).answerable:
        return [AskQuestion(text=text), Suggest(option=start)]
    return [Clarify(options=(start,))]


async def continuing(arguments: Mapping[str, Any], turn: ModelTurn, flows: Flows) -> list[Command]:
    text, context = turn.message.text, turn.context
    if (frame := awaiting_order(context, flows) or context.dialogue.top) is None:
        return []
    if arguments.get("does_not_have_it") is True:
        said = text if turn.message.entities.contact else ""
        return [SetSlots(flow=frame.flow, text=said), CannotAnswer(text=text)]
    slots = await _order_slot(arguments, turn, flows)
    for slot in flows[frame.flow].slots:
        is_awaited = frame.awaiting == slot.name or (slot.free_text and frame.has_run)
        if slot.name == "order":
            slots |= {"order": "" if slots else text} if is_awaited or slots else {}
        elif (is_awaited and not slots) or await slot.recognises(text, context.within(frame)):
            slots[slot.name] = _value(slot, text, turn)
    return [SetSlots(flow=frame.flow, text=text, slots=slots)]


def taking_back(arguments: Mapping[str, Any], turn: ModelTurn, flows: Flows) -> list[Command]:
    if all(each.sure and each.intent == Intent.FAQ for each in turn.message.predictions):
        return []
    kind = arguments.get("kind")
    named = (kind,) if isinstance(kind, str) and kind in flows else ()
    return [Cancel(text=turn.message.text, flows=named, orders=turn.message.entities.orders)]


async def _order_slot(arguments: Mapping[str, Any], turn: ModelTurn, flows: Flows) -> Slots:
    """A number that the customer neither wrote nor may see is ignored, and one that they wrote wins."""
    entities, context = turn.message.entities, turn.context
    if isinstance(named := arguments.get("order_id"), str | int) and (key := loose_key(str(named))):
        written = order_references.numbered(entities.orders, turn.orders) if entities.orders else turn.orders
        if own := order_references.numbered([str(named)], written):
            return {"orders": [own[0].order_id]}
        for number in filter(
            None, (*entities.orders, *entities.plain, None if entities.orders else context.facts.order)
        ):
            if loose_key(number) == key:
                return {"orders": [number]}
    waiting = awaiting_order(context, flows)
    numbers = await read_numbers(entities, context, waiting)
    return numbers.slots if entities.orders or numbers.proof or waiting else {}


def _value(slot: Slot, words: str, turn: ModelTurn) -> str:
    if slot.name == "tracking":  # Its shape tells it from a phone's or a card's number.
        return next((number for number in turn.message.entities.tracking if number in words.upper()), "")
    return turn.message.text if slot.free_text else words


def _quoted(words: object, text: str) -> str:
    """The words, if they really are in the message. The model saw private numbers as placeholders."""
    if not isinstance(words, str) or not (pieces := normalize(words).replace("[phone]", " ").split()):
        return ""
    if not all(piece in normalize(text) for piece in pieces):
        return ""
    return words.strip() if words.strip() in text else text


def _is_plainly_no_request(turn: ModelTurn) -> bool:
    question = turn.context.dialogue.question
    if question and question.kind != "suggestion":
        return False  # A few words may be its answer.
    return all(each.sure and each.intent in _NO_REQUEST for each in turn.message.predictions)
