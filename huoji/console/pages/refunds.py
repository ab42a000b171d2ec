"""The refund ledger. Every change is an admin's, since each one moves money nearer to leaving."""

import asyncio
from typing import Any, get_args

from aiohttp import web

from huoji import clock
from huoji.console.display import link_to
from huoji.console.export import refunds_csv
from huoji.console.problem import Problem, found
from huoji.console.routes import Routes
from huoji.console.visit import PAGE_SIZE, Visit, download
from huoji.shop.money import BadAmount, parse_amount
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.references import digest
from huoji.shop.refunds.model import FINAL, Refund, RefundStatus

LONGEST_NOTE, EXPORT_BATCH = 1000, 500
VIEWS: dict[str, tuple[RefundStatus, ...]] = {
    "open": tuple(status for status in get_args(RefundStatus) if status not in FINAL),
    "to_approve": ("awaiting_approval",),
    "to_pay": ("awaiting_payment",),
    "all": (),
}

routes = Routes()


@routes.get("/refunds", "agent")
async def refunds_page(visit: Visit) -> web.Response:
    view = visit.query_choice("view", list(VIEWS))
    refunds = await visit.core.shop.refunds.listing(
        statuses=VIEWS[view], limit=PAGE_SIZE + 1, offset=visit.offset
    )
    return await visit.page("refunds", refunds=refunds, view=view, views=VIEWS)


@routes.get("/do-not-ship", "agent")
async def do_not_ship_page(visit: Visit) -> web.Response:
    refunds = await visit.core.shop.refunds.do_not_ship()
    return await visit.page("refunds", refunds=refunds, view="do_not_ship", views=VIEWS)


@routes.get("/refunds.csv", "admin")
async def export(visit: Visit) -> web.Response:
    statuses = VIEWS.get(visit.query("view"), ())
    # By reference, since a refund made meanwhile moves the others down a place.
    refunds: dict[str, Refund] = {}
    offset = 0
    while batch := await visit.core.shop.refunds.listing(
        statuses=statuses, limit=EXPORT_BATCH, offset=offset
    ):
        refunds |= {refund.reference: refund for refund in batch}
        offset += len(batch)
    table = await asyncio.to_thread(refunds_csv, refunds.values(), visit.t)
    return download(f"refunds-{clock.now().astimezone(visit.t.zone):%Y-%m-%d}.csv", table)


@routes.get("/refunds/{reference}", "agent")
async def refund_page(visit: Visit) -> web.Response:
    shop = visit.core.shop
    refund = found(await shop.refunds.get(visit.part("reference")))
    try:
        order = await shop.orders.get(refund.order_id)
    except SourceUnavailable:
        order = None
    return await visit.page(
        "refund", refund=refund, order=order, trail=await shop.refunds.trail(refund.reference)
    )


@routes.post("/refunds/{reference}/approve", "admin")
async def approve(visit: Visit) -> web.Response:
    desk = visit.core.shop.refunds
    refund = found(await desk.get(visit.part("reference")))
    await desk.approve(refund.reference, visit.staff.name, **_terms(visit, refund.currency))
    return visit.go_to(link_to("refunds", refund.reference), "approved")


@routes.post("/refunds/{reference}/{step:decline|stopped|returned|paid}", "admin")
async def record_step(visit: Visit) -> web.Response:
    desk = visit.core.shop.refunds
    steps = {
        "decline": desk.decline,
        "stopped": desk.mark_stopped,
        "returned": desk.mark_returned,
        "paid": desk.mark_paid,
    }
    refund = await steps[visit.part("step")](visit.part("reference"), visit.staff.name, note=_note(visit))
    return visit.go_to(link_to("refunds", refund.reference), "recorded")


@routes.post("/orders/{order_id:[^/]+}/refund", "admin")
async def start(visit: Visit) -> web.Response:
    shop = visit.core.shop
    order = found(await shop.orders.get(visit.part("order_id")))
    if not visit.text("key"):
        raise Problem("bad_form", 400)
    key = digest(f"console {order.order_id} {visit.text('key')}")[:32]
    refund = await shop.refunds.start(
        order.order_id, visit.staff.name, key=key, **_terms(visit, order.currency)
    )
    return visit.go_to(link_to("refunds", refund.reference), "refund_made")


def _terms(visit: Visit, currency: str) -> dict[str, Any]:
    try:
        amount = parse_amount(visit.text("amount"), currency)
    except BadAmount:
        raise Problem("bad_amount", currency=currency) from None
    return {
        "amount": amount,
        "keep_goods": {"keep": True, "back": False}.get(visit.text("goods")),
        "return_address": visit.text("return_address", LONGEST_NOTE),
        "note": _note(visit),
    }


def _note(visit: Visit) -> str:
    return visit.text("note", LONGEST_NOTE).strip()
