"""The server's port and connections, which stay open while the application behind them is replaced."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, cast

from aiohttp import web

from huoji.config.errors import SetupError

BACKLOG = 2048
FINISH_SECONDS = 5


class Listener:
    """Hands each request to the application that began serving last."""

    def __init__(self, host: str, port: int) -> None:
        self._host, self._port = host, port
        self._runner: web.ServerRunner | None = None
        self._application: web.Application
        self._latest: web.Server
        self._in_flight: dict[asyncio.Task[Any], web.Application] = {}

    @asynccontextmanager
    async def serving(self, application: web.Application) -> AsyncIterator[None]:
        """On leaving, its requests get a moment to finish. The port closes unless another has taken over."""
        mine = web.AppRunner(application)
        await mine.setup()
        self._application, self._latest = application, cast(web.Server, mine.server)
        try:
            if self._runner is None:
                await self._open()
            yield
        finally:
            await mine.cleanup()
            if self._application is application and self._runner:
                await self._runner.cleanup()
            elif requests := self._requests_of(application):
                await asyncio.wait(requests, timeout=FINISH_SECONDS)
                for request in self._requests_of(application):
                    request.cancel()

    async def stop_accepting(self, application: web.Application) -> None:
        """Does nothing if another application has taken over."""
        if self._runner and self._application is application:
            for site in self._runner.sites:
                await site.stop()

    async def _open(self) -> None:
        # No access log: a WeChat callback's address and a set-up link are credentials.
        server = web.Server(
            self._handle, request_factory=lambda *parts: self._latest.request_factory(*parts), access_log=None
        )
        self._runner = web.ServerRunner(server, shutdown_timeout=FINISH_SECONDS)
        await self._runner.setup()
        try:
            await web.TCPSite(self._runner, self._host, self._port, backlog=BACKLOG).start()
        except OSError as error:
            place = f"{self._host}:{self._port} ({error.strerror})"
            raise SetupError(f"Cannot listen on {place}. Change HUOJI_PORT or HUOJI_HOST.") from error

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        task = cast("asyncio.Task[Any]", asyncio.current_task())
        self._in_flight[task] = self._application
        try:
            return await self._latest.request_handler(request)
        finally:
            del self._in_flight[task]

    def _requests_of(self, application: web.Application) -> list[asyncio.Task[Any]]:
        return [task for task, owner in self._in_flight.items() if owner is application]
