"""Checks the connection to Shopify, and what the app may read there."""

from huoji.integrations.shopify.access import read_access
from huoji.integrations.shopify.client import AccessDenied
from huoji.integrations.shopify.orders import ShopifyOrders
from huoji.ops.doctor.findings import Finding, Findings
from huoji.shop.orders.model import SourceUnavailable

_SWITCH_ON = (
    "In the Dev Dashboard, under the app's Settings → Access requests, switch on protected customer data "
    "with name, e-mail, phone and address."
)
_WITHOUT_SCOPE = {
    "customers": "a linked customer's orders cannot be listed",
    "products": "prices and stock are not copied",
    "all_orders": "orders over 60 days old cannot be found",
}


async def check_store(source: ShopifyOrders) -> Findings:
    try:
        access = await read_access(source.client)
        if not access.may_read("orders"):
            yield Finding("failed", "The Shopify app lacks the scope read_orders. See docs/orders.md.")
            return
        latest = await source.latest()
    except AccessDenied as error:
        yield Finding("failed", f"{error}. {_SWITCH_ON}")
        return
    except SourceUnavailable as error:
        yield Finding("failed", f"{error}. See docs/orders.md.")
        return
    yield Finding("ok", f"Shopify answers for {access.shop.name}")
    if denied := source.client.denied - (set() if access.may_read("customers") else {"customer"}):
        fields = ", ".join(sorted(denied))
        yield Finding(
            "failed",
            f"Shopify denies customer data ({fields}), so buyers cannot prove an order. {_SWITCH_ON}",
        )
    elif not latest:
        yield Finding("warning", "Shopify shows no order, so access to customer data is unchecked.")
    elif not any(order.email or order.phone for order in latest):
        text = "Shopify's latest orders have no e-mail address or phone number, so no buyer can prove one."
        yield Finding("warning", f"{text} {_SWITCH_ON}")
    for scope, loss in _WITHOUT_SCOPE.items():
        if not access.may_read(scope):
            yield Finding("warning", f"The Shopify app lacks the scope read_{scope}, so {loss}.")
