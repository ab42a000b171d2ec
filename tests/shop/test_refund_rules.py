from datetime import timedelta

import pytest

from huoji import clock
from huoji.shop.orders.model import Item
from huoji.shop.refunds.model import Existing, Proposal, Refused
from huoji.shop.refunds.service import Expired
from tests.shop.world import CHAT, an_order

CUSTOM = Item(name="定制键帽")


@pytest.mark.parametrize(
    ("order", "options", "kind", "reasons"),
    [
        ({}, {}, "cancel", ()),
        ({"status": "shipped"}, {}, "stop_parcel", ()),
        ({"status": "delivered"}, {}, "return_goods", ("status",)),
        ({"status": "delivered"}, {"require_return": False}, "money_only", ("status",)),
        ({"status": "shipped"}, {"shipped": "review"}, "stop_parcel", ("status",)),
        ({"paid": 50000}, {}, "cancel", ()),
        ({"paid": 50001}, {}, "cancel", ("over_limit",)),
        ({}, {"daily_total": "398.99"}, "cancel", ("daily_total",)),
        ({"paid": 100, "currency": "USD"}, {}, "cancel", ("other_currency",)),
        ({"items": (CUSTOM,)}, {"non_returnable": ["定制"]}, "cancel", ("non_returnable",)),
        ({"already_refunded": 100}, {}, "cancel", ("earlier_refund",)),
    ],
)
async def test_what_is_offered(world, order, options, kind, reasons):
    world.configure(**options)
    await world.stock(an_order(**order))
    offer = await world.assess()
    assert (offer.terms.kind, offer.review_reasons, offer.terms.automatic) == (kind, reasons, not reasons)
    assert offer.terms.amount == order.get("paid", 39900) - order.get("already_refunded", 0)


@pytest.mark.parametrize(
    ("order", "options", "reason"),
    [
        ({"customer_id": "c2"}, {}, "not_found"),
        ({"paid": 0}, {}, "not_paid"),
        ({"status": "refunded"}, {}, "already_refunded"),
        ({"already_refunded": 39900}, {}, "already_refunded"),
        ({"status": "cancelled"}, {}, "cancelled"),
        ({"status": "shipped"}, {"shipped": "refuse"}, "status"),
        ({"status": "delivered", "items": (CUSTOM,)}, {"non_returnable": ["定制"]}, "non_returnable"),
    ],
)
async def test_what_is_refused(world, order, options, reason):
    world.configure(**options)
    await world.stock(an_order(**order))
    assert (await world.assess()).reason == reason


async def test_the_return_window_includes_its_last_day(world, skip_ahead):
    await world.stock(an_order(status="delivered", delivered_at=clock.now() - timedelta(days=7)))
    assert (await world.assess()).terms.kind == "return_goods"
    skip_ahead(days=1)
    assert await world.assess() == Refused("window_closed")


async def test_a_proof_alone_waits_for_staff_unless_the_shop_opts_out(world):
    await world.stock(an_order())
    attempt = await world.identity.prove(await world.identity.visitor("wechat", "x"), "A-1001", "0001")
    assert (await world.assess(visitor=attempt.visitor)).review_reasons == ("proof_only",)
    world.configure(automatic_on_proof=True)
    made = await world.confirmed(visitor=attempt.visitor)
    assert made.refund.automatic
    assert await world.race([made.effect]) == 0, "the proof was never recorded"
    await world.apply(attempt.effect, made.effect)


async def test_old_data_goes_to_staff(world, skip_ahead):
    await world.stock(an_order())
    skip_ahead(hours=25)
    assert (await world.assess()).review_reasons == ("old_data",)


async def test_the_daily_total_and_the_frequency_run_out_and_come_back(world, skip_ahead):
    world.configure(daily_total=500, per_customer=1, max_data_age_hours=9999)
    await world.stock(an_order(), an_order("A-1002"))
    await world.refund()
    assert (await world.assess("A-1002")).review_reasons == ("daily_total", "frequent")
    skip_ahead(days=1)
    assert (await world.assess("A-1002")).review_reasons == ("frequent",)
    skip_ahead(days=30)
    assert (await world.assess("A-1002")).terms.automatic


@pytest.mark.parametrize("brake", ["bot", "refunds"])
async def test_a_brake_stops_a_refund_that_is_being_confirmed(world, brake):
    await world.stock(an_order())
    made = await world.confirmed()
    await world.shop.pause_switches.pause(brake, "ann")
    assert (await world.shop.pause_switches.paused())[brake].staff == "ann"
    assert await world.race([made.effect]) == 0
    assert (await world.assess()).review_reasons == ("paused",)
    await world.shop.pause_switches.resume(brake)
    assert (await world.assess()).terms.automatic


async def test_an_import_between_the_turn_and_its_transaction_stops_the_refund(world):
    await world.stock(an_order())
    made = await world.confirmed()
    await world.stock(an_order(status="shipped"))
    assert await world.race([made.effect]) == 0
    assert await world.race([(await world.confirmed()).effect]) == 1


async def test_a_proposal_is_one_visitors_and_expires(world, skip_ahead):
    await world.stock(an_order())
    visitor = await world.customer()
    stored = world.refunds.propose(await world.assess(), visitor).model_dump(mode="json")
    proposal = Proposal.model_validate(stored)
    elsewhere = await world.identity.visitor("web", "other", "c1")
    assert await world.refunds.confirm(proposal, elsewhere, CHAT) == Refused("not_found")
    made = await world.refunds.confirm(proposal, visitor, CHAT)
    skip_ahead(minutes=11)
    assert await world.race([made.effect]) == 0
    assert await world.refunds.confirm(proposal, visitor, CHAT) == Expired()


async def test_a_declined_refund_is_not_made_again_by_asking_again(world):
    await world.stock(an_order())
    visitor = await world.customer()
    proposal = world.refunds.propose(await world.assess(), visitor)
    made = await world.refunds.confirm(proposal, visitor, CHAT)
    await world.apply(made.effect)
    declined = await world.staff_refunds.decline(made.refund.reference, "ann")
    assert await world.refunds.confirm(proposal, visitor, CHAT) == Existing(declined)
    assert (await world.assess()).review_reasons == ("earlier_refund",)
    assert (await world.shop.orders.get("A-1001")).status == "pending"
