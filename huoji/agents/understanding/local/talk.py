"""Readings of a message that asks a question or only chats. Each gives nothing if it does not apply."""

from huoji.agents.dialogue.commands import (
    AskQuestion,
    Clarify,
    Command,
    Repeat,
    SmallTalk,
    StartFlow,
    Suggest,
)
from huoji.agents.dialogue.flow import Flow
from huoji.agents.understanding import cues, order_references, short_answers
from huoji.agents.understanding.clauses import is_question
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.agents.understanding.local import tasks
from huoji.agents.understanding.local.request import LIKELY, Request, flows_named
from huoji.agents.understanding.products.reader import product_commands
from huoji.text.normalizing import words

CLEAR_MARGIN = 0.25
"""How well a document must match to overrule a reading as small talk or off-topic."""


async def correction(request: Request) -> list[Command]:
    """The owner's own answer to this question wins over reading it as a request."""
    is_corrected = not request.entities.has_numbers and await request.context.lookups.is_corrected(
        request.text
    )
    return [AskQuestion(text=request.text)] if is_corrected else []


async def other_goods(request: Request) -> list[Command]:
    """键盘那个呢, after a look-up, is the same look-up for another order."""
    topic = request.context.facts.topic
    last = request.flows[topic] if topic else None
    if (
        request.numbers
        or not (last and last.read_only and last.slots)
        or (request.flow and request.prediction.sure)
    ):
        return []
    text, named = request.text, await request.orders_named()
    only_named = any(order_references.only_names(text, order) for order in named)
    is_a_remark = request.prediction.intent != Intent.FAQ and not (
        is_question(text) or cues.asks_money_back(text)
    )
    return [request.start(last)] if only_named or (named and is_a_remark) else []


async def products(request: Request) -> list[Command]:
    return await product_commands(request.prediction, request.entities, request.context)


async def nudge(request: Request) -> list[Command]:
    """在吗 or ？？？ asks after whatever is with staff. A link or a question mark alone asks nothing yet."""
    text = request.text
    wordless, is_link = not words(cues.without("link", text)), cues.has("link", text)
    puzzled = (
        not is_link
        and is_question(text)
        and (wordless or request.prediction.label in (Label.GREETING, Label.ACKNOWLEDGE))
    )
    if puzzled and await request.context.lookups.open_tickets():
        return [StartFlow(flow="request_status", text=text)]
    return (
        [SmallTalk(slots={"topic": "link" if is_link else "puzzled"})]
        if wordless and (puzzled or is_link)
        else []
    )


async def courtesy(request: Request) -> list[Command]:
    """A greeting, thanks and the like, which no document could answer."""
    prediction = request.prediction
    is_courtesy = (
        prediction.sure and prediction.intent == Intent.CHITCHAT and prediction.label != Label.SMALLTALK
    )
    return (
        [SmallTalk(text=request.text, slots={"topic": prediction.label})]
        if is_courtesy and not request.numbers.orders
        else []
    )


async def own_refund_terms(request: Request) -> list[Command]:
    """能退吗, about an order in view, is best answered with that order's terms."""
    flow, text = _related_flow(request), request.text
    if not (
        flow and flow.intent == Intent.REFUND and cues.has("possibility", text) and cues.asks_money_back(text)
    ):
        return []
    return (
        await tasks.start(flow, request) if request.numbers.orders or await request.means_own_order() else []
    )


async def about_an_order(request: Request) -> list[Command]:
    """Whatever else it says, an order number gets a look-up."""
    if not request.numbers.orders:
        return []
    asked = request.context.dialogue.question
    offered = request.flows[asked.on_yes.flow] if asked and asked.on_yes else None
    if offered and offered.slots and offered.intent != Intent.REFUND and not is_question(request.text):
        return await tasks.start(offered, request)  # "I need one for #1044" takes up what was offered
    lookups = await tasks.start(request.flows["order_status"], request)
    also_asks = request.prediction.intent != Intent.CHITCHAT and await _documents_answer(request)
    return [*lookups, AskQuestion(text=request.text)] if also_asks else lookups


async def question(request: Request) -> list[Command]:
    """What is left. It always gives a command."""
    prediction, text, asked = request.prediction, request.text, request.context.dialogue.question
    answerable = await _documents_answer(request)
    if not (answerable or prediction.sure) and (options := request.options()):
        return [Clarify(options=options)]
    if not answerable and prediction.intent == Intent.CHITCHAT:
        return [SmallTalk(text=text, slots={"topic": prediction.label})]
    if not answerable and prediction.intent != Intent.FAQ:
        return [AskQuestion(text=text, slots={"off_topic": prediction.label == Label.OUT_OF_SCOPE})]
    if asked and asked.proposal and short_answers.resembles_yes(text):  # 确认，不过多久到账？
        return [AskQuestion(text=text), Repeat()]
    related = None if cues.has("policy", text) else _related_flow(request)
    if related and related.name == request.context.facts.topic:  # it is under way already
        related = None
    return [AskQuestion(text=text), *([Suggest(option=request.start(related))] if related else [])]


async def _documents_answer(request: Request) -> bool:
    prediction, found = request.prediction, await request.context.search(request.text)
    expected = prediction.intent == Intent.FAQ or prediction.confidence < LIKELY
    return found.answerable and (expected or found.margin >= CLEAR_MARGIN)


def _related_flow(request: Request) -> Flow | None:
    """The action that a general question is about, if any."""
    chances = request.prediction.probabilities
    named = [flow for flow in flows_named(request.text, request.flows) if flow.has_policy]
    return max(named, key=lambda flow: sum(chances.get(label, 0) for label in flow.labels), default=None)
