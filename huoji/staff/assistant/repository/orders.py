"""Imported orders with the ledger laid over them: `huoji.shop.orders.view.lay_over`, in SQL."""

from sqlalchemy import ColumnElement, and_, case, func, or_, select

from huoji.shop.refunds.model import VOID, WITH_STAFF
from huoji.store.tables.orders import current_orders
from huoji.store.tables.shop import refund_balances, refunds


def _total(condition: ColumnElement[bool]) -> ColumnElement[int]:
    return func.sum(case((condition, refunds.c.amount), else_=0))


_cancels_items = or_(
    and_(refunds.c.kind == "cancel", refunds.c.status.in_(("awaiting_payment", "processing", "paid"))),
    and_(refunds.c.kind == "stop_parcel", refunds.c.goods_back, refunds.c.status.not_in(VOID)),
)
_ledger = (
    select(
        refunds.c.order_key,
        refund_balances.c.elsewhere,
        _total(refunds.c.status == "paid").label("paid_back"),
        _total(refunds.c.status.not_in((*WITH_STAFF, *VOID))).label("reported"),
        _total(_cancels_items).label("cancelled"),
        _total(and_(_cancels_items, ~refunds.c.partial)).label("cancelled_whole"),
    )
    .join_from(refunds, refund_balances)
    .group_by(refunds.c.order_key, refund_balances.c.elsewhere)
    .subquery("ledger")
)
_beyond_reported = current_orders.c.already_refunded - func.coalesce(_ledger.c.reported, 0)
_elsewhere = case((_ledger.c.elsewhere > _beyond_reported, _ledger.c.elsewhere), else_=_beyond_reported)
_refunded = func.coalesce(_ledger.c.paid_back, 0) + _elsewhere

orders = (
    select(
        *(column for column in current_orders.c if column.name != "status"),
        case(
            (current_orders.c.status == "refunded", "refunded"),
            (and_(_ledger.c.paid_back > 0, _refunded >= current_orders.c.paid), "refunded"),
            (or_(_ledger.c.cancelled_whole > 0, _ledger.c.cancelled >= current_orders.c.paid), "cancelled"),
            else_=current_orders.c.status,
        ).label("status"),
        case((current_orders.c.status == "refunded", current_orders.c.paid), else_=_refunded).label(
            "refunded"
        ),
    )
    .outerjoin_from(current_orders, _ledger, _ledger.c.order_key == current_orders.c.order_key)
    .subquery("laid_over")
)
