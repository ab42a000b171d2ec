"""Answers to what the bot itself asked or offered: buttons, yes and no, proofs and numbers."""

import re

from huoji.agents import short_answers
from huoji.agents.actions import access, account, answers, refunds
from huoji.agents.intent.clauses import is_question
from huoji.agents.intent.labels import Intent, Label
from huoji.agents.state import Request
from huoji.agents.turn import Turn
from huoji.knowledge_base.text import simplify, words
from huoji.shop.orders.numbers import order_key

WORDS_AROUND_A_NUMBER = 5
_TRACKING = re.compile(
    r"(?<![A-Z0-9-])(?!1[3-9]\d{9}(?!\d))(?:[A-Z0-9]{0,6}[A-Z]\d{8,18}[A-Z]{0,2}|\d{10,15})(?![A-Z0-9])"
)


async def press(turn: Turn, token: str) -> None:
    """Offers live in the conversation that they were made in, so nobody else's press finds one."""
    state = turn.state
    offer = state.offers.pop(token, None)
    proposed = (
        state.proposed if offer and state.proposed and state.proposed.proposal.key == offer.ref else None
    )
    if offer and offer.does in ("confirm", "decline"):
        turn.intent = Intent.REFUND
    if offer and offer.ref:  # of a pair, only one can be pressed
        state.offers = {name: other for name, other in state.offers.items() if other.ref != offer.ref}
    match offer and offer.does:
        case "request" if offer and offer.request:
            turn.requests.append(offer.request)
        case "passage" if offer and (hit := turn.kit.knowledge.hit(offer.ref)):
            answers.quote(turn, offer.label, hit)
        case "confirm" if proposed:
            await refunds.confirm(turn, proposed, typed=False)
        case "decline" if proposed:
            refunds.decline(turn)
        case "helpful" | "unhelpful" if offer:
            answers.rate(turn, offer)
        case _:
            turn.say("chat.stale_button")


async def take_up(turn: Turn, text: str) -> bool:
    """Whether the text was such an answer, and so needs no classifying."""
    if turn.kit.shop.identity.find_link_code(text):
        await account.link_by_code(turn, text)
        return True
    if await _answers_proposal(turn, text):
        turn.intent = Intent.REFUND
        return True
    if token := _typed_button(turn, text):
        await press(turn, token)
        return True
    if turn.asked and turn.asked.what == "yes_to_person":
        if short_answers.agrees(text):
            turn.requests.append(turn.asked.request)
            return True
        if short_answers.is_no(text):
            turn.say("person.not_waiting")
            return True
    if short_answers.is_yes(text):
        _ask_what_is_meant(turn)
        return True
    if (
        request := await _return_sent(turn, text)
        or _continued(turn, text)
        or await _chosen_by_goods(turn, text)
    ):
        turn.requests.append(request)
    return request is not None


def _ask_what_is_meant(turn: Turn) -> None:
    """A yes is neither an order number nor a proof, so they are asked for again."""
    if turn.asked and turn.asked.what in ("order", "proof"):
        turn.requests.append(turn.asked.request)
    else:
        turn.say("refund.nothing_to_confirm")


async def _answers_proposal(turn: Turn, text: str) -> bool:
    proposed = turn.state.proposed
    if proposed is None or (proposed.lapsed and turn.asked and turn.asked.what == "yes_to_person"):
        return False
    if short_answers.is_yes(text):
        await refunds.confirm(turn, proposed, typed=True)
    elif proposed.lapsed:
        return False
    elif short_answers.is_no(text):
        refunds.decline(turn)
    elif short_answers.resembles_yes(text):
        if is_question(text) and (found := await answers.search(turn, text)).answerable:
            answers.quote(turn, text, found.hits[0])
        elif len(words(text)) > WORDS_AROUND_A_NUMBER and not is_question(text):
            return False  # a new request that merely begins with 好的
        await refunds.propose_again(turn, proposed, "refund.ask_again")
    else:
        return False
    return True


def _typed_button(turn: Turn, text: str) -> str | None:
    choices, offers = turn.state.choices, turn.state.offers
    if (number := short_answers.chosen_number(text)) and number <= len(choices):
        return choices[number - 1]
    feedback = [token for token, offer in offers.items() if offer.does in ("helpful", "unhelpful")][-2:]
    typable = (token for token in (*choices, *feedback) if token in offers)
    return next((token for token in typable if short_answers.same_words(text, offers[token].label)), None)


def _continued(turn: Turn, text: str) -> Request | None:
    """The order number or the proof that a request was waiting for."""
    shop, asked = turn.kit.shop, turn.asked
    if asked is None or asked.what not in ("order", "proof"):
        return None
    numbers, proof = shop.orders.numbers.find(text), shop.identity.find_proof(text)
    if not numbers and asked.what == "order" and re.fullmatch(r"#?[A-Za-z0-9_-]*\d[A-Za-z0-9_-]*", text):
        numbers, proof = [text.upper()[:64]], None  # asked for, a number needs no known shape
    if numbers and len(words(shop.orders.numbers.without(text))) <= WORDS_AROUND_A_NUMBER:
        return asked.request.model_copy(update={"orders": tuple(numbers), "proof": proof})
    if proof and not numbers and asked.what == "proof" and not is_question(text):
        return asked.request.model_copy(update={"proof": proof})
    return None


async def _chosen_by_goods(turn: Turn, text: str) -> Request | None:
    """Asked which order, people say 键盘那个."""
    if turn.asked is None or turn.asked.what != "order" or is_question(text):
        return None
    number = access.named_by_goods(text, await access.own_orders(turn))
    is_short = len(words(text)) <= WORDS_AROUND_A_NUMBER
    return turn.asked.request.model_copy(update={"orders": (number,)}) if number and is_short else None


async def _return_sent(turn: Turn, text: str) -> Request | None:
    """A tracking number, from someone whose return is awaited."""
    shop = turn.kit.shop
    if turn.in_group or is_question(text) or not (found := _TRACKING.findall(simplify(text).upper())):
        return None
    awaited = [
        refund
        for refund in await shop.refunds.listing(statuses=["awaiting_return"])
        if refund.conversation == str(turn.conversation.key)
        or (turn.customer_id and refund.customer_id == turn.customer_id)
    ]
    orders = {order_key(refund.order_id): refund.order_id for refund in awaited}
    numbers = [
        n for n in found if orders and n not in orders and not await shop.identity.order(turn.visitor, n)
    ]
    if not numbers:
        return None
    named = [orders[key] for number in shop.orders.numbers.find(text) if (key := order_key(number)) in orders]
    return Request(
        label=Label.REFUND_STATUS, orders=tuple(named or orders.values()), return_tracking=numbers[0]
    )
