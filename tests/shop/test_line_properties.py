"""The rules alone, over any run of requests and staff's choices on one order."""

from contextlib import suppress
from zoneinfo import ZoneInfo

from hypothesis import given
from hypothesis import strategies as st

from huoji import clock
from huoji.shop.options import RefundOptions
from huoji.shop.orders.model import Item
from huoji.shop.orders.view import lay_over
from huoji.shop.refunds import approval
from huoji.shop.refunds.model import Offer, Refund, RefundRequest
from huoji.shop.refunds.rules import Circumstances, Rules
from huoji.shop.refusal import Refusal
from tests.shop.world import an_order

NAMES = ("Cup", "Pot", "Tray")
units = st.dictionaries(st.sampled_from([Item(name=name).key for name in NAMES]), st.integers(1, 3))
requests = st.builds(RefundRequest, units=units, has_parcel=st.booleans())
choices = st.builds(
    approval.Choices,
    units=st.none() | units,
    amount=st.none() | st.integers(1, 3000),
    keep_goods=st.sampled_from([None, None, True, False]),
)
rule_sets = st.builds(
    RefundOptions,
    return_address=st.just("1 High Street"),
    require_return=st.booleans(),
    deduct_outbound_postage=st.booleans(),
    deduct_return_postage=st.sampled_from([0, 0, 3]),
).map(lambda options: Rules(options, "CNY", ZoneInfo("UTC")))
PLAIN_RULES = Rules(RefundOptions(), "CNY", ZoneInfo("UTC"))


@st.composite
def orders(draw, always_priced=False):
    prices, postage = [draw(st.integers(10, 2000)) for _ in NAMES], draw(st.sampled_from([0, 499]))
    is_priced = always_priced or draw(st.booleans())
    items = [
        Item(name=name, quantity=draw(st.integers(1, 3)), paid=price if is_priced else None)
        for name, price in zip(NAMES, prices, strict=True)
    ]
    status = draw(st.sampled_from(["pending", "shipped", "delivered"]))
    return an_order(
        items=items, paid=sum(prices) + postage, postage=postage if is_priced else None, status=status
    )


def made(ledger, fields, status="awaiting_approval"):
    amount, now = fields["amount"] or 0, clock.now()
    names = {"reference": f"R-{len(ledger)}", "key": "k", "order_id": "A-1001", "currency": "CNY"}
    rest = {
        "customer_id": None,
        "conversation": None,
        "origin": "customer",
        "created_at": now,
        "updated_at": now,
    }
    ledger.append(Refund(**fields | names | rest | {"amount": amount, "requested": amount, "status": status}))


def ask(rules, order, ledger, request):
    offer = rules.decide(lay_over(order, ledger, 0, ()), "owner", Circumstances(), request)
    if isinstance(offer, Offer):
        made(ledger, dict(offer.terms))
        asked = request.units
        assert not asked or all(item.quantity <= asked[item.key] for item in offer.terms.items)


@given(orders(always_priced=True), st.lists(requests, max_size=6))
def test_however_an_order_is_split_its_refunds_add_up_to_what_was_paid(order, asked):
    ledger = []
    for request in (*asked, RefundRequest()):
        ask(PLAIN_RULES, order, ledger, request)
    assert sum(each.amount for each in ledger) == order.paid


@given(rule_sets, orders(), st.lists(st.tuples(requests, choices, st.sampled_from("aaawds")), max_size=6))
def test_the_rules_never_ask_for_what_the_database_would_refuse(rules, order, steps):
    """After each request, staff approve it, leave it waiting, decline the first, or start their own."""
    ledger = []
    for request, chosen, step in steps:
        ask(rules, order, ledger, request)
        view = lay_over(order, ledger, 0, ())
        waiting = next((n for n, each in enumerate(ledger) if each.status == "awaiting_approval"), None)
        with suppress(Refusal):
            if step == "s":
                made(ledger, vars(approval.start(rules, view, chosen)), "awaiting_payment")
            elif step == "d" and waiting is not None:
                ledger[waiting] = ledger[waiting].model_copy(update={"status": "declined"})
            elif step == "a" and waiting is not None:
                grant = approval.approve(rules, view, ledger[waiting], chosen)
                ledger[waiting] = ledger[waiting].model_copy(
                    update=vars(grant) | {"status": "awaiting_payment"}
                )

        counted = [each for each in ledger if each.counts]
        assert sum(each.amount for each in counted) <= order.paid
        for line in order.items:
            items = [item for each in counted for item in each.items if item.key == line.key]
            assert sum(item.quantity for item in items if not item.compensation) <= line.quantity
            assert sum(item.amount or 0 for item in items) <= (line.paid or 0)
        for each in counted:
            if each.items and order.postage is not None:
                assert each.amount <= sum(item.amount for item in each.items) + each.postage
        view = lay_over(order, ledger, 0, ())
        assert view.status != "cancelled" or not view.lines_left
