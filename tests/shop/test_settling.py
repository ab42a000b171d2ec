"""A refund becomes paid when Shopify shows it, and at no other time."""

import asyncio
from random import Random

import pytest

from huoji.shop.orders.model import Payout
from huoji.shop.orders.payouts import match_payouts
from huoji.shop.refunds.model import Refund
from tests.shop.world import an_order, on_shopify


@pytest.fixture
async def world_with_order(shopify_world):
    await shopify_world.stock(an_order())
    return shopify_world


async def goodwill(world, amount):
    return await world.staff_refunds.start("A-1001", "ann", amount=amount, keep_goods=True)


async def checked(world):
    """Each refund's status and conflict, oldest first, after the periodic tasks."""
    await world.shop.refund_rechecker.recheck_open()
    await world.shop.refund_settler.settle()
    return [each.conflict or each.status for each in (await world.order()).refunds]


async def test_only_a_successful_refund_pays_and_it_is_never_one_made_elsewhere(world_with_order):
    world = world_with_order
    await world.refund()
    world.shopify.refund("A-1001")  # only restocks
    world.shopify.refund("A-1001", 399, status="FAILURE")
    card, gift_card = world.shopify.refund("A-1001", 300, 99, status="PENDING")
    gift_card["status"] = "SUCCESS"
    assert await checked(world) == ["awaiting_payment"]
    card["status"] = "SUCCESS"
    assert await checked(world) == ["paid"]
    assert [(event.what, event.actor.kind) for event in await world.events()][1:] == [("paid", "system")]
    assert (await world.order()).refunded_elsewhere == 0


async def test_an_earlier_refund_or_another_sum_does_not_pay(world_with_order):
    world = world_with_order
    world.shopify.refund("A-1001", 20)
    await goodwill(world, 2000)
    assert await checked(world) == ["awaiting_payment"]
    world.shopify.refund("A-1001", "19.99")
    assert await checked(world) == ["refunded_elsewhere"]


async def test_one_refund_in_shopify_pays_one_here(any_database):
    async with on_shopify(any_database) as world:
        await world.stock(an_order())
        for amount in (2000, 2000, 2000, 500):
            last = await goodwill(world, amount)
        world.shopify.refund("A-1001", 20, status="PENDING")
        world.shopify.refund("A-1001", 20)
        await asyncio.gather(*(world.shop.refund_settler.settle() for _ in range(3)))
        assert await checked(world) == ["paid", *["awaiting_payment"] * 3]
        await world.staff_refunds.mark_paid(last.reference, "ann")
        await goodwill(world, 500)
        world.shopify.refund("A-1001", 5)
        assert (await checked(world))[3:] == ["paid", "awaiting_payment"]


async def test_a_refund_that_is_not_approved_is_left_to_staff(shopify_world):
    world = shopify_world
    await world.stock(an_order(status="delivered"))
    await world.refund()
    world.shopify.refund("A-1001", 399)
    assert await checked(world) == ["refunded_elsewhere"]


def test_no_sequence_of_events_pays_more_refunds_than_shopify_made():
    for seed in range(300):
        chance, payouts, refunds, made_after = Random(seed), [], [], {}
        for step in range(12):
            amount = chance.choice([1, 2, 3])
            if chance.random() < 0.5:
                payouts.append(Payout(amount=amount, succeeded=chance.random() < 0.7))
            else:
                here = sum(each.amount for each in refunds if each.status == "paid")
                here += sum(each.amount for each in match_payouts(payouts, refunds).values())
                fields = {"reference": str(step), "amount": amount, "status": "awaiting_payment"}
                elsewhere = sum(each.amount for each in payouts) - here
                refunds.append(Refund.model_construct(**fields, order_refunded_elsewhere=elsewhere))
                made_after[str(step)] = len(payouts)
            matched = match_payouts(payouts, refunds)
            for place, refund in enumerate(refunds):
                if refund.reference in matched and matched[refund.reference].succeeded:
                    refunds[place] = refund.model_copy(update={"status": "paid"})
                    assert (
                        Payout(amount=refund.amount, succeeded=True)
                        in payouts[made_after[refund.reference] :]
                    ), seed
        for amount in (1, 2, 3):
            paid = sum(each.status == "paid" and each.amount == amount for each in refunds)
            assert paid <= payouts.count(Payout(amount=amount, succeeded=True)), seed
