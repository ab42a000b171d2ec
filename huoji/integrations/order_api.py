"""A shop's own order system, behind the contract in docs/order-api.md."""

from collections.abc import Mapping, Sequence
from datetime import tzinfo
from http import HTTPStatus
from typing import Annotated, Any, TypeVar
from urllib.parse import quote

import aiohttp
from pydantic import (
    AwareDatetime,
    BaseModel,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from huoji.integrations.product_api import HttpProducts, MinorUnits, ProductPage
from huoji.shop.orders.lines import settle_lines
from huoji.shop.orders.model import Item, Order, OrderStatus, Parcel, SourceUnavailable
from huoji.shop.orders.numbers import MAX_LENGTH, answers_to, order_key, with_number
from huoji.shop.orders.source import OrderSource, RefundAnswer
from huoji.shop.phones import country_code, is_mainland, likely_countries, real_phone

MAX_RESPONSE_BYTES = 1_000_000

Model = TypeVar("Model", bound=BaseModel)


def _or_none(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    try:
        return validate(value)
    except ValidationError:
        return None


# A server may have used the name of an optional field for something else before the contract had it.
_IfValid = WrapValidator(_or_none)


class WireItem(BaseModel, coerce_numbers_to_str=True):
    name: str
    quantity: int = 1
    variant: Annotated[str | None, _IfValid] = None
    sku: Annotated[str | None, _IfValid] = None
    paid: Annotated[MinorUnits | None, _IfValid] = None


class WireOrder(BaseModel, coerce_numbers_to_str=True):
    order_id: str = Field(min_length=1, max_length=MAX_LENGTH)
    customer_id: str | None = None
    customer_name: str | None = None
    phone: str | None = None
    country: Annotated[str | None, _IfValid] = None
    email: str | None = None
    items: tuple[WireItem, ...] = ()
    paid: MinorUnits
    postage: Annotated[MinorUnits | None, _IfValid] = None
    already_refunded: MinorUnits = 0
    currency: str = Field(pattern="^[A-Z]{3}$")
    status: OrderStatus
    ordered_at: AwareDatetime | None = None
    shipped_at: Annotated[AwareDatetime | None, _IfValid] = None
    delivered_at: AwareDatetime | None = None
    parcels: tuple[Parcel, ...] = ()

    def to_order(self, zone: tzinfo | None = None) -> Order:
        """The shop's time zone helps to place a phone number that has no country code."""
        named = (code,) if (code := country_code(self.country or "")) else ()
        phone = real_phone(self.phone or "", named, likely_countries(zone, self.currency))
        given = {name: value for name, value in self if value not in (None, "")}
        listed = (Item(**item.model_dump(exclude_none=True)) for item in self.items)
        items, postage = settle_lines(listed, self.paid, self.postage)
        return Order(**given | {"phone": phone, "items": items, "postage": postage})


class _OrderList(BaseModel):
    orders: list[WireOrder]


class HttpOrders(OrderSource):
    def __init__(
        self, url: str, token: str = "", *, timeout_seconds: float = 3, zone: tzinfo | None = None
    ) -> None:
        self._zone = zone
        self._url = url.rstrip("/")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._timeout = aiohttp.ClientTimeout(total=timeout_seconds)
        self._session: aiohttp.ClientSession | None = None
        self.payer = self
        self.product_source = HttpProducts(self._product_page)

    async def get(self, order_id: str) -> Order | None:
        return with_number(await self.matching(order_id), order_id)

    async def matching(self, number: str) -> Sequence[Order]:
        key = order_key(number)
        if len(key) > MAX_LENGTH or not key.strip("."):
            return []
        status, body = await self._call("GET", f"/orders/{quote(key, safe='')}")
        if status == HTTPStatus.NOT_FOUND:
            return []
        order = _parse(WireOrder, status, body).to_order(self._zone)
        # A system that matches loosely must not open one order under the number of another.
        return [order] if answers_to(order, number) else []

    async def find(
        self, *, customer_id: str | None = None, phone: str | None = None, limit: int = 10
    ) -> Sequence[Order]:
        asked = {"customer_id": customer_id, "phone": real_phone(phone or "")}
        found: dict[str, Order] = {}
        for name, value in asked.items():
            if value:
                answer = await self._call("GET", "/orders", params={name: value, "limit": limit})
                orders = (each.to_order(self._zone) for each in _parse(_OrderList, *answer).orders)
                found |= {order.order_id: order for order in orders if _has(order, name, value)}
        return sorted(found.values(), key=_age)[:limit]

    async def refund(self, key: str, request: Mapping[str, Any]) -> RefundAnswer:
        answer = await self._call("POST", "/refunds", json=dict(request), headers={"Idempotency-Key": key})
        return _parse(RefundAnswer, *answer)

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def _product_page(self, query: Mapping[str, str]) -> ProductPage | None:
        status, body = await self._call("GET", "/products", params=query)
        return None if status == HTTPStatus.NOT_FOUND and not query else _parse(ProductPage, status, body)

    async def _call(self, method: str, path: str, **request: Any) -> tuple[int, bytes]:
        self._session = self._session or aiohttp.ClientSession(headers=self._headers, timeout=self._timeout)
        try:
            async with self._session.request(
                method, self._url + path, allow_redirects=False, **request
            ) as response:
                body = b""
                async for chunk in response.content.iter_any():
                    body += chunk
                    if len(body) > MAX_RESPONSE_BYTES:
                        raise SourceUnavailable("The order system's answer is larger than 1 MB")
                return response.status, body
        except (aiohttp.ClientError, TimeoutError) as error:
            raise SourceUnavailable(f"The order system did not answer ({type(error).__name__})") from None


def _has(order: Order, name: str, value: str) -> bool:
    """Staff may look a phone number up without its country code."""
    if name == "phone" and order.phone.startswith("+") and not value.startswith("+"):
        return order.phone.endswith(value.lstrip("0")) and not is_mainland(value)
    return bool(getattr(order, name) == value)


def _age(order: Order) -> float:
    return -order.ordered_at.timestamp() if order.ordered_at else float("inf")


def _parse(model: type[Model], status: int, body: bytes) -> Model:
    if not 200 <= status < 300:
        raise SourceUnavailable(f"The order system answered {status}")
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the body"
        raise SourceUnavailable(f"The order system's answer is wrong in {place}: {first['msg']}") from None
