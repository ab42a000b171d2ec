"""The flow for all talk before a sale."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from huoji.agents.dialogue.commands import StartFlow
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow
from huoji.agents.dialogue.results import Ask, Choice, Result
from huoji.agents.dialogue.state import Shopping
from huoji.agents.flows.products.details import companions
from huoji.agents.flows.products.documents import Documents
from huoji.agents.flows.products.turn import Answer, Answerer, Turn, showing
from huoji.agents.responses import products as words
from huoji.agents.responses.parts import Message, Verbatim
from huoji.agents.understanding.intents.labels import Intent
from huoji.agents.understanding.products.focus import focus_of
from huoji.agents.understanding.products.parse import Subject
from huoji.agents.understanding.products.reader import FLOW
from huoji.agents.understanding.products.reading import read_enquiry
from huoji.agents.understanding.products.wishes import matching
from huoji.text.masking import mask

MOST_CHOICES, LONGEST_LABEL, MOST_EARLIER = 5, 40, 3
NEEDS_NO_PRODUCT = frozenset(
    {"size", "promotion", "haggle", "bulk", "recommend", "browse", "cheapest", "dearest", "stop_notifying"}
)
ANSWERED_FOR_EACH = {
    "compare": 8,
    "fact": 3,
    "safety": 2,
    "how_to": 8,
    "price": 3,
    "stock": 2,
    "size": 3,
    "returns": 8,
}
"""Up to this many candidates, an answer for each is more help than a question."""


class LookUpProducts(Flow):
    """Use for any question about goods before a sale: price, stock, options, a fact, which size fits,
    comparing, recommending, a total, promotions, haggling, a restock notice or a bulk order."""

    name = FLOW
    intent = Intent.FAQ
    tool = "look_up_products"
    read_only = True

    def __init__(self, answerers: Mapping[str, Answerer], not_sold: Answerer, documents: Documents) -> None:
        self._answerers = answerers
        self._not_sold = not_sold
        self._documents = documents

    async def run(self, context: Context) -> Result:
        index, frame = await context.lookups.products(), context.frame
        focus = focus_of(context.facts, index, context.messages[-1].message.page)
        enquiry = read_enquiry(frame.story, index, focus, frame.text("product"))
        if focus.unsettled and enquiry.is_only_a_name:
            enquiry = read_enquiry(focus.unsettled, index, focus, enquiry.selections[0].product.id)
        if frame.slots.get("returns"):
            enquiry = replace(enquiry, asks=frozenset({"returns"}), unsold=None)
        turn = Turn(context, enquiry, index, focus)
        return _together(turn, await self._answers(turn))

    async def _answers(self, turn: Turn) -> list[Answer]:
        enquiry = turn.enquiry
        asks = [ask for ask in self._answerers if ask in enquiry.asks]
        if not asks or not (turn.index.everything or enquiry.asks & {"size", "promotion", "haggle"}):
            return [await self._documents.as_any_question(turn)]
        answers = []
        if (
            enquiry.unsold
            and enquiry.unsold.is_goods
            and not enquiry.asks & {"bulk", "promotion", "haggle", "size"}
        ):
            answers = [await self._not_sold(turn)]
            if not enquiry.is_named or "compare" in asks:
                return answers
        if needy := [
            ask for ask in asks if ask not in NEEDS_NO_PRODUCT or (ask == "size" and enquiry.is_named)
        ]:
            if not enquiry.subjects:
                waiting = {"is_choosing": True, "unsettled": mask(turn.words)}
                written = await self._documents.general(turn) if enquiry.about else None
                return [written or Answer(Result([Message("products.which_at_all")]), waiting)]
            most = min(ANSWERED_FOR_EACH.get(ask, 1) for ask in needy)
            is_of_the_basket = "total" in asks and turn.focus.basket and not enquiry.is_named
            unsettled = next((each for each in enquiry.subjects if len(each.found) > most), None)
            seeks_a_safe_one = {"recommend", "safety"} <= enquiry.asks
            if unsettled and not (seeks_a_safe_one or (is_of_the_basket and not enquiry.quantities)):
                is_general = enquiry.asks <= {"fact", "how_to"} and (
                    await self._documents.general(turn) or await self._documents.of_the_shop(turn)
                )
                if (
                    not is_general
                    and enquiry.asks == {"fact"}
                    and matching(enquiry, turn.index, unsettled.found)
                ):
                    return [await self._answerers["recommend"](turn)]  # "Which is your strongest?"
                return [is_general or _which(turn, unsettled)]
        return answers + [
            await answer(turn) for answer in dict.fromkeys(self._answerers[ask] for ask in asks)
        ]


def _which(turn: Turn, subject: Subject) -> Answer:
    products = [each.product for each in subject.selections[:MOST_CHOICES]]
    key = "products.which" if len(products) == len(subject.found) else "products.which_of_many"
    prompt = Message(key, count=len(subject.found), products=words.Series([*map(words.priced, products)]))
    choices = [
        Choice(
            Verbatim(each.name[:LONGEST_LABEL]),
            StartFlow(flow=FLOW, text=turn.words, slots={"product": each.id}),
        )
        for each in products
    ]
    remember = showing(products) | {"is_choosing": True, "unsettled": mask(turn.words)}
    return Answer(Result(ask=Ask("clarify", [prompt], choices)), remember)


def _together(turn: Turn, answers: Sequence[Answer]) -> Result:
    results = [answer.result for answer in answers]
    focus = _focus(turn)
    for answer in answers:
        focus = focus.but(**answer.remember)
    focus = _with_earlier(focus, turn)
    facts = next((each.facts for each in results if each.facts), None)
    if facts is None:  # A later question to the documents is searched with the product as its context.
        names = [each.name for each in turn.index.products(turn.index.found(focus.products))]
        facts = turn.context.facts.with_question(names[0] if len(names) == 1 else mask(turn.words))
    # A card is shown once, and again only when it is asked for.
    is_news = focus.products != turn.focus.products or turn.enquiry.asks & {"link", "picture", "buy"}
    return replace(
        results[0],
        say=[part for each in results for part in each.say],
        ask=next((each.ask for each in results if each.ask), None),
        choices=[choice for each in results for choice in each.choices],
        effects=[effect for each in results for effect in each.effects],
        then=[command for each in results for command in each.then],
        sources=[hit for each in results for hit in each.sources],
        calls=[call for each in results for call in each.calls],
        card=next((each.card for each in results if each.card and is_news), None),
        missed=all(each.missed for each in results),
        facts=facts.but(shopping=focus.but(question=next(reversed(facts.questions), ""))),
    )


def _with_earlier(focus: Shopping, turn: Turn) -> Shopping:
    """Notes the product in focus, and another that it was asked to go with."""
    latest: list[tuple[str, dict[str, list[str]]]] = [(each.id, {}) for each in companions(turn)]
    if len(focus.products) == 1:
        latest.insert(0, (focus.products[0], focus.options))
    others = [each for each in focus.earlier if each[0] not in dict(latest)]
    return focus.but(earlier=(*latest, *others)[:MOST_EARLIER])


def _focus(turn: Turn) -> Shopping:
    enquiry, selections = turn.enquiry, turn.enquiry.selections
    focus = turn.focus.but(
        asks=tuple(sorted(enquiry.asks)),
        about=mask(enquiry.about),
        is_choosing=False,
        unsettled="",
        measure=None,
    )
    if not selections:
        return focus
    ids = tuple(dict.fromkeys(each.product.id for each in selections))
    options = dict(selections[0].options) if len(selections) == 1 else {}
    return focus.but(products=ids, options=options, shown=ids if len(ids) > 1 else focus.shown)
