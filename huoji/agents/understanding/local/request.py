"""One request in a message, with all that is known of it."""

from collections import defaultdict
from dataclasses import dataclass

from huoji.agents.dialogue.commands import StartFlow
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow, Flows
from huoji.agents.understanding import cues, goods, order_references
from huoji.agents.understanding.clauses import is_question
from huoji.agents.understanding.entities import Entities
from huoji.agents.understanding.intents.labels import Intent, IntentPrediction, Label
from huoji.agents.understanding.numbers import Numbers, visible_orders
from huoji.shop.orders.view import OrderView
from huoji.text.normalizing import words

WORTH_ASKING, LIKELY = 0.2, 0.35
FEW_WORDS = 5


def flows_named(text: str, flows: Flows) -> list[Flow]:
    """Those whose subject the text mentions, in any of the shopping vocabulary's words for it."""
    said = goods.ideas(text)
    return [flow for flow in flows if flow.subject and said & goods.ideas(flow.subject)]


@dataclass(frozen=True)
class Request:
    prediction: IntentPrediction
    entities: Entities
    numbers: Numbers
    context: Context
    flows: Flows

    @property
    def text(self) -> str:
        return self.prediction.text

    @property
    def flow(self) -> Flow | None:
        """The one that its label starts."""
        return self.flows.for_label(self.prediction.label)

    def is_surely(self, label: Label) -> bool:
        return self.prediction.sure and self.prediction.label == label

    def start(self, flow: Flow) -> StartFlow:
        return StartFlow(flow=flow.name, text=self.text, slots=self.numbers.slots)

    async def orders_named(self) -> list[OrderView]:
        """The customer's own, by their goods."""
        return order_references.pointed_at(self.text, await visible_orders(self.context))

    async def names_own_goods(self) -> bool:
        return bool(order_references.clearly_named(self.text, await visible_orders(self.context)))

    async def is_of_awaited_goods(self) -> bool:
        if is_question(self.text) and not cues.is_about_own_order(self.text):
            return False
        named = await self.orders_named()
        return bool(named) and all(order.status in ("pending", "shipped") for order in named)

    async def has_unpaid_order_in_focus(self) -> bool:
        """Little but its state can be meant, such as whether anything was charged."""
        facts, own = self.context.facts, await visible_orders(self.context)
        return bool(facts.topic) and any(order.order_id == facts.order and order.is_unpaid for order in own)

    async def means_own_order(self) -> bool:
        """Whether a question that could be general is about the order in view, or about goods they bought."""
        facts, text = self.context.facts, self.text
        if cues.has("supposes", text):
            return False
        if await self.orders_named():
            is_a_request = self.flow is not None and (self.prediction.sure or await self.names_own_goods())
            return cues.is_about_own_order(text) or facts.topic is not None or is_a_request
        own = await visible_orders(self.context)
        if order_references.points_back(text) and any(
            order_references.clearly_named(each, own) for each in facts.said[-1:]
        ):
            return True
        names_nothing = len(words(text)) <= FEW_WORDS and not goods.name_words(text)
        leans_on_focus = names_nothing or order_references.points_back(text) or facts.fault
        return bool(facts.order and facts.topic and leans_on_focus)

    def options(self) -> tuple[StartFlow, ...]:
        """The two likeliest things that an unsure message may be asking for."""
        chances: defaultdict[Flow, float] = defaultdict(float)
        is_open = self.context.facts.topic in ("refund", "exchange")  # they know their order already
        for label, chance in self.prediction.probabilities.items():
            flow = self.flows.for_label(label)
            if (
                flow
                and (flow.slots or flow.intent == Intent.TRANSFER_HUMAN)
                and not (flow.read_only and is_open)
            ):
                chances[flow] += chance
        likeliest = sorted(chances, key=chances.__getitem__, reverse=True)[:2]
        return tuple(self.start(flow) for flow in likeliest if chances[flow] >= WORTH_ASKING)
