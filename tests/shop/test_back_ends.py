"""One contract for imported orders, a shop's own system and Shopify."""

from datetime import UTC, datetime

import pytest

from huoji.shop.orders.model import Parcel
from huoji.shop.refunds.model import Existing
from huoji.shop.refunds.service import Changed
from huoji.shop.refusal import Refusal
from tests.shop.world import CHAT, an_order


async def test_an_order_is_found_in_any_spelling_with_its_parcels(either_back_end):
    world = either_back_end
    parcels = (Parcel(courier="顺丰", tracking_number="SF1"), Parcel(courier="UPS", tracking_number="1Z2"))
    stocked = an_order("#w/12", parcels=parcels, status="shipped")
    await world.stock(stocked)
    for spelling in ("#w/12", "W/12", "＃ｗ／１２"):
        found = await world.shop.orders.source.get(spelling)
        # Shopify has more to say than these: what each line cost, and the postage.
        unsaid = {"known_at": True, "postage": True, "items": {0: {"paid"}}} if world.store else {"known_at"}
        assert found.model_dump(exclude=unsaid) == stocked.model_dump(exclude=unsaid)
    assert [parcel.link[-3:] for parcel in (await world.shop.orders.get("w/12")).parcels] == ["SF1", "1Z2"]
    for missing in ("W/1", "", "..", "#", "x" * 5000, "a?b"):
        assert await world.shop.orders.get(missing) is None


async def test_orders_are_listed_newest_first(either_back_end):
    world = either_back_end
    await world.stock(
        *(an_order(f"A-{day}", ordered_at=datetime(2026, 1, day, tzinfo=UTC)) for day in (2, 3, 1)),
        an_order("B-1", customer_id="c2", phone="13800000002"),
    )

    async def found(**query):
        return [order.order_id for order in await world.shop.orders.find(**query)]

    assert await found(customer_id="c1", limit=2) == ["A-3", "A-2"]
    assert await found(phone="+86 13800000002") == ["B-1"]
    assert await found() == await found(phone="138****0002") == await found(customer_id="c") == []


async def test_a_pending_order_is_cancelled_and_paid_once(either_back_end):
    world = either_back_end
    await world.stock(an_order())
    refund = await world.refund()
    assert refund.status == ("sending" if world.refunds.moves_money else "awaiting_payment")
    assert [each.reference for each in await world.shop.refund_reports.do_not_ship()] == [refund.reference]
    await world.pay(refund.reference)
    order = await world.shop.orders.get("A-1001")
    assert (order.status, order.refundable, order.refunded_elsewhere) == ("refunded", 0, 0)
    assert await world.assess() == Existing(order.refunds[0])
    accepted, paid = await world.events()
    assert (accepted.what, accepted.actor.kind, accepted.conversation) == ("accepted", "customer", CHAT)
    assert (paid.what, paid.refund) == ("paid", order.refunds[0])


async def test_a_shipped_order_is_payable_only_once_it_is_stopped(either_back_end):
    world = either_back_end
    await world.stock(an_order(status="shipped"))
    refund = await world.refund()
    with pytest.raises(Refusal, match="stopped or returned"):
        await world.staff_refunds.mark_paid(refund.reference, "ann")
    assert await world.queued("shop") == []
    await world.staff_refunds.mark_stopped(refund.reference, "ann")
    assert await world.shop.refund_reports.do_not_ship() == []
    await world.pay(refund.reference)
    assert (await world.refunds.get(refund.reference)).status == "paid"


async def test_a_return_from_request_to_payment(either_back_end):
    world = either_back_end
    await world.stock(an_order(status="delivered"))
    reference = (await world.refund()).reference
    approved = await world.staff_refunds.approve(reference, "ann", amount=35000, note="缺配件")
    assert (approved.status, approved.return_address) == ("awaiting_return", "示例路1号")
    order = await world.shop.orders.get("A-1001")
    assert world.refunds.record_return(order, await world.customer("c2"), "SF1") is None
    await world.apply(world.refunds.record_return(order, await world.customer(), "SF1").effect)
    assert (await world.staff_refunds.mark_returned(reference, "bob")).return_tracking == "SF1"
    await world.pay(reference)
    trail = [
        (each.what, each.amount, each.actor.name) for each in await world.shop.refund_reports.trail(reference)
    ]
    assert trail[:4] == [
        ("requested", 39900, ""),
        ("approved", 35000, "ann"),
        ("return_sent", 35000, ""),
        ("returned", 35000, "bob"),
    ]
    rest = await world.staff_refunds.start("A-1001", "ann")
    assert (rest.amount, rest.kind) == (4900, "money_only")


async def test_an_order_that_shipped_meanwhile_gets_new_terms(either_back_end):
    world = either_back_end
    await world.stock(an_order(), an_order("A-1002", paid=499900))
    visitor = await world.customer()
    proposal = world.refunds.propose(await world.assess(), visitor)
    large = await world.refund("A-1002")
    await world.stock(an_order(status="shipped"), an_order("A-1002", paid=499900, status="shipped"))
    outcome = await world.refunds.confirm(proposal, visitor, CHAT)
    assert isinstance(outcome, Changed)
    assert outcome.offer.terms.kind == "stop_parcel"
    assert (await world.staff_refunds.approve(large.reference, "ann")).status == "awaiting_stop"
