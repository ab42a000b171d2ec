"""Answers to what the bot itself asked or offered: buttons, choices, yes and no."""

from huoji.agents.actions import account, answers, refunds
from huoji.agents.state import Request
from huoji.agents.steps.supplied import WORDS_AROUND_A_NUMBER, request_served
from huoji.agents.turn import Turn
from huoji.agents.understanding import short_answers
from huoji.agents.understanding.intents.clauses import is_question
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.text.normalizing import words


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
        turn.asked = turn.asked.before
    if short_answers.is_yes(text):
        _ask_what_is_meant(turn)
        return True
    if _takes_back(turn, text):
        turn.requests.append(Request(label=Label.WITHDRAW, text=text))
        return True
    if request := await request_served(turn, text):
        turn.requests.append(request)
    return request is not None


def _takes_back(turn: Turn, text: str) -> bool:
    """A no to "does your complaint concern an order?" is only an answer."""
    asked = turn.asked
    return bool(
        asked and not asked.lapsed and asked.request.label != Label.COMPLAINT and short_answers.is_no(text)
    )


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
