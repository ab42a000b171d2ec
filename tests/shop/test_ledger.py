import asyncio

import pytest
from sqlalchemy import delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from huoji.shop.refunds.model import Existing, Refused
from huoji.store.tables.shop import refund_balances, refund_trail, refunds
from tests.shop.world import CHAT, an_order, refusal


async def test_simultaneous_confirmations_and_approvals_count_once(either_database):
    world = either_database
    await world.stock(an_order(paid=499900))
    visitor = await world.customer()
    proposals = [world.refunds.propose(await world.assess(), visitor) for _ in range(2)]
    made = [await world.refunds.confirm(proposal, visitor, CHAT) for proposal in proposals * 3]
    assert await world.race(each.effect for each in made) == 1
    (refund,) = await world.refunds.listing()
    approvals = (world.staff_refunds.approve(refund.reference, name) for name in "abcd")
    results = await asyncio.gather(*approvals, return_exceptions=True)
    assert [each.code for each in results if isinstance(each, Exception)] == ["wrong_status"] * 3
    assert [event.what for event in await world.events()] == ["requested", "approved"]


async def test_simultaneous_refunds_keep_to_the_daily_total(either_database):
    world = either_database
    world.configure(daily_total=1200)
    await world.stock(*(an_order(f"A-{n}", customer_id=f"c{n}") for n in range(8)))
    made = [await world.confirmed(f"A-{n}", await world.customer(f"c{n}")) for n in range(8)]
    assert await world.race(each.effect for each in made) == 3


async def test_the_database_itself_guards_the_ledger(either_database):
    world = either_database
    await world.stock(an_order())
    first = await world.staff_refunds.start("A-1001", "ann", amount=30000)
    await world.staff_refunds.mark_paid(first.reference, "ann")
    second = await world.staff_refunds.start("A-1001", "ann", amount=9000)
    is_second = refunds.c.reference == second.reference
    async with world.database.read() as connection:
        row = dict((await connection.execute(select(refunds).where(is_second))).mappings().one())
    for statement in (
        insert(refunds).values(row | {"id": 99, "reference": "R-X", "key": "x", "amount": 901}),
        update(refunds).where(is_second).values(amount=9901, requested=9901),
        update(refunds).where(is_second).values(amount=-1),
        update(refunds).where(~is_second).values(status="declined"),
        update(refund_balances).values(paid=38999),
        delete(refunds),
        update(refund_trail).values(amount=1),
        delete(refund_trail),
    ):
        with pytest.raises(IntegrityError):
            async with world.database.write() as connection:
                await connection.execute(statement)
    await world.staff_refunds.decline(second.reference, "ann")
    assert (await world.staff_refunds.start("A-1001", "ann", keep_goods=True)).amount == 9900


async def test_an_import_never_undoes_a_cancellation(world):
    await world.stock(an_order())
    refund = await world.refund()
    await world.stock(an_order())
    assert (await world.shop.orders.get("A-1001")).status == "cancelled"
    await world.staff_refunds.mark_paid(refund.reference.lower(), "ann")
    await world.stock(an_order())
    assert (await world.shop.orders.get("A-1001")).status == "refunded"
    assert isinstance(await world.assess(), Existing)
    assert [each.order_id for each in await world.shop.refund_reports.do_not_ship()] == ["A-1001"]
    await world.stock(an_order(status="cancelled"))
    assert await world.shop.refund_reports.do_not_ship() == []


async def test_a_cancelled_order_that_shipped_anyway_is_not_payable_until_stopped(world):
    await world.stock(an_order())
    refund = await world.refund()
    await world.stock(an_order(status="shipped"))
    assert await refusal(world.staff_refunds.mark_paid(refund.reference, "ann")) == "goods_not_back"
    await world.staff_refunds.mark_stopped(refund.reference, "ann")
    assert (await world.staff_refunds.mark_paid(refund.reference, "ann")).paid_at


async def test_what_was_refunded_elsewhere_is_counted_once(world):
    await world.stock(an_order(paid=10000, already_refunded=3000))
    refund = await world.staff_refunds.start("A-1001", "ann", amount=5000)
    await world.staff_refunds.mark_paid(refund.reference, "ann")
    for reported in (3000, 8000, 0):
        await world.stock(an_order(paid=10000, already_refunded=reported))
        assert (await world.shop.orders.get("A-1001")).refundable == 2000


async def test_staff_are_told_why_not(world):
    world.configure(return_address="")
    await world.stock(an_order(status="delivered"))
    desk, reference = world.staff_refunds, (await world.refund()).reference
    assert await refusal(desk.approve("R-NONE", "ann")) == "no_such_refund"
    assert await refusal(desk.start("A-9", "ann")) == "no_such_order"
    assert await refusal(desk.start("A-1001", "ann", amount=1)) == "more_than_paid"
    assert await refusal(desk.approve(reference, "ann", amount=0)) == "bad_amount"
    assert await refusal(desk.approve(reference, "ann", amount=39901)) == "more_than_paid"
    assert await refusal(desk.approve(reference, "ann")) == "no_return_address"
    assert await refusal(desk.mark_paid(reference, "ann")) == "wrong_status"
    await world.stock(an_order(status="refunded"))
    assert await refusal(desk.approve(reference, "ann", keep_goods=True)) == "refunded_elsewhere"
    assert len(await world.shop.refund_reports.trail(reference)) == 1


async def test_a_part_leaves_the_order_alive_and_reaches_the_linked_customer(world):
    await world.stock(an_order())
    await world.talk(customer_id="c1")
    twice = [await world.staff_refunds.start("A-1001", "ann", amount=2000, key="form") for _ in range(2)]
    assert twice[0] == twice[1]
    assert (twice[0].kind, twice[0].conversation) == ("money_only", CHAT)
    rest = await world.refund()
    assert (rest.amount, rest.status) == (37900, "awaiting_approval")
    assert (await world.staff_refunds.approve(rest.reference, "ann", amount=100)).kind == "money_only"
    assert (await world.shop.orders.get("A-1001")).status == "pending"
    assert await world.shop.refund_reports.do_not_ship() == []


async def test_a_complaint_files_one_request_for_approval(world):
    await world.stock(an_order())
    order, owner = await world.shop.orders.get("A-1001"), await world.customer()
    assert world.refunds.request_for_complaint(order, await world.customer("c2"), CHAT) == Refused(
        "not_found"
    )
    made = [world.refunds.request_for_complaint(order, visitor, CHAT) for visitor in (owner, None)]
    assert await world.race(each.effect for each in made) == 1
    (refund,) = await world.refunds.listing(order_id="a-1001")
    assert (refund.status, refund.review_reasons) == ("awaiting_approval", ("complaint",))
