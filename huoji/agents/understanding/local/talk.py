"""Readings of a message that asks a question or only chats. Each gives nothing if it does not apply."""

from dataclasses import replace

from huoji.agents.dialogue.commands import (
    AskQuestion,
    Clarify,
    Command,
    SmallTalk,
    StartFlow,
    Suggest,
)
from huoji.agents.dialogue.flow import Flow
from huoji.agents.responses.wording import WORDING
from huoji.agents.understanding import asides, cues, goods, order_references
from huoji.agents.understanding.clauses import is_question
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.agents.understanding.local import tasks
from huoji.agents.understanding.local.money import PLAIN
from huoji.agents.understanding.local.request import FEW_WORDS, LIKELY, Request, flows_named
from huoji.agents.understanding.numbers import visible_orders
from huoji.agents.understanding.products.reader import product_commands
from huoji.text.normalizing import words

CLEAR_MARGIN = 0.25
"""How well a document must match to overrule a reading as small talk or off-topic."""
_MAY_I = ("return_policy", "return_opened", "return_exclusions", "exchange_policy", "cancel_order")
_CHAT = (Label.SMALLTALK, Label.ABOUT_BOT, Label.GREETING, Label.THANKS, Label.GOODBYE)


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
    if last and last.name == "refund" and await _turns_to_another_item(request):
        return [request.start(last)]
    if (
        request.numbers
        or not (last and last.slots and last.read_only)
        or (request.flow and request.prediction.sure)
    ):
        return []
    text, named = request.text, await request.orders_named()
    only_named = any(order_references.only_names(text, order) for order in named)
    is_a_remark = request.prediction.intent != Intent.FAQ and not (
        is_question(text) or cues.asks_money_back(text)
    )
    return [request.start(last)] if only_named or (named and is_a_remark) else []


async def _turns_to_another_item(request: Request) -> bool:
    """ "What about the jersey?" or "just the sheet then", after one item could not be returned."""
    text, is_a_request = request.text, request.flow and request.prediction.sure
    if is_a_request or cues.has("keeps", text) or not await request.names_own_goods():
        return False
    if cues.has("in_its_place", text) and not (is_question(text) or request.context.dialogue.top):
        return not request.context.facts.just_confirmed
    rest = cues.without("what_about", text)
    is_bare = any(
        len(goods.beside_name(rest, order_references.titles(o))) <= 1 for o in await request.orders_named()
    )
    return is_bare and (cues.has("what_about", text) or cues.has("only", text))


async def products(request: Request) -> list[Command]:
    """Goods that they have bought, in a request, are not being shopped for."""
    prediction, context = request.prediction, request.context
    if request.flow and prediction.confidence >= LIKELY and await request.names_own_goods():
        return []
    if request.is_surely(Label.FAULTY) and cues.fault_in(request.text) and not is_question(request.text):
        return []
    if await _own_remedy(request) or (not prediction.sure and await request.is_of_awaited_goods()):
        return []
    if commands := await product_commands(prediction, request.entities, context):
        return commands
    is_with_staff = context.dialogue.top and context.dialogue.top.has_run
    if (
        prediction.intent != Intent.FAQ
        or is_with_staff
        or not (context.facts.topic and is_question(request.text))
    ):
        return []
    leans_on_it = order_references.points_back(request.text) or len(words(request.text)) < FEW_WORDS
    if not (leans_on_it and (name := await _goods_in_hand(request))):
        return []
    found = await context.search(request.text)
    about_it = replace(prediction, text=f"{name} {request.text}")
    return (
        []
        if found.question and found.answerable
        else await product_commands(about_it, request.entities, context)
    )


async def _goods_in_hand(request: Request) -> str:
    """What "it" is while an order is discussed: the item that they last named, or its only one."""
    facts = request.context.facts
    order = next(
        (each for each in await visible_orders(request.context) if each.order_id == facts.order), None
    )
    names = {item.name for item in order.items} if order else set()
    for earlier in reversed(facts.said):
        if named := {name for name in names if goods.likeness(earlier, name) >= goods.CLEARLY}:
            names = named
            break
    return names.pop() if len(names) == 1 else ""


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


async def own_terms(request: Request) -> list[Command]:
    """能退吗 or 能换吗, about an order in view, is best answered with that order's terms."""
    flow = await _own_remedy(request)
    return await tasks.start(flow, request) if flow else []


async def _own_remedy(request: Request) -> Flow | None:
    text = request.text
    if not cues.has("possibility", text) or cues.has("supposes", text):
        return None
    related, asked = _related_flow(request), (await request.context.search(text)).question
    if cues.asks_money_back(text) and (
        related.intent == Intent.REFUND if related else asked in (*_MAY_I, None)
    ):
        flow = request.flows["refund"]
    elif cues.has("swaps", text) and related and related.name == "exchange" and asked in (*_MAY_I, None):
        flow = related
    else:
        return None
    is_theirs = request.numbers.orders or await request.means_own_order() or await request.names_own_goods()
    return flow if is_theirs else None


async def terms_in_hand(request: Request) -> list[Command]:
    is_asked = is_question(request.text) and not (
        request.flow and request.flow.slots and request.prediction.sure
    )
    meant = await asides.in_context(request.text, request.context) if is_asked else request.text
    return [AskQuestion(text=meant)] if meant != request.text else []


async def photo(request: Request) -> list[Command]:
    """Someone who has reported a fault asks where its picture should go."""
    is_asked = cues.has("photo", request.text) and (is_question(request.text) or not request.prediction.sure)
    is_a_request = request.flow and request.prediction.sure and request.prediction.intent == Intent.REFUND
    if not (request.context.facts.fault and is_asked) or is_a_request:
        return []
    return [SmallTalk(slots={"topic": "photo"})] if len(words(request.text)) <= 2 * FEW_WORDS else []


async def about_an_order(request: Request) -> list[Command]:
    """Whatever else it says, an order number gets a look-up."""
    if not request.numbers.orders:
        return []
    lookups = await tasks.start(request.flows["order_status"], request)
    also_asks = request.prediction.intent != Intent.CHITCHAT and await _documents_answer(request)
    return [*lookups, AskQuestion(text=request.text)] if also_asks else lookups


async def question(request: Request) -> list[Command]:
    """What is left. It always gives a command."""
    prediction, text = request.prediction, request.text
    if not prediction.sure and order_references.described(text, await visible_orders(request.context)):
        return [request.start(request.flows["order_status"])]
    answerable = await _documents_answer(request)
    if not (answerable or prediction.sure) and await request.is_of_awaited_goods():
        return [request.start(request.flows["order_status"])]
    top = request.context.dialogue.top
    if top and top.has_run and not (answerable or top.detours) and prediction.label != Label.OUT_OF_SCOPE:
        # Staff have the matter already, so its ticket is where a question about it gets an answer.
        return [AskQuestion(text=text, slots={"for_ticket": top.flow})]
    is_of_the_order = request.context.facts.topic == "order_status" and _is_of_the_parcel(request)
    if not answerable and (is_of_the_order or await request.has_unpaid_order_in_focus()):
        return [request.start(request.flows["order_status"])]
    if not (answerable or prediction.sure) and (options := request.options()):
        return [Clarify(options=options)]
    asks_of_the_shop = is_question(text) and prediction.label not in _CHAT
    if not answerable and prediction.intent == Intent.CHITCHAT and not asks_of_the_shop:
        return [SmallTalk(text=text, slots={"topic": prediction.label})]
    if not answerable and prediction.intent != Intent.FAQ:
        return [AskQuestion(text=text, slots={"off_topic": prediction.label == Label.OUT_OF_SCOPE})]
    related = None if cues.has("policy", text) else _related_flow(request)
    is_browsing = request.context.facts.shopping.asks and not request.context.facts.order
    if related and (is_browsing or _is_under_way(related, request)):
        related = None
    is_unknown = not (answerable or (await request.context.search(text)).question)
    if is_unknown and cues.has("supposes", text) and cues.asks_money_back(text):
        text = WORDING.text(request.context.language, "question.returns")  # whatever the case, these apply
    return [AskQuestion(text=text), *([Suggest(option=request.start(related))] if related else [])]


def _is_under_way(flow: Flow, request: Request) -> bool:
    """Or another remedy is, in its place."""
    last = request.context.facts.last_flow
    return last == flow.name or bool(last and flow.is_remedy and request.flows[last].is_remedy)


def _is_of_the_parcel(request: Request) -> bool:
    """ "Will it go today, do you think?" has no subject but the order that was just shown."""
    is_plainly_general = request.prediction.intent == Intent.FAQ and request.prediction.confidence >= PLAIN
    if not is_question(request.text):
        return request.prediction.intent == Intent.FAQ and not is_plainly_general
    return cues.has("when", request.text) or not is_plainly_general


async def _documents_answer(request: Request) -> bool:
    prediction, found = request.prediction, await request.context.search(request.text)
    expected = prediction.intent == Intent.FAQ or (
        prediction.confidence < LIKELY and is_question(request.text)
    )
    if prediction.sure and prediction.intent == Intent.CHITCHAT and not is_question(request.text):
        return False
    top = request.context.dialogue.top
    if top and top.has_run and not found.question and prediction.confidence < PLAIN:
        expected = False  # it is more likely about the request that staff have
    is_of_hours = found.question == "staff_hours"  # which the settings answer
    return is_of_hours or (found.answerable and (expected or found.margin >= CLEAR_MARGIN))


def _related_flow(request: Request) -> Flow | None:
    """The action that a general question is about, if any."""
    chances = request.prediction.probabilities
    named = [
        flow for flow in flows_named(cues.without("bounces", request.text), request.flows) if flow.has_policy
    ]
    return max(named, key=lambda flow: sum(chances.get(label, 0) for label in flow.labels), default=None)
