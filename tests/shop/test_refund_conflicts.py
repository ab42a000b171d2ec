import pytest

from huoji import clock
from huoji.agents.responses import after_sales
from huoji.store.tables.shop import proven_orders
from tests.shop.world import BOWLS, CHAT, POT, refusal, tableware


async def notices(world):
    return [after_sales.refund_notice(world.refunds, "en", event) for event in await world.events()]


@pytest.mark.parametrize(
    ("shown", "rest"), [({"already_refunded": 16000}, 0), ({"status": "refunded"}, 10800)]
)
async def test_a_refund_made_elsewhere_is_not_paid_again(world, shown, rest):
    await world.stock(tableware())
    staff, reference = world.staff_refunds, (await world.refund(units={POT: 1})).reference
    assert await refusal(staff.confirm_same(reference, "ann")) == "no_conflict"
    await world.stock(tableware(**shown))
    assert await refusal(staff.mark_paid(reference, "ann")) == "refunded_elsewhere"
    for _ in range(2):
        await world.shop.refund_rechecker.recheck_open()
    assert [event.what for event in await world.events()] == ["accepted", "held"]
    assert (await notices(world))[-1] is None
    same = await staff.confirm_same(reference, "ann")
    assert (same.status, same.amount, same.conflict) == ("paid", 16000, None)
    assert (await world.order()).refunded_elsewhere == rest


async def test_the_same_refund_is_counted_once_though_another_was_made_meanwhile(world):
    await world.stock(tableware())
    first = await world.refund(units={BOWLS: 1})
    await world.stock(tableware(already_refunded=3333))
    second = await world.staff_refunds.start("A-1001", "ann", units={POT: 1})
    await world.staff_refunds.confirm_same(first.reference, "ann")
    await world.staff_refunds.mark_paid(second.reference, "ann")
    assert (await world.order()).refundable == 26800 - 3333 - 16000


@pytest.mark.parametrize(
    ("shown", "code"), [({"already_refunded": 6800}, "refunded_elsewhere"), ({"paid": 20000}, "worth_less")]
)
async def test_what_is_still_owed_is_what_is_left(world, shown, code):
    await world.stock(tableware(priced=False))
    staff, reference = world.staff_refunds, (await world.refund()).reference
    await world.stock(tableware(priced=False, **shown))
    assert await refusal(staff.mark_paid(reference, "ann")) == code
    assert await refusal(staff.proceed(reference, "ann", amount=20001)) == "more_than_paid"
    await staff.proceed(reference, "ann")
    assert "¥200" in (await notices(world))[-1]
    assert (await staff.mark_paid(reference, "ann")).amount == 20000


async def test_a_hold_ends_when_the_data_is_put_right(world):
    await world.stock(tableware(priced=False))
    await world.refund()
    for paid in (100, 26800):
        await world.stock(tableware(priced=False, paid=paid))
        await world.shop.refund_rechecker.recheck_open()
    assert [(each.what, each.refund.conflict) for each in await world.events()][1:] == [
        ("held", "worth_less"),
        ("resumed", None),
    ]


async def test_the_shops_system_is_not_asked_to_pay_what_it_has_refunded(http_world):
    world = http_world
    await world.stock(tableware(status="shipped"))
    reference = (await world.refund()).reference
    await world.stock(tableware(status="shipped", already_refunded=100))
    assert await refusal(world.staff_refunds.mark_stopped(reference, "ann")) == "refunded_elsewhere"
    assert await world.queued("shop") == []


async def test_every_step_from_an_earlier_revision_is_refused(world):
    world.configure(pending="review")
    await world.stock(tableware())
    staff, seen = world.staff_refunds, await world.refund()
    await staff.approve(seen.reference, "ann", revision=seen.revision)
    for step in (staff.decline, staff.mark_paid, staff.mark_stopped, staff.mark_returned, staff.proceed):
        assert await refusal(step(seen.reference, "bob", revision=seen.revision)) == "stale"
    assert await refusal(staff.start("A-1001", "bob", refunds_seen=0)) == "stale"


@pytest.mark.parametrize(("status", "ships"), [("pending", True), ("refunded", False)])
async def test_a_declined_cancellation_ships_unless_the_order_is_over(world, status, ships):
    await world.stock(tableware())
    reference = (await world.refund()).reference
    await world.stock(tableware(status=status))
    await world.staff_refunds.decline(reference, "ann", note="private", message="It is engraved already.")
    notice = (await notices(world))[-1]
    assert ("will be shipped" in notice, "engraved" in notice, "private" in notice) == (ships, True, False)


async def test_customers_hear_that_their_goods_arrived(world):
    await world.stock(tableware(status="delivered"))
    refund = await world.staff_refunds.start("A-1001", "ann")
    await world.staff_refunds.mark_returned(refund.reference, "ann")
    assert (await notices(world))[-1].startswith("The goods have arrived")


async def test_a_refund_that_staff_start_reaches_a_private_chat_that_proved_the_order(either_database):
    world = either_database
    await world.stock(tableware(customer_id=None))
    await world.talk("telegram:2")
    assert (await world.staff_refunds.start("A-1001", "ann", amount=1)).conversation is None
    await world.talk(CHAT)
    await world.talk("telegram:-5::1", sender="1")
    async with world.database.write() as connection:
        proof = {"channel": "telegram", "sender": "1", "order_key": "A-1001", "expires_at": clock.now()}
        await connection.execute(proven_orders.insert(), proof)
    assert (await world.staff_refunds.start("A-1001", "ann", amount=1)).conversation == CHAT
