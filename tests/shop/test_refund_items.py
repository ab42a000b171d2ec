import json
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import insert, select, update
from sqlalchemy.exc import IntegrityError

from huoji import clock
from huoji.agents.responses import after_sales
from huoji.shop.orders.model import Item
from huoji.shop.orders.view import lay_over
from huoji.shop.refunds.model import Existing, Proposal, Refund, RefundRequest, Refused
from huoji.shop.refunds.selection import units_named
from huoji.shop.refunds.service import Changed
from huoji.shop.refusal import Refusal
from huoji.store.tables.shop import line_balances, refunds
from tests.shop.world import BOWLS, CHAT, POT, an_order, refusal, tableware


def labels(items):
    return [item.label for item in items]


@given(st.integers(0, 10**7), st.lists(st.integers(1, 5), min_size=1, max_size=6))
def test_the_units_of_a_line_add_up_to_it(paid, batches):
    order, made = an_order(items=[Item(name="Cup", quantity=sum(batches), paid=paid)], paid=paid), []
    for batch in batches:
        item = lay_over(order, made, 0, ()).lines[0].take(batch)
        assert abs(item.amount - paid * batch / sum(batches)) < len(batches)
        made.append(
            Refund.model_construct(
                reference="R",
                status="paid",
                kind="money_only",
                amount=item.amount,
                items=(item,),
                partial=True,
            )
        )
    assert sum(each.amount for each in made) == paid
    assert lay_over(order, made, 0, ()).lines_left == ()


async def test_a_part_is_cancelled_and_the_rest_ships_until_it_is_cancelled_too(world):
    await world.stock(tableware())
    terms = (await world.assess(units={BOWLS: 1})).terms
    assert (terms.kind, terms.amount, terms.automatic, terms.postage) == ("cancel", 3333, True, 0)
    assert after_sales.refund_terms("en", terms) == "Still ships: Bowl (blue) ×2, Teapot"
    first = await world.refund(units={BOWLS: 1})
    assert "is cancelled" not in after_sales.refund_state(world.refunds, "en", first)
    assert (await world.order()).status == "pending"
    assert [labels(each.items) for each in await world.shop.refund_reports.do_not_ship()] == [["Bowl (blue)"]]

    rest = await world.refund()
    assert (labels(rest.items), rest.amount, rest.postage) == (["Bowl (blue) ×2", "Teapot"], 23467, 800)
    await world.staff_refunds.approve(rest.reference, "ann")
    assert (await world.order()).status == "cancelled"
    await world.staff_refunds.decline(first.reference, "ann")
    order = await world.order()
    assert (order.status, labels(order.lines_left)) == ("pending", ["Bowl (blue)"])


async def test_units_are_refunded_once_and_a_refusal_names_them(world):
    await world.stock(tableware(status="delivered"))
    first = await world.refund(units={BOWLS: 2})
    terms = (await world.assess(units={BOWLS: 2, POT: 1})).terms
    assert (terms.amount, labels(terms.items)) == (3334 + 16000 + 800, ["Bowl (blue)", "Teapot"])
    assert [(each.label, each.reason) for each in terms.refused] == [("Bowl (blue)", "already_refunded")]
    last = await world.refund(units={BOWLS: 1})
    assert (first.amount + last.amount, last.postage) == (10000, 0)
    assert (await world.assess(units={BOWLS: 1})).refund.reference == last.reference
    for units in ({BOWLS: 4}, {POT: 0}, {POT: -1}, {"nothing": 1}):
        assert await world.assess(units=units) == Refused("no_such_item")


async def test_final_sale_and_the_window_stop_a_change_of_mind_but_no_fault(world):
    world.configure(non_returnable=["bowl-b"])
    await world.stock(tableware(status="delivered"))
    terms = (await world.assess()).terms
    assert (labels(terms.items), terms.amount, terms.partial) == (["Teapot"], 16000, True)
    refused = await world.assess(units={BOWLS: 1})
    assert "change of mind: Bowl (blue)" in after_sales.refusal("en", "A-1001", refused)
    world.configure(non_returnable=["bowl"], delivered="refuse")
    await world.stock(tableware(status="delivered", delivered_at=clock.now() - timedelta(days=90)))
    assert isinstance(await world.assess(units={POT: 1}), Refused)
    for line, reason, kind in (
        (POT, "wrong", "return_goods"),
        (POT, "missing", "money_only"),
        (BOWLS, "damaged", "money_only"),
    ):
        offer = await world.assess(units={line: 1}, reason=reason)
        assert (offer.terms.kind, offer.terms.automatic, offer.review_reasons[0]) == (kind, False, "fault")


@pytest.mark.parametrize(
    ("status", "days", "asked", "kind", "reasons"),
    [
        ("shipped", 2, {}, "stop_parcel", ()),
        ("shipped", 2, {"has_parcel": True}, "return_goods", ("has_parcel",)),
        ("pending", 2, {"has_parcel": True}, "return_goods", ("has_parcel",)),
        ("shipped", 11, {}, "return_goods", ("probably_delivered",)),
        ("shipped", 2, {"units": {POT: 1}}, "return_goods", ("part_of_parcel",)),
    ],
)
async def test_only_a_whole_parcel_on_its_way_is_stopped(world, status, days, asked, kind, reasons):
    await world.stock(tableware(status=status, shipped_at=clock.now() - timedelta(days=days)))
    refund = await world.refund(**asked)
    assert (refund.kind, refund.review_reasons) == (kind, reasons)
    if reasons:
        assert (await world.staff_refunds.approve(refund.reference, "ann")).status == "awaiting_return"


async def test_postage_is_taken_off_only_where_the_shop_says_so(world):
    await world.stock(tableware(status="delivered"), tableware("A-2"))
    assert (await world.assess()).terms.amount == 26800
    world.configure(deduct_outbound_postage=True, deduct_return_postage=40)
    terms = (await world.assess()).terms
    assert (terms.amount, terms.postage, terms.postage_kept, terms.return_postage) == (22000, 0, 800, 4000)
    assert (await world.assess(reason="damaged")).terms.amount == 26800
    assert (await world.assess("A-2")).terms.amount == 26800
    assert (await world.assess(units={BOWLS: 1})).terms.amount is None
    await world.refund()
    assert isinstance(await world.assess(), Existing)


async def test_staff_set_the_sum_where_lines_have_no_amounts(world):
    await world.stock(tableware(priced=False, status="delivered"))
    bowl = await world.refund(units={BOWLS: 1}, reason="damaged")
    assert (bowl.amount, bowl.status) == (0, "awaiting_approval")
    assert "¥" not in after_sales.refund_state(world.refunds, "zh", bowl)
    assert (await world.assess()).terms.amount is None
    assert await refusal(world.staff_refunds.approve(bowl.reference, "ann")) == "amount_needed"
    bowl = await world.staff_refunds.approve(bowl.reference, "ann", amount=4500, keep_goods=True)
    assert (bowl.amount, bowl.requested, bowl.status) == (4500, 4500, "awaiting_payment")
    terms = (await world.assess()).terms
    assert (terms.amount, labels(terms.items)) == (22300, ["Bowl (blue) ×2", "Teapot"])


async def test_staff_approve_by_line_and_the_rest_is_free_again(world):
    world.configure(pending="review")
    await world.stock(tableware())
    reference, approve = (await world.refund()).reference, world.staff_refunds.approve
    assert await refusal(approve(reference, "ann", units={BOWLS: 0})) == "no_items"
    assert await refusal(approve(reference, "ann", units={BOWLS: 4})) == "no_such_item"
    assert await refusal(approve(reference, "ann", units={BOWLS: 2}, amount=6667)) == "more_than_paid"
    approved = await approve(reference, "ann", units={BOWLS: 2, POT: 0})
    assert (approved.kind, approved.amount, approved.partial, approved.postage) == ("cancel", 6666, True, 0)
    order = await world.order()
    assert (order.status, labels(order.lines_left)) == ("pending", ["Bowl (blue)", "Teapot"])
    assert await refusal(world.staff_refunds.start("A-1001", "ann", units={BOWLS: 2})) == "item_taken"


async def test_compensation_lowers_what_a_later_return_gets(world):
    await world.stock(tableware(status="delivered"))
    chipped = await world.refund(units={POT: 1}, reason="damaged")
    await world.staff_refunds.approve(chipped.reference, "ann", amount=3000, keep_goods=True)
    assert (await world.assess(units={POT: 1})).terms.amount == 13000


async def test_a_line_is_still_known_when_an_import_describes_it_better(world):
    await world.stock(an_order(items=[Item(name="Teapot"), Item(name="Bowl", quantity=3)], paid=26800))
    await world.refund(units={Item(name="Bowl").key: 2})
    await world.stock(tableware())
    assert labels((await world.order()).lines_left) == ["Bowl (blue)", "Teapot"]


async def test_a_server_that_knows_no_lines_is_never_asked_to_cancel_for_a_part(http_world):
    world = http_world
    await world.stock(tableware())
    refund = await world.refund(units={POT: 1})
    assert refund.review_reasons == ("part_of_order",)
    await world.staff_refunds.approve(refund.reference, "ann")
    (row,) = await world.queued("shop")
    request = row.payload["request"]
    assert (request["kind"], request["items_kind"], request["items"][0]["sku"]) == (
        "money_only",
        "cancel",
        "POT",
    )
    await world.send_refunds()
    order = await world.order()
    assert (order.source_status, order.already_refunded, order.refundable) == ("pending", 16000, 10800)
    assert len(await world.shop.refund_reports.do_not_ship()) == 1


async def test_a_proposal_without_lines_is_confirmed_for_the_whole_order_only(world):
    await world.stock(tableware(status="shipped", shipped_at=clock.now() - timedelta(days=99)))
    visitor = await world.customer()
    stored = {
        "order_id": "A-1001",
        "kind": "stop_parcel",
        "amount": 26800,
        "currency": "CNY",
        "automatic": True,
    }
    proposal = Proposal(
        **stored, key="k", visitor=visitor.fingerprint, expires_at=clock.now() + timedelta(minutes=5)
    )
    assert (await world.refunds.confirm(proposal, visitor, CHAT)).refund.status == "awaiting_stop"
    await world.staff_refunds.start("A-1001", "ann", units={POT: 1})
    assert isinstance(await world.refunds.confirm(proposal, visitor, CHAT), Changed)


async def test_the_database_keeps_a_line_within_its_quantity_and_price(either_database):
    world = either_database
    await world.stock(tableware(status="delivered"))
    order, visitor = await world.order(), await world.customer()
    offer = await world.refunds.assess(order, visitor, RefundRequest(units={BOWLS: 2}))
    made = [
        await world.refunds.confirm(world.refunds.propose(offer, visitor), visitor, CHAT) for _ in range(3)
    ]
    assert await world.race(each.effect for each in made) == 1
    async with world.database.read() as connection:
        row = dict((await connection.execute(select(refunds))).mappings().one())

    def another(amount, **item):
        items = [row["items"][0] | {"quantity": 1, "amount": amount} | item]
        return insert(refunds).values(
            row | {"id": 99, "reference": "R-X", "key": "x", "amount": amount, "items": items}
        )

    for statement in (
        another(100, quantity=2),
        another(3335),
        another(100, quantity=-1),
        another(100, key="no such line"),
        update(refunds).values(amount=6667, requested=6667),
        update(refunds).values(amount=0, status="awaiting_payment"),
        update(refunds).values(items=[row["items"][0] | {"quantity": 4}]),
        update(line_balances).values(quantity=1),
    ):
        with pytest.raises(IntegrityError):
            async with world.database.write() as connection:
                await connection.execute(statement)
    async with world.database.write() as connection:
        await connection.execute(another(3334, name="nul\0"))
    await world.staff_refunds.decline(row["reference"], "ann")
    started = await world.staff_refunds.start("A-1001", "ann", units={BOWLS: 2})
    assert started.amount == 6666
    assert json.loads(started.model_dump_json())["items"][0]["sku"] == "BOWL-B"
    assert started in await world.shop.refund_reports.search("teapot")


def test_staff_name_items_by_position_sku_or_name():
    lines = lay_over(tableware(), (), 0, ()).lines
    assert (
        units_named(lines, ["#1:2", "teapot"]) == units_named(lines, ["bowl-b：2", "2"]) == {BOWLS: 2, POT: 1}
    )
    for name in ("3", "", "1:x", "Bowl:-1"):
        with pytest.raises(Refusal, match=r"1\. Bowl"):
            units_named(lines, [name])
