"""The database's tables, one module an area. Each change to them needs a migration."""

from huoji.store.tables import knowledge, memory, messaging, orders, products, search, settings, shop, staff
from huoji.store.tables.base import metadata

__all__ = [
    "knowledge",
    "memory",
    "messaging",
    "metadata",
    "orders",
    "products",
    "search",
    "settings",
    "shop",
    "staff",
]
