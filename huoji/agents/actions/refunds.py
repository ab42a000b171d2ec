"""Proposing a refund, and what the customer's yes or no then does."""

from huoji.agents import references
from huoji.agents.actions import access
from huoji.agents.responses.wording import describe
from huoji.agents.state import Offer, Proposed, Request
from huoji.agents.turn import Turn
from huoji.agents.understanding.intents.labels import Label
from huoji.shop.money import format_money
from huoji.shop.refunds import model
from huoji.shop.refunds.service import Changed, Expired, Made
from huoji.store.outbox import was_delivered
from huoji.text.masking import mask


async def refund_check(turn: Turn, request: Request) -> None:
    """Only ever proposes."""
    if not turn.in_group:
        turn.note_call("refund_check", orders=request.orders)
    if "proposal" in turn.done:
        return turn.say("refund.one_at_a_time")
    if (order := await access.order_for(turn, request)) is None:
        return None
    shop = turn.kit.shop
    turn.state.proposed = None
    decision = await shop.refunds.assess(order, turn.visitor)
    if not isinstance(decision, model.Offer):
        return _say_why_not(turn, decision, order.order_id)
    proposal = shop.refunds.propose(decision, turn.visitor, mask(request.text, [order.order_id]))
    turn.done.add("proposal")
    turn.state.proposed = Proposed(proposal=proposal, answers=turn.heard[-1].receipt.id)
    consequence = proposal.kind if proposal.automatic else "review"
    turn.say(
        "refund.proposal",
        order=order.order_id,
        items=describe.items(turn.language, order),
        amount=format_money(proposal.amount or 0, proposal.currency),
        consequence=turn.words(
            f"refund.consequence.{consequence}", days=describe.working_days(shop, proposal.kind)
        ),
        minutes=shop.refunds.options.proposal_minutes,
    )
    if references.may_mean_a_part(request.text, order):
        turn.say("refund.whole_order")
    turn.offer(Offer(label=turn.words("button.confirm"), does="confirm", ref=proposal.key), "confirm")
    turn.offer(Offer(label=turn.words("button.decline"), does="decline", ref=proposal.key), "confirm")
    return None


async def confirm(turn: Turn, proposed: Proposed, *, typed: bool) -> None:
    """A typed yes counts only if the customer can have read what it answers."""
    heard, key = turn.heard[-1], str(turn.conversation.key)
    counts = not proposed.lapsed and not heard.message.edited and not heard.message.attachments
    if counts and typed:
        async with turn.kit.database.read() as connection:
            counts = await was_delivered(connection, key, proposed.answers, heard.receipt.received_at)
    if not counts:
        return await propose_again(turn, proposed, "refund.ask_again")
    proposal = proposed.proposal
    outcome = await turn.kit.shop.refunds.confirm(proposal, turn.visitor, key)
    turn.state.proposed = None
    match outcome:
        case Made(refund, effect):
            turn.effects.append(effect)
            turn.say_text(describe.refund_state(turn.kit.shop, turn.language, refund))
        case Expired():
            await propose_again(turn, proposed, "refund.expired")
        case Changed():
            await propose_again(turn, proposed, "refund.changed")
        case _:
            _say_why_not(turn, outcome, proposal.order_id)
    return None


async def propose_again(turn: Turn, proposed: Proposed, because: str) -> None:
    turn.say(because)
    await refund_check(turn, request_behind(proposed))


def request_behind(proposed: Proposed) -> Request:
    proposal = proposed.proposal
    return Request(label=Label.REFUND, text=proposal.customer_reason, orders=(proposal.order_id,))


def decline(turn: Turn) -> None:
    turn.state.proposed = None
    turn.say("refund.declined")


async def refund_status(turn: Turn, request: Request) -> None:
    shop = turn.kit.shop
    if not turn.in_group:
        turn.note_call("order_query", orders=request.orders)
        if not request.orders and (refunded := [o for o in await access.own_orders(turn) if o.refunds]):
            for each in refunded[: access.MAX_CHOICES]:
                turn.say_text(describe.refund_state(shop, turn.language, each.refunds[-1]))
            return
    if (order := await access.order_for(turn, request)) is None:
        return
    if sent_back := shop.refunds.record_return(order, turn.visitor, request.return_tracking):
        turn.effects.append(sent_back.effect)
        turn.say_text(describe.refund_state(shop, turn.language, sent_back.refund))
    elif order.refunds:
        for refund in order.refunds:
            turn.say_text(describe.refund_state(shop, turn.language, refund))
    elif order.status == "refunded":
        turn.say("refund.refused.already_refunded", order=order.order_id)
    elif (proposed := turn.state.proposed) and proposed.proposal.order_id == order.order_id:
        await propose_again(turn, proposed, "refund.ask_again")
    else:
        turn.say("refund.none", order=order.order_id)
        turn.offer_request(Request(label=Label.REFUND, orders=(order.order_id,)))


def _say_why_not(turn: Turn, obstacle: model.Existing | model.Refused, order_id: str) -> None:
    if isinstance(obstacle, model.Existing):
        turn.say_text(describe.refund_state(turn.kit.shop, turn.language, obstacle.refund))
    else:
        turn.say(f"refund.refused.{obstacle.reason}", order=order_id)
        turn.offer_person()
