"""The refund ledger. Every change is an admin's, since each one moves money nearer to leaving."""

import asyncio
from typing import Any, get_args

from aiohttp import web

from huoji import clock
from huoji.console.context import PAGE_SIZE, RequestContext, download
from huoji.console.display import link_to
from huoji.console.export import refunds_csv
from huoji.console.problem import Problem, found
from huoji.console.routes import Routes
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
async def refunds_page(context: RequestContext) -> web.Response:
    view = context.query_choice("view", list(VIEWS))
    refunds = await context.services.shop.refunds.listing(
        statuses=VIEWS[view], limit=PAGE_SIZE + 1, offset=context.offset
    )
    return await context.page("refunds", refunds=refunds, view=view, views=VIEWS)


@routes.get("/do-not-ship", "agent")
async def do_not_ship_page(context: RequestContext) -> web.Response:
    refunds = await context.services.shop.refund_reports.do_not_ship()
    return await context.page("refunds", refunds=refunds, view="do_not_ship", views=VIEWS)


@routes.get("/refunds.csv", "admin")
async def export(context: RequestContext) -> web.Response:
    statuses = VIEWS.get(context.query("view"), ())
    # By reference, since a refund made meanwhile moves the others down a place.
    refunds: dict[str, Refund] = {}
    offset = 0
    while batch := await context.services.shop.refunds.listing(
        statuses=statuses, limit=EXPORT_BATCH, offset=offset
    ):
        refunds |= {refund.reference: refund for refund in batch}
        offset += len(batch)
    table = await asyncio.to_thread(refunds_csv, refunds.values(), context.t)
    return download(f"refunds-{clock.now().astimezone(context.t.zone):%Y-%m-%d}.csv", table)


@routes.get("/refunds/{reference}", "agent")
async def refund_page(context: RequestContext) -> web.Response:
    shop = context.services.shop
    refund = found(await shop.refunds.get(context.part("reference")))
    try:
        order = await shop.orders.get(refund.order_id)
    except SourceUnavailable:
        order = None
    return await context.page(
        "refund", refund=refund, order=order, trail=await shop.refund_reports.trail(refund.reference)
    )


@routes.post("/refunds/{reference}/approve", "admin")
async def approve(context: RequestContext) -> web.Response:
    desk = context.services.shop.staff_refunds
    refund = found(await context.services.shop.refunds.get(context.part("reference")))
    await desk.approve(refund.reference, context.staff.name, **_terms(context, refund.currency))
    return context.go_to(link_to("refunds", refund.reference), "approved")


@routes.post("/refunds/{reference}/{step:decline|stopped|returned|paid}", "admin")
async def record_step(context: RequestContext) -> web.Response:
    desk = context.services.shop.staff_refunds
    steps = {
        "decline": desk.decline,
        "stopped": desk.mark_stopped,
        "returned": desk.mark_returned,
        "paid": desk.mark_paid,
    }
    refund = await steps[context.part("step")](
        context.part("reference"), context.staff.name, note=_note(context)
    )
    return context.go_to(link_to("refunds", refund.reference), "recorded")


@routes.post("/orders/{order_id:[^/]+}/refund", "admin")
async def start(context: RequestContext) -> web.Response:
    shop = context.services.shop
    order = found(await shop.orders.get(context.part("order_id")))
    if not context.text("key"):
        raise Problem("bad_form", 400)
    key = digest(f"console {order.order_id} {context.text('key')}")[:32]
    refund = await shop.staff_refunds.start(
        order.order_id, context.staff.name, key=key, **_terms(context, order.currency)
    )
    return context.go_to(link_to("refunds", refund.reference), "refund_made")


def _terms(context: RequestContext, currency: str) -> dict[str, Any]:
    try:
        amount = parse_amount(context.text("amount"), currency)
    except BadAmount:
        raise Problem("bad_amount", currency=currency) from None
    return {
        "amount": amount,
        "keep_goods": {"keep": True, "back": False}.get(context.text("goods")),
        "return_address": context.text("return_address", LONGEST_NOTE),
        "note": _note(context),
    }


def _note(context: RequestContext) -> str:
    return context.text("note", LONGEST_NOTE).strip()
