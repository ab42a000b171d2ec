"""Whether a message answers the open flow, or turns to something else."""

from huoji.agents.dialogue.commands import CannotAnswer, Command, Decline, Repeat, SetSlots
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow, Flows, Slot
from huoji.agents.dialogue.state import Frame
from huoji.agents.understanding import asides, cues, short_answers
from huoji.agents.understanding.clauses import is_question
from huoji.agents.understanding.entities import Entities
from huoji.agents.understanding.intents.labels import Intent, IntentPrediction, Label
from huoji.agents.understanding.numbers import awaiting_order, read_numbers, visible_orders
from huoji.agents.understanding.order_references import numbered
from huoji.shop.orders.numbers import loose_key, order_key
from huoji.text.normalizing import words

PLAINLY_A_QUESTION = 0.8
SHORT = 5
_SAYS_NOTHING = (Label.ACKNOWLEDGE, Label.GREETING, Label.REQUEST_STATUS)
_ASKS_AFTER_IT = (Label.REQUEST_STATUS, Label.REFUND_STATUS)
_RESEMBLES_NOTHING = (Label.SMALLTALK, Label.OUT_OF_SCOPE, Label.DONT_HAVE)


async def details_slot(flow: Flow, text: str, context: Context) -> Slot | None:
    """The flow's slot for an address or the like, if the text plainly holds one."""
    for slot in flow.slots:
        if slot.free_text and await slot.recognises(text, context):
            return slot
    return None


async def answer_to_open_flow(
    prediction: IntentPrediction, entities: Entities, context: Context, flows: Flows
) -> list[Command]:
    waiting, question = awaiting_order(context, flows), context.dialogue.question
    if waiting and (answer := await _to_order_question(waiting, prediction, entities, context, flows)):
        return answer
    if (frame := context.dialogue.top) and flows[frame.flow].slots:
        return await _to_other_slots(frame, prediction, entities, context, flows)
    offered = question.on_yes if question else None
    if offered and await details_slot(flows[offered.flow], prediction.text, context):  # in place of a yes
        return [offered, SetSlots(flow=offered.flow, text=prediction.text)]
    return []


def _is_another_request(prediction: IntentPrediction, entities: Entities, frame: Frame, flows: Flows) -> bool:
    flow = flows.for_label(prediction.label)
    if flow is None or flow.name == frame.flow:
        return False
    # The number that was asked for reads as a look-up too. One that takes another's place was not asked for.
    if flow.read_only and names_another_order(entities, frame) and not cues.has("corrects", prediction.text):
        return True
    return prediction.sure and (not flow.read_only or is_question(prediction.text))


def names_another_order(entities: Entities, frame: Frame) -> bool:
    had = set(map(loose_key, frame.texts("orders")))
    return bool(had and entities.orders and had.isdisjoint(map(loose_key, entities.orders)))


async def _to_order_question(
    frame: Frame, prediction: IntentPrediction, entities: Entities, context: Context, flows: Flows
) -> list[Command]:
    text = prediction.text
    details = await details_slot(flows[frame.flow], text, context)
    if not details and _is_another_request(prediction, entities, frame, flows):
        return []
    if prediction.sure and prediction.label == Label.DONT_HAVE and not (details or entities.orders):
        numbers = await read_numbers(entities, context, frame, among_details=True)
        if frame.has_run and not numbers:
            return [Decline()]
        given = SetSlots(flow=frame.flow, text=text if numbers else "")
        return [*numbers.commands, given, CannotAnswer(text=text)]
    if is_question(text) and prediction.intent == Intent.FAQ and not (details or entities.orders):
        return []
    numbers = await read_numbers(entities, context, frame, among_details=details is not None)
    if details:
        return [
            *numbers.commands,
            SetSlots(flow=frame.flow, text=text, slots={details.name: text, **numbers.slots}),
        ]
    if numbers and not (cues.has("shopping", text) and not entities.orders):
        return [*numbers.commands, SetSlots(flow=frame.flow, text=text, slots=numbers.slots)]
    return []


async def _to_other_slots(
    frame: Frame, prediction: IntentPrediction, entities: Entities, context: Context, flows: Flows
) -> list[Command]:
    text, flow, label = prediction.text, flows[frame.flow], prediction.label
    others = numbered(entities.orders, await visible_orders(context)) if entities.orders else ()
    if any(order_key(order.order_id) not in map(order_key, frame.texts("orders")) for order in others):
        return []
    another = _is_another_request(prediction, entities, frame, flows)
    # A request that is made afresh replaces its proposal; only a remark corrects it.
    restated = frame.proposal is not None and prediction.sure and label in flow.labels
    for slot in flow.slots:
        if (slot.free_text or not (another or restated)) and await slot.recognises(
            text, context.within(frame)
        ):
            return [SetSlots(flow=frame.flow, text=text, slots={slot.name: text})]
    takers = [slot.name for slot in flow.slots if slot.free_text]
    if entities.contact and frame.has_run and takers and not (another or entities.orders):
        return [SetSlots(flow=frame.flow, text=text, slots={takers[-1]: text})]
    asked = context.dialogue.question is not None and context.dialogue.question.kind == "slot"
    if (
        prediction.sure
        and label in _SAYS_NOTHING
        and frame.awaiting
        and (not frame.has_run or (asked and label == Label.ACKNOWLEDGE))
    ):
        return [Repeat()]
    if label == Label.DONT_HAVE and asked and len(words(text)) <= SHORT:
        return [Decline() if frame.has_run else CannotAnswer(text=text)]
    asks_of_the_goods = frame.awaiting == "variant" and prediction.intent == Intent.FAQ and is_question(text)
    if asks_of_the_goods and not (await context.search(text)).answerable:
        return [Repeat()]  # the question lists what there is
    is_latest = context.dialogue.question is not None and not frame.detours
    if frame.proposal and (label in _ASKS_AFTER_IT or (is_latest and _half_agrees(text))):
        aside = await asides.on_refunds(text, context) if frame.flow == "refund" else []
        return [*aside, Repeat()]
    if (
        (frame.proposal and not is_latest)
        or entities.orders
        or not await _is_a_remark(prediction, frame, flow, context)
    ):
        return []
    if not frame.has_run:
        return [SetSlots(flow=frame.flow, text=text)]
    return [SetSlots(flow=frame.flow, text=text, slots={takers[-1]: text})] if takers else []


def _half_agrees(text: str) -> bool:
    return short_answers.resembles_yes(text) and len(words(text)) < SHORT - 2 and not is_question(text)


async def _is_a_remark(prediction: IntentPrediction, frame: Frame, flow: Flow, context: Context) -> bool:
    """Details resemble nothing, so whatever is not plainly something else counts."""
    text, label = prediction.text, prediction.label
    if label in (Label.REMARK, Label.FOLLOW_UP) and (prediction.sure or not is_question(text)):
        return True
    if is_question(text) or cues.has("shopping", text) or (label in _SAYS_NOTHING and prediction.sure):
        return False
    if prediction.intent == Intent.FAQ:
        is_a_fragment = len(words(text)) < SHORT and not frame.detours  # "the green one"
        is_awaited = flow.is_remedy and (frame.awaiting or frame.proposal)
        if frame.has_run and not frame.detours and prediction.confidence < PLAINLY_A_QUESTION:
            return True  # a passage may resemble any remark
        if prediction.confidence >= PLAINLY_A_QUESTION and not (is_awaited or is_a_fragment):
            return False
        return not (prediction.sure and (await context.search(text)).answerable)
    gives_a_reason = prediction.intent == Intent.COMPLAINT and flow.is_remedy
    if frame.proposal:  # asking afresh replaces it, and small talk leaves it alone
        return gives_a_reason or not (prediction.sure or label in flow.labels)
    return not prediction.sure or label in (*flow.labels, *_RESEMBLES_NOTHING) or gives_a_reason
