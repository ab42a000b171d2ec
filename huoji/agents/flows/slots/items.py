"""The items of an order that a request is about, and what the customer says of their state."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from huoji.agents.dialogue.commands import SetSlots
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Filling, Slot
from huoji.agents.dialogue.results import Ask, Choice, offer_person
from huoji.agents.dialogue.state import Frame
from huoji.agents.responses.parts import Listed, Message, Verbatim
from huoji.agents.understanding import cues, goods, order_references, short_answers
from huoji.agents.understanding.clauses import is_question
from huoji.agents.understanding.items import ItemReading, read_items, read_report
from huoji.agents.understanding.numbers import visible_orders
from huoji.agents.understanding.order_lines import without_names
from huoji.shop.orders.balances import LineBalance
from huoji.shop.orders.view import OrderView
from huoji.shop.refunds.model import Reason, Units
from huoji.text.masking import mask

MAX_BUTTONS, LONGEST_LABEL = 6, 40
_ONLY_ITEM: dict[str | None, str] = {"unknown_goods": "items.this_one", "sum": "items.in_full"}
"""With one line left, these doubts are a question that a yes answers."""


@dataclass(frozen=True)
class Items(Slot):
    """It cannot be filled before the order is known, so the flow calls `items_meant` with the order."""

    other_request: str
    """The cue of words that name items for the sake of another flow."""
    name = "items"
    free_text = True

    async def recognises(self, text: str, context: Context) -> bool:
        frame = context.frame
        if not (frame.proposal or frame.awaiting == self.name) or cues.has(self.other_request, text):
            return False
        if is_question(text) and not (cues.asks_money_back(text) and cues.has("a_part", text)):
            return False
        order = next(
            (o for o in await visible_orders(context) if [o.order_id] == frame.texts("orders")), None
        )
        if order is None:
            return False
        reading = read_items(text, order)
        return bool(reading) and reading.doubt != "unknown_goods"

    async def fill(self, context: Context) -> Filling:
        """Notes which words came after the latest press on the list."""
        frame = context.frame
        is_new = "picked" in frame.slots and frame.slots.get("picked_after") is None
        return Filling(True, slots={"picked_after": len(frame.words)} if is_new else {})


async def reports_on(context: Context, order: OrderView) -> list[str]:
    """What the customer has already told staff is wrong with these goods."""
    about_it = (t for t in await context.lookups.open_tickets() if t.order_id in (order.order_id, None))
    told = (ticket.details for ticket in about_it if ticket.kind in ("complaint", "reship"))
    lines = [line for details in told for line in details.splitlines()]
    return [line for line in lines if fault_in(line, order)] or (
        lines[:1] if context.facts.fault or order.status == "delivered" else []
    )


def fault_in(text: str, order: OrderView) -> cues.Fault | None:
    plain = without_names(text, order.lines)
    return None if order.status == "pending" and cues.has("hearsay", plain) else cues.fault_in(plain)


def reason_in(texts: Sequence[str], order: OrderView) -> Reason:
    return next(filter(None, (fault_in(text, order) for text in reversed(texts))), "change_of_mind")


def reason_for(context: Context, order: OrderView, reports: Sequence[str]) -> Reason:
    """A fault that was reported on this order stands, in whatever words."""
    reason = reason_in([*reports, *said_about(context, order)], order)
    return (context.facts.fault or reason) if reports and reason == "change_of_mind" else reason


def has_parcel(context: Context, order: OrderView) -> bool:
    """ "Too big" says so of a shipped order, but may be a second thought about an unshipped one."""
    cue = "received" if order.source_status == "pending" else "has_parcel"
    return any(cues.has(cue, text) for text in said_about(context, order))


def said_about(context: Context, order: OrderView) -> list[str]:
    """The words of this request, after those of the requests that it replaced."""
    return [text for frame in _frames(context, order) for text in frame.words]


def _frames(context: Context, order: OrderView) -> list[Frame]:
    frame = context.frame
    return [*(each for each in frame.replaced if each.texts("orders") == [order.order_id]), frame]


def items_meant(context: Context, order: OrderView, reports: Sequence[str] = ()) -> ItemReading:
    """The latest words win over earlier ones, over a press on the list, and over the earlier `reports`."""
    reading = ItemReading()
    for report in reports:
        reading = read_report(report, order, reading)
    for frame in _frames(context, order):
        reading = _read_frame(frame, order, reading)
    if not (reading.units or reading.everything) and reading.doubt in (None, "which"):
        reading = _with_earlier_words(context, order) or reading
    if (
        reading.doubt in _ONLY_ITEM
        and context.frame.awaiting == "items"
        and len(order.lines_left) == 1
        and _said_yes(context)
    ):
        return ItemReading({order.lines_left[0].key: None if order.lines_left[0].quantity > 1 else 1})
    return reading


def _with_earlier_words(context: Context, order: OrderView) -> ItemReading:
    """After talk of one item, a bare "refund it" is not about the whole order."""
    own = said_about(context, order)
    earlier = (each for each in reversed(context.facts.said) if each not in map(mask, own))
    text = next((each for each in earlier if order_references.clearly_named(each, [order])), None)
    if text is None or sum(line.quantity for line in order.lines) == 1:
        return ItemReading()
    reading = recalled = read_items(text, order)
    for frame in _frames(context, order):
        reading = _read_frame(frame, order, reading)
    was_at_issue = cues.asks_money_back(text) or cues.has("swaps", text) or fault_in(text, order)
    if reading != recalled or was_at_issue or context.frame.flow == "exchange":
        return reading
    return ItemReading(doubt="which") if len(order.lines) > 1 else ItemReading()


def _read_frame(frame: Frame, order: OrderView, reading: ItemReading) -> ItemReading:
    picked, after = frame.slots.get("picked"), frame.slots.get("picked_after")
    quoted = frame.text("items")
    texts = [*([quoted] if quoted not in frame.story else []), *frame.words]
    if isinstance(picked, dict) and frame.text("picked_in") == order.order_id and isinstance(after, int):
        units = {key: count if isinstance(count, int) else None for key, count in picked.items()}
        reading, texts = ItemReading(units, everything=not units), [*frame.words[after:]]
    for text in texts:
        # Once an exchange has its item, a size or a colour is the new one, and names no other item.
        is_settled = frame.flow == "exchange" and reading.units and None not in reading.units.values()
        if not is_settled or any(goods.likeness(text, item.name) for item in order.items):
            reading = read_items(text, order, reading)
    return reading


def ask_which(context: Context, order: OrderView, reading: ItemReading, *, offers_all: bool) -> Ask | None:
    """None if the reading names its units exactly."""
    lines, flow = order.lines_left, context.frame.flow
    person = (
        [offer_person(context.frame.story)]
        if context.frame.awaiting == "items" or reading.doubt == "sum"
        else []
    )
    if not reading.doubt and reading.units:
        line = next((each for each in lines if reading.units.get(each.key, 0) is None), None)
        if line is None:
            return None
        counts = range(1, min(line.quantity, MAX_BUTTONS) + 1)
        choices = [
            _pick(flow, order, Units.of(line, n).label, {**reading.units, line.key: n}) for n in counts
        ]
        prompt = Message(f"items.how_many.{flow}", item=line.title, count=line.quantity)
        return Ask("slot", [prompt], choices, slot="items")
    listed = [line for line in lines if line.key in reading.candidates] or lines
    choices = [_pick(flow, order, line.title, {line.key: _only_unit(line)}) for line in listed[:MAX_BUTTONS]]
    if offers_all and len(lines) > 1:
        choices.append(Choice(Message("items.all"), _picking(flow, order, {})))
    names = Listed([line.label for line in listed])
    lead = Message(
        f"items.{reading.doubt or 'which'}", order=order.order_id, items=names, goods=reading.unknown
    )
    only = _ONLY_ITEM.get(reading.doubt) if len(lines) == 1 else None
    question = only or f"items.ask.{flow}"
    return Ask(
        "slot",
        [Message("items.prompt", lead=lead, question=Message(question))],
        [*choices, *person],
        slot="items",
    )


def exact(reading: ItemReading) -> dict[str, int]:
    return {key: count or 1 for key, count in reading.units.items()}


def _said_yes(context: Context) -> bool:
    return short_answers.agrees(context.messages[-1].text)


def _only_unit(line: LineBalance) -> int | None:
    return 1 if line.quantity == 1 else None


def _pick(flow: str, order: OrderView, label: str, units: dict[str, int | None]) -> Choice:
    short = label if len(label) <= LONGEST_LABEL else f"{label[: LONGEST_LABEL - 17]}…{label[-16:]}"
    return Choice(Verbatim(short), _picking(flow, order, units))


def _picking(flow: str, order: OrderView, units: dict[str, int | None]) -> SetSlots:
    picked: JsonValue = {**units}
    number = order.order_id
    return SetSlots(
        flow=flow, slots={"orders": [number], "picked": picked, "picked_in": number, "picked_after": None}
    )
