"""Chooses where a shop's orders come from."""

from datetime import tzinfo

from huoji.integrations.order_api import HttpOrders
from huoji.integrations.shopify.client import Store
from huoji.integrations.shopify.orders import ShopifyOrders
from huoji.shop.options import OrderOptions
from huoji.shop.orders.source import OrderSource


def live_source(
    options: OrderOptions, api_token: str = "", zone: tzinfo | None = None, shopify: Store | None = None
) -> OrderSource | None:
    """None for a shop that imports its orders from files."""
    if shopify:
        return ShopifyOrders(shopify, timeout_seconds=options.api_timeout_seconds, zone=zone)
    if options.api_url:
        return HttpOrders(options.api_url, api_token, timeout_seconds=options.api_timeout_seconds, zone=zone)
    return None
