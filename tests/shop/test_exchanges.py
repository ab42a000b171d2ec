from datetime import timedelta

import pytest
from sqlalchemy import update
from sqlalchemy.exc import IntegrityError

from huoji import clock
from huoji.agents.responses import after_sales
from huoji.shop.refunds.model import Refused
from huoji.shop.tickets.exchange_model import ExchangeOffer, ExchangeRequest, Swap
from huoji.shop.tickets.exchanges import ExistingExchange
from huoji.store.tables.shop import tickets
from tests.shop.world import BOWLS, CHAT, POT, refusal, tableware


async def assess(world, key=POT, reason="change_of_mind", customer="c1", **swap):
    request = ExchangeRequest(
        swaps=[Swap(key=key, new_sku="NEW", new_variant="large", **swap)], reason=reason
    )
    return world.shop.exchanges.assess(await world.order(), await world.customer(customer), request)


async def confirm(world, offer):
    return await world.shop.exchanges.confirm(offer, await world.customer(), CHAT, "too small")


async def test_both_parcels_are_recorded_and_told(world):
    await world.stock(tableware(status="delivered"))
    staff, reference = world.shop.staff_exchanges, (await world.exchange(new_price=18000)).reference
    assert await refusal(staff.mark_dispatched(reference, "ann", tracking_number="X")) == "wrong_status"
    await staff.approve(reference, "ann")
    assert await refusal(staff.decline(reference, "bob", seen="awaiting_approval")) == "stale"
    order, record = await world.order(), world.shop.exchanges.record_return
    assert record(order, await world.customer("c2"), "YT1") is None
    await world.apply(record(order, await world.customer(), "YT1").effect)
    await staff.mark_returned(reference, "ann")
    assert await refusal(staff.mark_dispatched(reference, "ann")) == "tracking_needed"
    done = await staff.mark_dispatched(reference, "ann", tracking_number=" SF2 ")
    assert (done.status, done.items[0].sku, done.items[0].new_sku) == ("closed", "POT", "NEW")
    told = [after_sales.exchange_state("en", event.ticket) for event in await world.events()]
    for words, text in zip(("waiting", "示例路1号", "YT1", "have arrived", "SF2"), told, strict=True):
        assert words in text and "Teapot → large" in text
    assert "¥20 more" in told[1]


@pytest.mark.parametrize(
    ("by_now", "stage"), [("pending", "awaiting_dispatch"), ("shipped", "awaiting_return")]
)
async def test_an_unshipped_order_is_changed_unless_it_ships_first(world, by_now, stage):
    await world.stock(tableware())
    ticket = await world.exchange()
    await world.stock(tableware(status=by_now))
    assert (await world.shop.staff_exchanges.approve(ticket.reference, "ann")).exchange.stage == stage


async def test_the_difference_is_from_the_list_price_or_else_from_what_was_paid(world):
    await world.stock(tableware(status="delivered"))
    for prices, difference in (
        ({"new_price": 4000, "old_price": 4000}, 0),
        ({"new_price": 3000}, -666),
        ({}, None),
    ):
        assert (await assess(world, BOWLS, quantity=2, **prices)).difference == difference


async def test_rules_refuse_a_change_of_mind_and_no_fault(world):
    world.configure(non_returnable=["Bowl"], exchange_window_days=15)
    await world.stock(tableware(status="delivered", delivered_at=clock.now() - timedelta(days=10)))
    assert await assess(world, customer="c2") == Refused("not_found")
    assert await assess(world, quantity=2) == Refused("no_such_item")
    assert (await assess(world, BOWLS)).reason == "non_returnable"
    assert isinstance(await assess(world), ExchangeOffer)
    await world.stock(tableware(status="delivered", delivered_at=clock.now() - timedelta(days=20)))
    assert await assess(world) == Refused("window_closed")
    assert isinstance(await assess(world, BOWLS, "damaged"), ExchangeOffer)


async def test_a_unit_is_refunded_or_exchanged_and_never_both(either_database):
    world = either_database
    await world.stock(tableware(status="delivered"))
    offer = await assess(world, BOWLS)
    assert await world.race([(await confirm(world, offer)).effect for _ in range(3)]) == 1
    assert isinstance(await confirm(world, offer), ExistingExchange)
    assert await refusal(world.staff_refunds.start("A-1001", "ann")) == "in_exchange"
    rivals = [
        await confirm(world, await assess(world, BOWLS, quantity=2)),
        await world.confirmed(units={BOWLS: 2}),
    ]
    assert await world.race(each.effect for each in rivals) == 1
    assert (await world.assess(units={BOWLS: 1})).reason == "in_exchange"
    assert [each.label for each in (await world.assess()).terms.items] == ["Teapot"]
    first = (await world.order()).exchanges[0]
    with pytest.raises(IntegrityError):
        async with world.database.write() as connection:
            more = [first.items[0].model_copy(update={"quantity": 2})]
            await connection.execute(update(tickets).filter_by(reference=first.reference).values(items=more))
    await world.shop.staff_exchanges.decline(first.reference, "ann")
    assert (await world.refund(units={BOWLS: 1})).amount in (3333, 3334)


async def test_silence_does_not_end_an_exchange_and_withdrawing_frees_its_units(world, monkeypatch):
    await world.stock(tableware(status="delivered"))
    reference = (await world.exchange()).reference
    await world.staff_tickets.claim(reference, "ann")
    later = clock.now() + timedelta(hours=1)
    monkeypatch.setattr(clock, "now", lambda: later)
    await world.shop.ticket_sweeper.sweep()
    ticket = await world.tickets.get(reference)
    assert (ticket.status, ticket.exchange.stage) == ("waiting", "awaiting_approval")
    await world.apply(world.tickets.withdraw(ticket))
    assert (await world.refund(units={POT: 1})).amount == 16000
