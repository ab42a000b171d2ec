"""Messages that only supply something: an order, a proof, or the tracking number of a return."""

import re

from huoji.agents import references
from huoji.agents.actions import access
from huoji.agents.state import Awaited, Request
from huoji.agents.turn import Turn
from huoji.agents.understanding.intents.clauses import is_question
from huoji.agents.understanding.intents.labels import ABOUT_AN_ORDER, Label
from huoji.shop.orders.numbers import order_key
from huoji.text.normalizing import simplify, words

WORDS_AROUND_A_NUMBER = 5
WORDS_IN_A_NAME = 10
_WAYS_OUT = (Label.TRANSFER_HUMAN, Label.WITHDRAW)
_TRACKING = re.compile(
    r"(?<![A-Z0-9-])(?!1[3-9]\d{9}(?!\d))(?:[A-Z0-9]{0,6}[A-Z]\d{8,18}[A-Z]{0,2}|\d{10,22})(?![A-Z0-9])"
)
_IN_GROUPS = re.compile(r"(?:(?<![A-Z])[A-Z]{2} )?(?<![\d-])\d{3,4}(?: \d{3,4}){2,}(?: \d{1,2})?(?!\d)")


async def request_served(turn: Turn, text: str) -> Request | None:
    """The request that goes on, now that the text has supplied what it lacked."""
    asked = turn.asked if turn.asked and turn.asked.what in ("order", "proof") else None
    return (
        await _return_sent(turn, text)
        or await _named_by_goods(turn, text, asked)
        or (await _continued(turn, text, asked) if asked else None)
    )


async def _continued(turn: Turn, text: str, asked: Awaited) -> Request | None:
    shop, request = turn.kit.shop, asked.request
    numbers, proof = shop.orders.numbers.find(text), shop.identity.find_proof(text)
    rest = shop.orders.numbers.without(text)
    if is_question(rest) and words(rest):
        return None
    if asked.what == "proof" and not numbers:  # digits that are no proof are a slip, so it is asked again
        is_attempt = proof or "".join(words(text)).isdigit()
        return request.model_copy(update={"proof": proof}) if is_attempt else None
    if not numbers and (number := shop.orders.numbers.find_asked(text)):
        rest = rest.replace(number, " ", 1)
        numbers, proof = [number], shop.identity.find_proof(rest)
        if len(words(rest)) > 1 and not proof and not references.has_number(number):
            return None  # the 2 of 用了2天
    elif not numbers:  # a phone, e-mail address or tracking number, where the order's number was wanted
        return request if (proof or references.has_number(text)) and _is_short(text) else None
    if not _is_short(rest) or await _asks_otherwise(turn, text, rest, request):
        return None
    return request.model_copy(update={"orders": tuple(numbers), "proof": proof})


def _is_short(text: str) -> bool:
    return len(words(re.sub(r"@[\w.-]+", "", text))) <= WORDS_AROUND_A_NUMBER


async def _asks_otherwise(turn: Turn, text: str, rest: str, waiting: Request) -> bool:
    """A number with a request of its own is not the answer. With none, it reads as a look-up."""
    if all(word.isdigit() for word in words(rest)):
        return False
    reading = await turn.kit.classifier.classify(text)
    others = {*ABOUT_AN_ORDER, *_WAYS_OUT} - {Label.ORDER_STATUS, waiting.label}
    return reading.sure and reading.label in others


async def _named_by_goods(turn: Turn, text: str, asked: Awaited | None) -> Request | None:
    """键盘那个 answers "which order?", corrects a proposal, or moves a look-up on."""
    state, count = turn.state, len(words(text))
    proposed = state.proposed if state.proposed and not state.proposed.lapsed else None
    is_answer = asked is not None and asked.what == "order"
    is_aside = turn.asked is None and state.focus is not None
    if turn.in_group or count > WORDS_IN_A_NAME or not (is_answer or is_aside):
        return None
    if turn.kit.shop.orders.numbers.find(text):
        return None
    own = await access.own_orders(turn)
    named = references.pointed_at(text, own)
    if references.mentioned(text, own):
        reading = await turn.kit.classifier.classify(text)
        if reading.sure and reading.label in _WAYS_OUT:  # 键盘不退了, or 人工 where 人工精修 is sold
            return None
    is_remark = count <= WORDS_AROUND_A_NUMBER and not is_question(text)
    only_names = any(references.only_names(text, order) for order in named)
    names_none = is_remark and not named and (references.points_away(text) or references.rules_out(text, own))
    if asked and (len(named) == 1 or names_none):
        if only_names or (is_remark and not await _asks_otherwise(turn, text, text, asked.request)):
            meant = {"orders": (named[0].order_id,)} if named else {}
            return asked.request.model_copy(update=meant)
    elif proposed and (only_names or names_none):
        state.proposed = None
        return Request(label=Label.REFUND, text=text)
    elif only_names and not asked:
        return Request(label=Label.ORDER_STATUS, text=text)
    return None


async def _return_sent(turn: Turn, text: str) -> Request | None:
    """A tracking number, from someone whose return is awaited."""
    shop = turn.kit.shop
    joined = _IN_GROUPS.sub(lambda groups: groups[0].replace(" ", ""), simplify(text).upper())
    if turn.in_group or is_question(text) or not (found := _TRACKING.findall(joined)):
        return None
    awaited = [
        refund
        for refund in await shop.refunds.listing(statuses=["awaiting_return"])
        if refund.conversation == str(turn.conversation.key)
        or (turn.customer_id and refund.customer_id == turn.customer_id)
    ]
    orders = {order_key(refund.order_id): refund.order_id for refund in awaited}
    # Digits as long as a marketplace's order number, in a shop that has those, are another order.
    lengths = {len(key) for key in orders if key.isdigit() and shop.orders.numbers.find(key)}
    numbers = [
        n
        for n in found
        if orders
        and n not in orders
        and len(n) not in lengths
        and not await shop.identity.order(turn.visitor, n)
    ]
    if not numbers or (turn.asked and turn.asked.request.label == Label.INVOICE):  # a tax number
        return None
    named = [orders[key] for number in shop.orders.numbers.find(text) if (key := order_key(number)) in orders]
    return Request(
        label=Label.REFUND_STATUS, orders=tuple(named or orders.values()), return_tracking=numbers[0]
    )
