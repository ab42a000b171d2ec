"""Turns the classifier's labels into commands, by the first reading that applies."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from huoji.agents.dialogue import stack
from huoji.agents.dialogue.commands import AskQuestion, Cancel, Command, Repeat, SmallTalk, Suggest
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flows
from huoji.agents.understanding import order_references, short_answers
from huoji.agents.understanding.entities import Entities
from huoji.agents.understanding.intents.labels import Intent, IntentPrediction
from huoji.agents.understanding.local import carrying_on, money, talk, tasks, terms
from huoji.agents.understanding.local.request import Request
from huoji.agents.understanding.local.weighing import weigh
from huoji.agents.understanding.numbers import Numbers, awaiting_order, read_numbers, visible_orders
from huoji.agents.understanding.open_flow import details_slot

Reading = Callable[[Request], Awaitable[list[Command]]]

READINGS: Sequence[Reading] = (
    tasks.person,
    talk.correction,
    tasks.reference,
    tasks.parcel_sent_back,
    tasks.taking_back,
    talk.photo,
    talk.terms_in_hand,
    tasks.answer,
    carrying_on.offer_taken_up,
    tasks.without_a_number,
    talk.other_goods,
    carrying_on.for_the_person,
    carrying_on.matter_in_hand,
    tasks.own_parcel,
    talk.products,
    terms.several_questions,
    terms.wish_before_buying,
    tasks.general_question,
    tasks.task,
    talk.nudge,
    talk.courtesy,
    talk.own_terms,
    talk.about_an_order,
    talk.question,
)
"""In order of precedence."""


class LocalReader:
    def __init__(self, flows: Flows) -> None:
        self._flows = flows

    async def read(
        self, text: str, parts: list[tuple[IntentPrediction, Entities]], whole: Entities, context: Context
    ) -> list[Command]:
        """`parts` are the separate requests in one message. They share its order number and its proof."""
        commands: list[Command] = []
        for prediction, own in parts:
            orders = own.orders or (whole.orders if prediction.intent != Intent.FAQ else ())
            request = await self._request(
                prediction, replace(own, orders=orders, contact=whole.contact), context
            )
            for reading in READINGS:
                if found := await reading(request):
                    commands += found
                    break
            for cancel in (each for each in found if isinstance(each, Cancel)):  # or a remark would revive it
                context = replace(context, dialogue=stack.apply(context.dialogue, cancel, self._flows)[0])
        commands[:0] = await tasks.refund_denied(text, commands, context, self._flows)
        asked = context.dialogue.question
        only_asks = all(isinstance(each, AskQuestion | Suggest | SmallTalk) for each in commands)
        if asked and asked.proposal and only_asks and short_answers.resembles_yes(text):
            commands.append(Repeat())  # 确认，不过多久到账？ is not yet a yes
        # Beside a real request, 在吗 needs no answer of its own.
        return [each for each in commands if not isinstance(each, SmallTalk)] or commands[-1:]

    async def _request(self, prediction: IntentPrediction, entities: Entities, context: Context) -> Request:
        prediction = weigh(prediction, context, self._flows, await visible_orders(context))
        prediction = await money.reconsider(prediction, context, self._flows)
        flow = self._flows.for_label(prediction.label)
        among_details = bool(flow and await details_slot(flow, prediction.text, context))
        numbers = await read_numbers(
            entities, context, awaiting_order(context, self._flows), among_details=among_details
        )
        if not (flow and flow.slots) and not await _is_surely_an_order(numbers, entities, context):
            numbers = Numbers()
        return Request(prediction, entities, numbers, context, self._flows)


async def _is_surely_an_order(numbers: Numbers, entities: Entities, context: Context) -> bool:
    """The 2000 of 预算2000 is not one."""
    if not numbers.orders:
        return False
    return bool(
        entities.orders
        or numbers.proof
        or order_references.numbered(numbers.orders, await visible_orders(context))
    )
