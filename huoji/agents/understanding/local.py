"""Reads a message with the local classifier, when there is no model or the model fails."""

from collections import defaultdict
from dataclasses import dataclass, replace

from huoji.agents.dialogue.commands import (
    AskForPerson,
    AskQuestion,
    Cancel,
    Clarify,
    Command,
    Repeat,
    SmallTalk,
    StartFlow,
    Suggest,
)
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow, Flows
from huoji.agents.understanding import cues, goods, order_references, short_answers
from huoji.agents.understanding.clauses import is_question
from huoji.agents.understanding.entities import Entities
from huoji.agents.understanding.intents.labels import INTENT_OF, Intent, IntentPrediction, Label
from huoji.agents.understanding.numbers import Numbers, awaiting_order, read_numbers, visible_orders
from huoji.agents.understanding.open_flow import answer_to_open_flow, details_slot
from huoji.agents.understanding.products.reader import product_commands
from huoji.agents.understanding.rules import MAX_ORDERS, returned_parcel
from huoji.agents.understanding.weighing import SURE, weigh
from huoji.text.normalizing import words

WORTH_ASKING, WORTH_LOOKING_UP = 0.2, 0.35
CLEAR_MARGIN = 0.25
"""How well a document must match to overrule a sure reading as small talk or off-topic."""
SHORT = 5


@dataclass(frozen=True)
class _Request:
    """One part of a message, and the numbers of the whole."""

    prediction: IntentPrediction
    numbers: Numbers
    context: Context

    @property
    def text(self) -> str:
        return self.prediction.text

    def start(self, flow: Flow) -> StartFlow:
        return StartFlow(flow=flow.name, text=self.text, slots=self.numbers.slots if flow.slots else {})


class LocalReader:
    def __init__(self, flows: Flows) -> None:
        self._flows = flows

    async def read(
        self, parts: list[tuple[IntentPrediction, Entities]], whole: Entities, context: Context
    ) -> list[Command]:
        """`parts` are the separate requests in one message."""
        commands: list[Command] = []
        for prediction, entities in parts:
            if len(parts) > 1 and not (entities.orders or prediction.intent == Intent.FAQ):
                entities = replace(entities, orders=whole.orders)
            entities = replace(entities, contact=whole.contact)
            commands += await self._read_part(weigh(prediction, context, self._flows), entities, context)
        # Beside a real request, 在吗 needs no answer of its own.
        return [each for each in commands if not isinstance(each, SmallTalk)] or commands[-1:]

    async def _read_part(
        self, prediction: IntentPrediction, entities: Entities, context: Context
    ) -> list[Command]:
        text = prediction.text
        if prediction.sure and prediction.label == Label.TRANSFER_HUMAN:
            return [AskForPerson(text=text, slots={"orders": [*entities.orders]})]
        if not entities.has_numbers and await context.lookups.is_corrected(text):
            return [AskQuestion(text=text)]
        if entities.references and prediction.label != Label.WITHDRAW:
            return [StartFlow(flow="request_status", text=text, slots={"references": [*entities.references]})]
        if (
            not is_question(text)
            and prediction.label != Label.INVOICE
            and (sent := await returned_parcel(entities, context))
        ):
            return [sent]
        shopping = await product_commands(prediction, entities, context)
        if shopping and not context.dialogue.stack:
            return shopping
        prediction = await self._about_money(prediction, context)
        if prediction.label == Label.WITHDRAW and prediction.sure:
            given = await read_numbers(entities, context, None) if entities.orders else Numbers()
            return [*given.for_later, await self._cancel(text, entities, context)]
        if answer := await answer_to_open_flow(prediction, entities, context, self._flows) or shopping:
            return answer
        flow = self._flows.for_label(prediction.label)
        among_details = bool(flow and await details_slot(flow, text, context))
        waiting = awaiting_order(context, self._flows)
        numbers = await read_numbers(entities, context, waiting, among_details=among_details)
        if flow is None or not flow.slots:  # the 2000 of 预算2000 is not an order
            own = (
                order_references.numbered(numbers.orders, await visible_orders(context))
                if numbers.orders
                else ()
            )
            named = entities.orders or own or (numbers.orders and numbers.proof)
            numbers = numbers if named else Numbers()
        request = _Request(prediction, numbers, context)
        return [*numbers.commands, *(await (self._task(flow, request) if flow else self._talk(request)))]

    async def _about_money(self, prediction: IntentPrediction, context: Context) -> IntentPrediction:
        """A refund is read only in words that ask for one, and giving up on an order is such words."""
        text, label = prediction.text, prediction.label
        if label in (
            Label.REFUND,
            Label.WITHDRAW,
            Label.CHANGE_ORDER,
            Label.INVOICE,
        ) and not cues.asks_money_back(text):
            if cues.has("denial", text):
                return _as(prediction, Label.WITHDRAW)
            if cues.has("drops_extra", text):
                kinds: set[str] = {ticket.kind for ticket in await context.lookups.open_tickets()}
                kinds |= {frame.flow for frame in context.dialogue.stack}
                return _as(
                    prediction, Label.WITHDRAW if kinds & {*self._named_flows(text)} else Label.CHANGE_ORDER
                )
            return replace(prediction, sure=False) if label == Label.REFUND else prediction
        if label == Label.REFUND and not is_question(text) and prediction.confidence >= WORTH_LOOKING_UP:
            prediction = _as(prediction, Label.REFUND)
        last = context.facts.last_flow and self._flows[context.facts.last_flow]
        if last and cues.has("gives_up", text) and INTENT_OF[label] in (Intent.CHITCHAT, Intent.REFUND):
            about_the_request = last.has_policy and last.intent != Intent.REFUND and len(words(text)) <= SHORT
            return _as(prediction, Label.WITHDRAW if about_the_request else Label.REFUND)
        return prediction

    def _named_flows(self, text: str) -> list[str]:
        said = goods.ideas(text)
        return [flow.name for flow in self._flows if flow.subject and said & goods.ideas(flow.subject)]

    async def _cancel(self, text: str, entities: Entities, context: Context) -> Cancel:
        flows = ["refund"] if cues.has("denial", text) else self._named_flows(text)
        named = order_references.mentioned(text, await visible_orders(context))
        return Cancel(
            text=text, flows=tuple(flows), orders=entities.orders or tuple(o.order_id for o in named)
        )

    async def _task(self, flow: Flow, request: _Request) -> list[Command]:
        prediction, context = request.prediction, request.context
        if flow.has_policy and await self._is_general(flow, request):
            if (await context.search(request.text)).answerable:
                return [AskQuestion(text=request.text), Suggest(option=request.start(flow))]
            if (
                not prediction.sure
                or cues.has("supposes", request.text)
                or not cues.has("possibility", request.text)
            ):
                return [AskQuestion(text=request.text), Suggest(option=request.start(flow))]
            return [Clarify(options=(request.start(flow),))]
        if prediction.sure or (flow.read_only and request.numbers.orders):
            return await self._start(flow, request)
        is_own = request.numbers.orders or cues.is_about_own_order(request.text)
        if not is_own and (await context.search(request.text)).answerable:
            return [AskQuestion(text=request.text)]
        if flow.read_only and prediction.confidence >= WORTH_LOOKING_UP:
            return await self._start(flow, request)
        if options := self._options(request):
            return [*request.numbers.for_later, Clarify(options=options)]
        return await self._talk(request)

    async def _start(self, flow: Flow, request: _Request) -> list[Command]:
        start, orders = request.start(flow), request.numbers.orders
        if flow.read_only and len(orders) > 1:
            return [
                start.model_copy(update={"slots": {"orders": [number]}}) for number in orders[:MAX_ORDERS]
            ]
        if not flow.slots:
            return [start.model_copy(update={"slots": request.numbers.slots})]
        if not orders and request.context.dialogue.frame_of(flow.name):  # it may be for other goods this time
            named = order_references.pointed_at(request.text, await visible_orders(request.context))
            if len(named) == 1:
                return [start.model_copy(update={"slots": {"orders": [named[0].order_id]}})]
        return [start]

    async def _is_general(self, flow: Flow, request: _Request) -> bool:
        """Whether it asks what the shop does, and not for something to be done."""
        text = request.text
        if request.numbers.orders or not (is_question(text) or cues.has("supposes", text)):
            return False
        if cues.is_about_own_order(text) or await details_slot(flow, text, request.context):
            return False
        just_discussed = (
            request.context.facts.topic and request.prediction.sure and not cues.has("supposes", text)
        )
        return not (just_discussed or (flow.intent == Intent.REFUND and await self._means_own_order(request)))

    async def _means_own_order(self, request: _Request) -> bool:
        """Then a refund's terms are the best answer, and they commit the customer to nothing."""
        text, facts = request.text, request.context.facts
        if cues.has("supposes", text):
            return False
        in_view = facts.order is not None and facts.topic is not None
        return (in_view and (len(words(text)) <= SHORT - 1 or order_references.points_back(text))) or (
            cues.is_about_own_order(text)
            and bool(order_references.pointed_at(text, await visible_orders(request.context)))
        )

    def _options(self, request: _Request) -> tuple[StartFlow, ...]:
        """The two likeliest things that an unsure message may be asking for."""
        chances: defaultdict[Flow, float] = defaultdict(float)
        for label, chance in request.prediction.probabilities.items():
            if (flow := self._flows.for_label(label)) and (flow.slots or label == Label.TRANSFER_HUMAN):
                chances[flow] += chance
        likeliest = sorted(chances, key=chances.__getitem__, reverse=True)[:2]
        return tuple(request.start(flow) for flow in likeliest if chances[flow] >= WORTH_ASKING)

    async def _talk(self, request: _Request) -> list[Command]:
        """A question, small talk, or something that is not the shop's business."""
        prediction, context, text = request.prediction, request.context, request.text
        chatting = prediction.intent == Intent.CHITCHAT
        if not request.numbers and (follow_up := await self._other_goods(request)):
            return [follow_up]
        if nudge := await _nudge(prediction, context):
            return [nudge]
        if (
            chatting
            and prediction.sure
            and prediction.label != Label.SMALLTALK
            and not request.numbers.orders
        ):
            return [SmallTalk(text=text, slots={"topic": prediction.label})]
        found = await context.search(text)
        answers = found.answerable and (
            prediction.intent == Intent.FAQ
            or prediction.confidence < WORTH_LOOKING_UP
            or found.margin >= CLEAR_MARGIN
        )
        related = self._related_flow(request)
        if (
            related
            and related.intent == Intent.REFUND
            and cues.has("possibility", text)
            and cues.asks_money_back(text)
        ) and (request.numbers.orders or await self._means_own_order(request)):
            return [request.start(related)]
        if request.numbers.orders:
            lookups = await self._start(self._flows["order_status"], request)
            return [*lookups, AskQuestion(text=text)] if answers and not chatting else lookups
        if answers or prediction.intent == Intent.FAQ:
            if not answers and not prediction.sure and (options := self._options(request)):
                return [Clarify(options=options)]
            question: list[Command] = [AskQuestion(text=text)]
            question += [Suggest(option=request.start(related))] if related else []
            asks_again = (
                context.dialogue.question
                and context.dialogue.question.proposal
                and short_answers.resembles_yes(text)
            )
            return [*question, Repeat()] if asks_again else question
        if not prediction.sure and (options := self._options(request)):
            return [Clarify(options=options)]
        if chatting:
            return [SmallTalk(text=text, slots={"topic": prediction.label})]
        return [AskQuestion(text=text, slots={"off_topic": prediction.label == Label.OUT_OF_SCOPE})]

    def _related_flow(self, request: _Request) -> Flow | None:
        """The action that a general question is about, if any."""
        chances = request.prediction.probabilities
        named = [
            self._flows[name] for name in self._named_flows(request.text) if self._flows[name].has_policy
        ]
        return max(named, key=lambda flow: sum(chances.get(label, 0) for label in flow.labels), default=None)

    async def _other_goods(self, request: _Request) -> StartFlow | None:
        """键盘那个呢, after a look-up, is the same look-up for another order."""
        last = request.context.facts.topic
        if last and self._flows[last].read_only and self._flows[last].slots:
            named = order_references.pointed_at(request.text, await visible_orders(request.context))
            if any(order_references.only_names(request.text, order) for order in named):
                return request.start(self._flows[last])
        return None


async def _nudge(prediction: IntentPrediction, context: Context) -> StartFlow | None:
    """在吗 or ？？？ asks after whatever is with staff. A link or a question mark alone asks nothing yet."""
    text = prediction.text
    wordless = not words(cues.without("link", text))
    puzzled = is_question(text) and (wordless or prediction.label == Label.GREETING)
    if puzzled and not cues.has("link", text) and await context.lookups.open_tickets():
        return StartFlow(flow="request_status", text=text)
    if wordless and (puzzled or cues.has("link", text)):
        return SmallTalk(slots={"topic": "link" if cues.has("link", text) else "puzzled"})
    return None


def _as(prediction: IntentPrediction, label: Label) -> IntentPrediction:
    return replace(prediction, label=label, confidence=max(prediction.confidence, SURE), sure=True)
