"""The shapes that all of Shopify's answers share."""

from decimal import Decimal
from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, Field
from pydantic.alias_generators import to_camel

from huoji.shop.money import to_major_units

Node = TypeVar("Node")
Amount = Annotated[Decimal, Field(ge=0, le=10**12)]


class Wire(BaseModel, alias_generator=to_camel):
    pass


class PageInfo(Wire):
    has_next_page: bool = False
    end_cursor: str | None = None


class Page(Wire, Generic[Node]):
    nodes: list[Node]
    page_info: PageInfo = PageInfo()

    @property
    def next(self) -> str | None:
        return self.page_info.end_cursor if self.page_info.has_next_page else None


def minor_units(amount: Decimal, currency: str) -> int:
    """Rounded, since Shopify allows decimals in some currencies that have none."""
    return round(amount / to_major_units(1, currency))


def plain_id(global_id: str) -> str:
    """The 123 of gid://shopify/Customer/123, as the admin and a theme's `customer.id` have it."""
    return global_id.rpartition("/")[2]
