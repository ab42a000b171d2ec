"""Sends queries to one store: its token, its rate limit and its errors."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any, TypeVar

import aiohttp
from pydantic import BaseModel, Field, ValidationError

from huoji import clock
from huoji.integrations.shopify.queries import API_VERSION
from huoji.integrations.shopify.wire import Wire
from huoji.shop.orders.model import SourceUnavailable

MAX_RESPONSE_BYTES = 10_000_000
BACKGROUND_SECONDS = 60
THROTTLED_PAUSE_SECONDS = 1.0
PERSONAL_FIELDS = frozenset(
    {"email", "phone", "customer", "customerByIdentifier", "shippingAddress", "billingAddress"}
)
"""An order can be read without these, which need a scope and an approval of their own."""

Model = TypeVar("Model", bound=BaseModel)


class AccessDenied(SourceUnavailable):
    """The app lacks a scope, or access to protected customer data."""


@dataclass(frozen=True)
class Store:
    """Either `access_token`, or `client_id` and `client_secret`."""

    domain: str
    access_token: str = field(default="", repr=False)
    client_id: str = ""
    client_secret: str = field(default="", repr=False)
    api_url: str = ""


class _Grant(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: float | None = Field(None, gt=0, le=10**9)


class _Bucket(Wire):
    maximum_available: float
    currently_available: float
    restore_rate: float = Field(gt=0)

    def seconds_until(self, points: float) -> float:
        return max(0, points - self.currently_available) / self.restore_rate


class _Cost(Wire):
    requested_query_cost: float = 0
    throttle_status: _Bucket | None = None


class _Extensions(Wire):
    cost: _Cost = _Cost()
    code: str = ""


class _Error(Wire):
    message: str = ""
    path: tuple[str | int, ...] = ()
    extensions: _Extensions = _Extensions()

    @property
    def is_denial(self) -> bool:
        return self.extensions.code == "ACCESS_DENIED"


class _Answer(Wire):
    data: dict[str, Any] | None = None
    errors: tuple[_Error, ...] = ()
    extensions: _Extensions = _Extensions()


class ShopifyClient:
    def __init__(self, store: Store, timeout_seconds: float) -> None:
        self._store = store
        self._url = store.api_url or f"https://{store.domain}"
        self._timeout_seconds = timeout_seconds
        self._session: aiohttp.ClientSession | None = None
        self._token = ""
        self._renew_at: float | None = None
        self._renewing = asyncio.Lock()
        self.denied: set[str] = set()
        """The personal fields that Shopify has withheld so far."""

    async def query(
        self, shape: type[Model], query: str, *, background: bool = False, **variables: object
    ) -> Model:
        """Waits out the rate limit where the time-out allows. Raises `SourceUnavailable`.

        A `background` query may wait longer, and leaves most of the limit to customers' look-ups.
        """
        seconds = BACKGROUND_SECONDS if background else self._timeout_seconds
        try:
            async with asyncio.timeout(seconds):
                answer = await self._answer({"query": query, "variables": variables}, seconds)
        except (aiohttp.ClientError, TimeoutError) as error:
            raise SourceUnavailable(f"Shopify did not answer ({type(error).__name__})") from None
        self._check(answer.errors)
        if background and (bucket := answer.extensions.cost.throttle_status):
            await asyncio.sleep(min(bucket.seconds_until(bucket.maximum_available * 0.75), seconds))
        return _parse(shape, answer.data)

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def _answer(self, request: Mapping[str, object], seconds: float) -> _Answer:
        deadline, refused = time.monotonic() + seconds, ""
        while True:
            token = await self._access_token(refused)
            response, body = await self._post(
                f"/admin/api/{API_VERSION}/graphql.json",
                json=request,
                headers={"X-Shopify-Access-Token": token},
            )
            if response.status == HTTPStatus.UNAUTHORIZED and self._store.client_id and not refused:
                refused = token
                continue
            if response.status == HTTPStatus.TOO_MANY_REQUESTS:
                pause = _retry_after(response)
            elif response.status != HTTPStatus.OK:
                raise SourceUnavailable(self._explain(response.status))
            else:
                answer = _parse(_Answer, body)
                if not any(error.extensions.code == "THROTTLED" for error in answer.errors):
                    return answer
                cost = answer.extensions.cost
                bucket = cost.throttle_status
                pause = bucket.seconds_until(cost.requested_query_cost) if bucket else THROTTLED_PAUSE_SECONDS
            if time.monotonic() + pause >= deadline:
                raise SourceUnavailable("Shopify's rate limit for this app is used up for the moment")
            await asyncio.sleep(max(pause, 0.05))

    async def _access_token(self, refused: str) -> str:
        store = self._store
        if not store.client_id:
            return store.access_token
        async with self._renewing:
            if self._token in ("", refused) or (self._renew_at and self._renew_at <= clock.monotonic()):
                credentials = {"client_id": store.client_id, "client_secret": store.client_secret}
                response, body = await self._post(
                    "/admin/oauth/access_token", data={"grant_type": "client_credentials", **credentials}
                )
                if response.status != HTTPStatus.OK:
                    is_refusal = response.status in (400, 401, 403)
                    raise SourceUnavailable(self._explain(401 if is_refusal else response.status))
                grant = _parse(_Grant, body)
                self._token, life = grant.access_token, grant.expires_in
                self._renew_at = clock.monotonic() + life * 0.9 if life else None
            return self._token

    async def _post(self, path: str, **request: Any) -> tuple[aiohttp.ClientResponse, bytes]:
        self._session = self._session or aiohttp.ClientSession()
        async with self._session.post(self._url + path, allow_redirects=False, **request) as response:
            body = bytearray()
            async for chunk in response.content.iter_any():
                body += chunk
                if len(body) > MAX_RESPONSE_BYTES:
                    raise SourceUnavailable("Shopify's answer is larger than 10 MB")
            return response, bytes(body)

    def _check(self, errors: Sequence[_Error]) -> None:
        """Any other error may have left a gap, such as an order's refunds, so nothing is taken."""
        for error in errors:
            withheld = [str(part) for part in error.path if part in PERSONAL_FIELDS]
            if not (error.is_denial and withheld):
                kind = AccessDenied if error.is_denial else SourceUnavailable
                raise kind(f"Shopify refused the query: {error.message[:300].rstrip('.')}")
            self.denied.add(withheld[0])

    def _explain(self, status: int) -> str:
        credentials = (
            "check SHOPIFY_CLIENT_ID and SHOPIFY_CLIENT_SECRET, that the app is installed, "
            "and that the app and the store belong to one organisation"
            if self._store.client_id
            else "check SHOPIFY_ACCESS_TOKEN"
        )
        causes = {
            401: credentials,
            402: "the store is frozen until its bill is paid",
            404: f"check that {self._store.domain} is the store's domain",
            423: "the store is locked",
        }
        return (
            f"Shopify answered {status}: {causes[status]}"
            if status in causes
            else f"Shopify answered {status}"
        )


def _retry_after(response: aiohttp.ClientResponse) -> float:
    try:
        return float(response.headers.get("Retry-After", THROTTLED_PAUSE_SECONDS))
    except ValueError:
        return THROTTLED_PAUSE_SECONDS


def _parse(shape: type[Model], given: object) -> Model:
    try:
        return shape.model_validate_json(given) if isinstance(given, bytes) else shape.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the body"
        raise SourceUnavailable(f"Shopify's answer is wrong in {place}: {first['msg']}") from None
