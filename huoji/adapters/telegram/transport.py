"""HTTP for python-telegram-bot over aiohttp, with errors that never show the token."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

import aiohttp
from aiohttp_socks import ProxyConnector
from telegram.error import NetworkError, TelegramError, TimedOut
from telegram.request import BaseRequest, RequestData

from huoji.adapters.ports import TooLarge

CALL_SECONDS = 15.0
FILE_SECONDS = 60.0


class Transport(BaseRequest):
    def __init__(self, token: str, proxy: str | None) -> None:
        self._token_spellings = (token.encode(), quote(token).encode())
        self._proxy = proxy
        self._session: aiohttp.ClientSession | None = None

    @property
    def read_timeout(self) -> float:
        return CALL_SECONDS

    async def initialize(self) -> None:
        """The session opens at the first call."""

    async def shutdown(self) -> None:
        if self._session:
            await self._session.close()

    async def do_request(
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        read_timeout: object = None,
        write_timeout: object = None,
        connect_timeout: object = None,
        pool_timeout: object = None,
    ) -> tuple[int, bytes]:
        seconds = FILE_SECONDS if request_data and request_data.contains_files else CALL_SECONDS
        limit = aiohttp.ClientTimeout(read_timeout if isinstance(read_timeout, int | float) else seconds)
        with self._without_token():
            async with self._open().request(method, url, data=_form(request_data), timeout=limit) as response:
                # A gateway's error page may quote the address, and the library logs such pages.
                return response.status, self._redact(await response.read())

    async def fetch(self, url: str, max_bytes: int) -> bytes:
        """A file's content, abandoned as soon as it passes `max_bytes`."""
        content = bytearray()
        with self._without_token():
            async with self._open().get(url, timeout=aiohttp.ClientTimeout(FILE_SECONDS)) as response:
                response.raise_for_status()
                async for chunk in response.content.iter_any():
                    content += chunk
                    if len(content) > max_bytes:
                        raise TooLarge
        return bytes(content)

    def _open(self) -> aiohttp.ClientSession:
        if self._session is None:
            self._session = _session_through(self._proxy)
        return self._session

    @contextmanager
    def _without_token(self) -> Iterator[None]:
        try:
            yield
        except (TelegramError, TooLarge):
            raise
        except TimeoutError:
            raise TimedOut from None
        except Exception as error:
            raise NetworkError(self._redact(f"{type(error).__name__}: {error}".encode()).decode()) from None

    def _redact(self, text: bytes) -> bytes:
        for token in self._token_spellings:
            text = text.replace(token, b"<token>")
        return text


def _session_through(proxy: str | None) -> aiohttp.ClientSession:
    if not proxy or proxy.startswith(("http://", "https://")):
        return aiohttp.ClientSession(proxy=proxy or None)
    try:
        # The proxy resolves names: where one is needed, local DNS is rarely right about Telegram.
        connector = ProxyConnector.from_url(proxy.replace("socks5h://", "socks5://"), rdns=True)
    except ValueError:
        raise NetworkError("TELEGRAM_PROXY must look like http://host:port or socks5://host:port") from None
    return aiohttp.ClientSession(connector=connector)


def _form(request: RequestData | None) -> Any:
    if request is None:
        return None
    if not request.contains_files:
        return request.json_parameters
    form = aiohttp.FormData(request.json_parameters)
    for field, (name, content, mime) in request.multipart_data.items():
        form.add_field(field, content, filename=name, content_type=mime)
    return form
