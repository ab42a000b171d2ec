"""How a page says where it is and who may use it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from aiohttp import web

from huoji.console.context import RequestContext
from huoji.files.content import MEGABYTE

Access = Literal["anyone", "agent", "admin"]
Handler = Callable[[RequestContext], Awaitable[web.Response]]

ID = "{id:[0-9]{1,15}}"
"""The part of a path that is a row's id."""


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    access: Access
    max_bytes: int
    handler: Handler


class Routes(list[Route]):
    """A module's routes below /console. Each must state its access, so that none is open by oversight."""

    def get(self, path: str, access: Access) -> Callable[[Handler], Handler]:
        return self._adder("GET", path, access, MEGABYTE)

    def post(self, path: str, access: Access, max_bytes: int = MEGABYTE) -> Callable[[Handler], Handler]:
        return self._adder("POST", path, access, max_bytes)

    def _adder(self, method: str, path: str, access: Access, max_bytes: int) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            self.append(Route(method, f"/console{path}", access, max_bytes, handler))
            return handler

        return add
