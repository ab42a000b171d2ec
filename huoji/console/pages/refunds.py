"""The refund ledger. Every change is an admin's, since each one moves money nearer to leaving."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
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
from huoji.shop.refunds.conflicts import newly_refunded
from huoji.shop.refunds.model import FINAL, Refund, RefundStatus

LONGEST_NOTE, LONGEST_SEARCH = 1000, 200
VIEWS: dict[str, tuple[RefundStatus, ...]] = {
    "open": tuple(status for status in get_args(RefundStatus) if status not in FINAL),
    "to_approve": ("awaiting_approval",),
    "to_pay": ("awaiting_payment",),
    "all": (),
}

routes = Routes()


@routes.get("/refunds", "agent")
async def refunds_page(context: RequestContext) -> web.Response:
    search = context.query("q")[:LONGEST_SEARCH]
    view = context.query_choice("view", ["all", *VIEWS] if search else list(VIEWS))
    refunds = await context.services.shop.refund_reports.search(
        search, statuses=VIEWS[view], limit=PAGE_SIZE + 1, offset=context.offset
    )
    return await context.page("refunds", refunds=refunds, view=view, views=VIEWS, search=search)


@routes.get("/do-not-ship", "agent")
async def do_not_ship_page(context: RequestContext) -> web.Response:
    refunds = await context.services.shop.refund_reports.do_not_ship()
    return await context.page("refunds", refunds=refunds, view="do_not_ship", views=VIEWS, search="")


@routes.get("/refunds.csv", "admin")
async def export(context: RequestContext) -> web.Response:
    statuses, search = VIEWS.get(context.query("view"), ()), context.query("q")[:LONGEST_SEARCH]
    rows = await context.services.shop.refund_reports.export(search, statuses)
    table = await asyncio.to_thread(refunds_csv, rows, context.t)
    return download(f"refunds-{clock.now().astimezone(context.t.zone):%Y-%m-%d}.csv", table)


@routes.get("/refunds/{reference}", "agent")
async def refund_page(context: RequestContext) -> web.Response:
    shop, order = context.services.shop, None
    refund = found(await shop.refunds.get(context.part("reference")))
    with suppress(SourceUnavailable):
        order = await shop.orders.get(refund.order_id)
    return await context.page(
        "refund",
        refund=refund,
        order=order,
        conflict=order and order.conflict_with(refund),
        newly_refunded=order and newly_refunded(order, refund),
        trail=await shop.refund_reports.trail(refund.reference),
    )


@routes.post("/refunds/{reference}/approve", "admin")
async def approve(context: RequestContext) -> web.Response:
    shop = context.services.shop
    refund = found(await shop.refunds.get(context.part("reference")))
    choices = _choices(context, refund.currency) | _step(context)
    await shop.staff_refunds.approve(
        refund.reference, context.staff.name, units=_units(context) or None, **choices
    )
    return context.go_to(link_to("refunds", refund.reference), "approved")


@routes.post("/refunds/{reference}/{step:decline|stopped|returned|paid|same|proceed}", "admin")
async def record_step(context: RequestContext) -> web.Response:
    staff = context.services.shop.staff_refunds
    steps: dict[str, Callable[..., Awaitable[Refund]]] = {
        "decline": partial(staff.decline, message=_message(context)),
        "stopped": staff.mark_stopped,
        "returned": staff.mark_returned,
        "paid": staff.mark_paid,
        "same": staff.confirm_same,
        "proceed": staff.proceed,
    }
    refund = await steps[context.part("step")](
        context.part("reference"), context.staff.name, **_step(context)
    )
    return context.go_to(link_to("refunds", refund.reference), "recorded")


@routes.post("/orders/{order_id:[^/]+}/refund", "admin")
async def start(context: RequestContext) -> web.Response:
    shop = context.services.shop
    order = found(await shop.orders.get(context.part("order_id")))
    if not context.text("key"):
        raise Problem("bad_form", 400)
    units = _units(context)
    refund = await shop.staff_refunds.start(
        order.order_id,
        context.staff.name,
        key=digest(f"console {order.order_id} {context.text('key')}")[:32],
        refunds_seen=_number(context, "refunds_seen"),
        units=units if any(units.values()) else None,
        note=_note(context),
        **_choices(context, order.currency),
    )
    return context.go_to(link_to("refunds", refund.reference), "refund_made")


def _choices(context: RequestContext, currency: str) -> dict[str, Any]:
    try:
        amount = parse_amount(context.text("amount"), currency)
    except BadAmount:
        raise Problem("bad_amount", currency=currency) from None
    return {
        "amount": amount,
        "keep_goods": {"keep": True, "back": False}.get(context.text("goods")),
        "return_address": context.text("return_address", LONGEST_NOTE),
        "message": _message(context),
    }


def _step(context: RequestContext) -> dict[str, Any]:
    return {"note": _note(context), "revision": _number(context, "revision")}


def _units(context: RequestContext) -> dict[str, int]:
    fields = [name for name in context.form if name.startswith("units.")]
    return {name.removeprefix("units."): _number(context, name) or 0 for name in fields}


def _number(context: RequestContext, name: str) -> int | None:
    if not re.fullmatch("[0-9]{0,9}", text := context.text(name).strip()):
        raise Problem("bad_form", 400)
    return int(text) if text else None


def _note(context: RequestContext) -> str:
    return context.text("note", LONGEST_NOTE).strip()


def _message(context: RequestContext) -> str:
    return context.text("message", LONGEST_NOTE).strip()
