"""Connects the services that hold a shop's orders and its parcels' scans."""

from huoji.config.errors import SetupError
from huoji.config.settings import Settings
from huoji.config.shop import ShopConfig
from huoji.integrations.kuaidi100 import API_URL, Kuaidi100
from huoji.integrations.order_sources import live_source
from huoji.integrations.shopify.client import Store
from huoji.shop.orders.source import OrderSource
from huoji.shop.parcels.model import ScanSource


def order_source(config: ShopConfig, settings: Settings) -> OrderSource | None:
    """None for a shop that imports its orders from files."""
    store = None
    if settings.shopify_shop:
        if config.orders.api_url:
            raise SetupError("Orders come from one place. Remove SHOPIFY_SHOP, or [orders] api_url.")
        store = Store(
            settings.shopify_shop,
            settings.shopify_access_token or "",
            settings.shopify_client_id or "",
            settings.shopify_client_secret or "",
            settings.shopify_api_url or "",
        )
    return live_source(config.orders, settings.huoji_order_api_token or "", config.time_zone, store)


def scan_source(settings: Settings) -> ScanSource | None:
    if settings.kuaidi100_customer and settings.kuaidi100_key:
        return Kuaidi100(
            settings.kuaidi100_customer, settings.kuaidi100_key, settings.kuaidi100_api_url or API_URL
        )
    return None
