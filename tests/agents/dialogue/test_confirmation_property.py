"""Random commands against the real engine and flows. Effects are inspected and never applied."""

import random
from datetime import timedelta

from huoji import clock
from huoji.agents.dialogue.commands import (
    AskForPerson,
    AskQuestion,
    Cancel,
    CannotAnswer,
    Clarify,
    Confirm,
    Decline,
    GiveProof,
    MentionOrder,
    Repeat,
    SetSlots,
    SmallTalk,
    StartFlow,
    Suggest,
)
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.engine import Engine
from huoji.agents.dialogue.lookups import Lookups
from huoji.agents.dialogue.stack import MAX_OPEN_FLOWS, without_expired
from huoji.agents.dialogue.state import DialogueState
from huoji.agents.dialogue.upgrade import load_state
from huoji.agents.turn import InboundMessage
from huoji.agents.understanding.products.index import Indexer
from huoji.messages import ConversationKey, Incoming, Receipt
from huoji.shop.identity.visitor import Visitor
from huoji.shop.refunds.service import Made
from huoji.store.conversations import Conversation

KEY = ConversationKey("terminal", "someone")
ORDERS = ["ORD-2024-001", "ORD-2024-002", "ORD-2024-003", "ORD-2024-005", "ORD-2024-999"]
FLOWS = ["refund"] * 5 + ["order_status", "change_address", "hurry", "refund_status", "request_status"]
CONVERSATIONS, TURNS = 40, 12


def any_command(rng, proposals):
    slots = {"orders": rng.sample(ORDERS, rng.choice([0, 1, 1, 1, 1, 2]))}
    start = StartFlow(flow=rng.choice(FLOWS), slots=slots)
    proposal = rng.choice([*proposals[-3:], *proposals[-1:] * 3, "made-up"])
    return rng.choice(
        [
            *[start] * 9,
            *[Confirm(proposal=proposal)] * 9,
            SetSlots(flow=start.flow, slots=slots),
            Decline(proposal=rng.choice([None, proposal])),
            Cancel(flows=rng.choice([(), ("refund",)])),
            GiveProof(value=rng.choice(["0001", "0003", "9999"])),
            MentionOrder(number=rng.choice(ORDERS)),
            Clarify(options=(start,)),
            Suggest(option=start),
            AskQuestion(text="x", slots={"off_topic": True}),
            AskForPerson(),
            SmallTalk(),
            CannotAnswer(),
            Repeat(),
        ]
    )


def context_for(app, visitor, state):
    message = Incoming(key=KEY, account="terminal", delivery_key="1", sender="someone")
    inbound = InboundMessage(Receipt(1, message, clock.now(), 1), "")
    lookups = Lookups(app.shop, app.knowledge, str(KEY), Indexer(app.shop.products))
    return Context(Conversation(KEY), [inbound], visitor, state, lookups, clock.now() + timedelta(minutes=1))


async def test_no_refund_is_made_without_a_yes_to_that_very_proposal(bot, monkeypatch):
    refunds, made, total = bot.app.shop.refunds, [], 0
    confirm = refunds.confirm

    async def watched(*arguments):
        outcome = await confirm(*arguments)
        made.extend([outcome.refund] if isinstance(outcome, Made) else [])
        return outcome

    monkeypatch.setattr(refunds, "confirm", watched)
    engine, rng = Engine(bot.app.assistant.flows), random.Random(7)
    for _ in range(CONVERSATIONS):
        visitor = Visitor("terminal", "someone", rng.choice(["1", "1", "3", None]))
        state, asked, proposals = DialogueState(), None, []
        for _ in range(TURNS):
            commands = [any_command(rng, proposals) for _ in range(rng.choice([1, 1, 1, 2, 3]))]
            made.clear()
            progress = await engine.run(context_for(bot.app, visitor, state), commands)

            assert len(made) <= 1
            for refund in made:
                shown = asked.proposal
                assert Confirm(proposal=shown.id) in commands
                assert (refund.key, refund.order_id, refund.amount) == (
                    shown.id,
                    shown.terms["order_id"],
                    shown.terms["amount"],
                )
            total += len(made)

            asked, visitor = progress.ask, progress.context.visitor
            proposals += [asked.proposal.id] if asked and asked.proposal else []
            state = without_expired(load_state(progress.context.dialogue.stored()))
            assert len(state.stack) <= MAX_OPEN_FLOWS and (state.question is None) == (asked is None)
    assert total >= 10
