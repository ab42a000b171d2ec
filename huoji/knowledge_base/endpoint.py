"""A JSON endpoint that search can do without: after a failure it is left alone for a while."""

from datetime import timedelta
from typing import TypeVar

import aiohttp
import structlog
from aiohttp_socks import ProxyConnectionError, ProxyConnector, ProxyError, ProxyTimeoutError
from pydantic import BaseModel, ValidationError

from huoji import clock
from huoji.proxies import proxy_for, without_password

REST = timedelta(seconds=30)
Answer = TypeVar("Answer", bound=BaseModel)

log = structlog.get_logger()


class EndpointFailed(Exception):
    pass


class Endpoint:
    def __init__(self, base_url: str, path: str, api_key: str | None, timeout: float) -> None:
        self._url = f"{base_url.rstrip('/').removesuffix(path)}{path}"
        self._path = path
        self._proxy = proxy_for(self._url)
        self._by_socks = (self._proxy or "").startswith("socks")
        self._headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._timeout = aiohttp.ClientTimeout(total=timeout)
        self._session: aiohttp.ClientSession | None = None
        self._rest = clock.Timer()
        self._reason = ""

    async def post(self, body: dict[str, object], shape: type[Answer]) -> Answer:
        if self._rest.is_running:
            raise EndpointFailed(self._reason)
        self._session = self._session or aiohttp.ClientSession(
            timeout=self._timeout, connector=self._connector()
        )
        try:
            proxy = None if self._by_socks else self._proxy
            async with self._session.post(
                self._url, json=body, headers=self._headers, proxy=proxy
            ) as response:
                if response.ok:
                    return shape.model_validate_json(await response.read())
                reason = f"answered with HTTP {response.status}"
        except ValidationError:
            reason = "answered in an unknown shape"
        except TimeoutError:
            reason = "did not answer in time"
        except (
            aiohttp.ClientError,
            ValueError,
            ProxyError,
            ProxyConnectionError,
            ProxyTimeoutError,
        ) as failure:
            reason = f"could not be reached ({type(failure).__name__})"
        if self._proxy:
            reason += f" through the proxy {without_password(self._proxy)}"
        self._reason = f"The {self._path} endpoint {reason}."
        self._rest.start(REST)
        log.warning("Search goes on without an endpoint.", reason=self._reason)
        raise EndpointFailed(self._reason)

    def _connector(self) -> ProxyConnector | None:
        if not (self._proxy and self._by_socks):
            return None
        return ProxyConnector.from_url(self._proxy.replace("socks5h://", "socks5://"), rdns=True)

    async def close(self) -> None:
        if self._session:
            await self._session.close()
