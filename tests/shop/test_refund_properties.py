"""Any interleaving of proposals, confirmations, exchanges, staff decisions, imports and restarts."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack, suppress
from functools import wraps
from itertools import count

import pytest
from aiohttp import web
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from huoji.shop.orders.model import Item
from huoji.shop.refunds.model import Offer, Proposal
from huoji.shop.refunds.service import Made
from huoji.shop.refusal import Refusal
from huoji.shop.tickets.exchange_model import ExchangeOffer, ExchangeRequest, Swap
from huoji.store.database import Database
from tests import databases
from tests.shop.world import World, an_order, over_http, refusal

PAID = {"A-1": 30000, "A-2": 90000, "B-1": 30000, "B-2": 20000}
OWNERS = {"A-1": "c1", "A-2": "c1", "B-1": "c2", "B-2": "c2"}
OPTIONS = {"daily_total": 600}
# The price of three cups and of one pot. Any rest is postage.
PRICES = {"A-1": (10000, 19000), "A-2": (50000, 40000), "B-1": (None, None), "B-2": (19999, 1)}
CUP, POT = Item(name="Cup").key, Item(name="Pot").key

orders = st.sampled_from(list(PAID))
picks = st.integers(0, 5)
units = st.sampled_from([{}, {CUP: 1}, {CUP: 2}, {POT: 1}, {CUP: 1, POT: 1}])
amounts = st.sampled_from([None, None, 1, 10000, 30000, 90001])


def order_of(order_id, **fields):
    cups, pot = PRICES[order_id]
    items = [Item(name="Cup", quantity=3, paid=cups), Item(name="Pot", paid=pot)]
    paid = {"paid": PAID[order_id], "postage": cups and PAID[order_id] - cups - pot}
    return an_order(order_id, customer_id=OWNERS[order_id], items=items, **paid | fields)


def step(method):
    return wraps(method)(lambda self, **drawn: self.runner.run(method(self, **drawn)))


def latest(items, pick):
    return items[-1 - pick % len(items)]


class Refunding(RuleBasedStateMachine):
    def __init__(self, path, http, reached):
        super().__init__()
        self.runner, self.exits = asyncio.Runner(loop_factory=asyncio.new_event_loop), AsyncExitStack()
        self.path, self.reached = path, reached
        self.proposals, self.turns, self.ledger, self.finished = [], [], [], {}
        self.runner.run(self.begin(http))

    async def begin(self, http):
        database = await databases.on_sqlite(self.path)
        self.world = await self.exits.enter_async_context(over_http(database)) if http else World(database)
        self.world.configure(**OPTIONS)
        await self.world.stock(*map(order_of, PAID))
        for order_id in PAID:
            await self.offer(order_id, OWNERS[order_id])
            await self.offer(order_id, OWNERS[order_id], units={CUP: 1})

    async def offer(self, order_id, customer, **request):
        visitor = await self.world.customer(customer)
        decision = await self.world.assess(order_id, visitor, **request)
        if isinstance(decision, Offer):
            assert customer == OWNERS[order_id]
            self.proposals.append(self.world.refunds.propose(decision, visitor).model_dump_json())

    @rule(order_id=orders, customer=st.sampled_from(["c1", "c2"]), units=units, is_damaged=st.booleans())
    @step
    async def propose(self, order_id, customer, units, is_damaged):
        await self.offer(
            order_id, customer, units=units, reason="damaged" if is_damaged else "change_of_mind"
        )

    @rule(order_id=orders, line=st.sampled_from([CUP, POT]))
    @step
    async def exchange(self, order_id, line):
        exchanges, visitor = self.world.shop.exchanges, await self.world.customer(OWNERS[order_id])
        request = ExchangeRequest(swaps=[Swap(key=line, new_variant="red")])
        offer = exchanges.assess(await self.world.order(order_id), visitor, request)
        if isinstance(offer, ExchangeOffer):
            self.turns.append((await exchanges.confirm(offer, visitor, OWNERS[order_id])).effect)

    @rule(pick=picks, at_once=st.booleans())
    @step
    async def everyone_confirms(self, pick, at_once):
        proposal = Proposal.model_validate_json(latest(self.proposals, pick))
        for customer in ("c1", "c2", "c1", "c2"):
            outcome = await self.world.refunds.confirm(
                proposal, await self.world.customer(customer), customer
            )
            if isinstance(outcome, Made):
                self.turns.append(outcome.effect)
        if at_once:
            await self.world.race(self.turns[-2:])

    @precondition(lambda self: self.turns)
    @rule()
    @step
    async def end_turns(self):
        await self.world.race(self.turns)
        self.turns.clear()

    @precondition(lambda self: self.ledger)
    @rule(pick=picks, units=units, amount=amounts, actions=st.permutations(["stopped", "returned", "paid"]))
    @step
    async def staff_work_on(self, pick, units, amount, actions):
        desk, reference = self.world.staff_refunds, latest(self.ledger, pick).reference
        with suppress(Refusal):
            await desk.approve(reference, "ann", units=units or None, amount=amount)
        for action in actions:
            with suppress(Refusal):
                await getattr(desk, f"mark_{action}")(reference, "ann")

    @precondition(lambda self: self.ledger)
    @rule(pick=picks)
    @step
    async def decline(self, pick):
        with suppress(Refusal):
            await self.world.staff_refunds.decline(latest(self.ledger, pick).reference, "ann")

    @rule(order_id=orders, units=units, amount=amounts)
    @step
    async def staff_refund(self, order_id, units, amount):
        with suppress(Refusal):
            await self.world.staff_refunds.start(order_id, "ann", units=units or None, amount=amount)

    @rule(
        order_id=orders, status=st.sampled_from(["pending", "shipped", "delivered"]), reported=st.booleans()
    )
    @step
    async def new_data(self, order_id, status, reported):
        if self.world.system:
            self.world.system.orders[order_id]["status"] = status
            return
        paid_back = self.total(order_id, lambda refund: refund.status == "paid") if reported else 0
        await self.world.stock(order_of(order_id, status=status, already_refunded=paid_back))

    @precondition(lambda self: self.ledger and not self.world.system)
    @rule(pick=picks)
    @step
    async def pay_before_recording_it(self, pick):
        refund = latest(self.ledger, pick)
        if refund.status == "awaiting_payment":
            order = await self.world.order(refund.order_id)
            shown = refund.amount + self.total(refund.order_id, lambda each: each.status == "paid")
            await self.world.stock(
                order_of(order.order_id, status=order.source_status, already_refunded=shown)
            )
            assert (
                await refusal(self.world.staff_refunds.mark_paid(refund.reference, "ann"))
                == "refunded_elsewhere"
            )
            assert (
                await self.world.staff_refunds.confirm_same(refund.reference, "ann")
            ).amount == refund.amount

    @precondition(lambda self: self.world.system and self.ledger)
    @rule(answer_lost=st.booleans())
    @step
    async def send(self, answer_lost):
        async def loses_the_answer(request, handler):
            await handler(request)
            raise web.HTTPBadGateway

        self.world.fault = loses_the_answer if answer_lost else None
        await self.world.send_refunds()
        self.world.fault = None

    @rule()
    @step
    async def restart(self):
        await self.world.database.close()
        self.world.database = Database.in_file(self.path)
        self.world.configure(**OPTIONS)
        self.turns.clear()

    def total(self, order_id, counted):
        return sum(each.amount for each in self.ledger if each.order_id == order_id and counted(each))

    @invariant()
    @step
    async def the_money_adds_up(self):
        self.ledger = await self.world.refunds.listing()
        proposed = {each.key: each for each in map(Proposal.model_validate_json, self.proposals)}
        asked = [refund for refund in self.ledger if refund.origin == "customer"]
        assert len({refund.key for refund in asked}) == len(asked)
        for refund in asked:
            proposal = proposed[refund.key]
            assert refund.order_id == proposal.order_id and proposal.amount in (refund.requested, None)
            confirmed = {item.key: item.quantity for item in proposal.items}
            assert refund.items and all(item.quantity <= confirmed[item.key] for item in refund.items)
            assert refund.conversation == OWNERS[refund.order_id]
        assert sum(each.amount for each in asked if each.automatic and each.counts) <= 60000
        for order_id, paid in PAID.items():
            assert self.total(order_id, lambda refund: refund.counts) <= paid
            if self.world.system:
                moved = self.world.system.orders[order_id]["already_refunded"]
                assert moved <= self.total(order_id, lambda refund: refund.status in ("paid", "unknown"))
        for refund in self.ledger:
            self.reached.update((refund.status, refund.origin))
            assert self.finished.get(refund.reference, refund) == refund
            if not refund.is_open:
                self.finished[refund.reference] = refund
            if refund.status == "paid" and refund.kind in ("stop_parcel", "return_goods"):
                assert refund.goods_back

    @invariant()
    @step
    async def no_line_is_overdrawn(self):
        for order in await self.world.shop.orders.find(customer_id="c1") + await self.world.shop.orders.find(
            customer_id="c2"
        ):
            refunds = [each for each in order.refunds if each.counts]
            refunded = [item for each in refunds for item in each.items]
            held = [item for item in refunded if not item.compensation]
            held += [item for each in order.exchanges for item in each.items]
            for line in order.items:
                assert sum(item.quantity for item in held if item.key == line.key) <= line.quantity
                assert sum(item.amount or 0 for item in refunded if item.key == line.key) <= (line.paid or 0)
            assert sum(each.postage for each in refunds) <= (order.postage or 0)
            if order.status == "cancelled":
                assert not order.lines_left
            self.reached.update(
                ["part"] * any(each.partial for each in refunds) + ["exchange"] * len(order.exchanges)
            )

    def teardown(self):
        with self.runner:
            self.runner.run(self.exits.aclose())
            self.runner.run(self.world.database.close())


@pytest.mark.parametrize("http", [False, True], ids=["imported", "http"])
def test_one_refund_a_confirmation_within_what_was_paid_and_only_for_the_owner(tmp_path, http):
    runs, reached = count(), Counter()
    run_state_machine_as_test(
        lambda: Refunding(tmp_path / f"{next(runs)}.db", http, reached),
        settings=settings(max_examples=10, stateful_step_count=30, suppress_health_check=list(HealthCheck)),
    )
    assert {"customer", "staff", "paid", "part", "exchange"} <= set(reached)
