"""What the app is allowed to read."""

from huoji.integrations.shopify import queries
from huoji.integrations.shopify.client import ShopifyClient
from huoji.integrations.shopify.wire import Wire


class _Shop(Wire):
    name: str


class _Scope(Wire):
    handle: str


class _Installation(Wire):
    access_scopes: list[_Scope]


class Access(Wire):
    shop: _Shop
    current_app_installation: _Installation

    def may_read(self, what: str) -> bool:
        """A scope to write includes reading."""
        scopes = {each.handle for each in self.current_app_installation.access_scopes}
        return not scopes.isdisjoint((f"read_{what}", f"write_{what}"))


async def read_access(client: ShopifyClient) -> Access:
    return await client.query(Access, queries.ACCESS)
