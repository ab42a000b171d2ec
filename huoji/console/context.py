"""One request to the console: who is asking, what they sent, and the ways to answer."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, TypeVar
from urllib.parse import quote

from aiohttp import web
from multidict import MultiDict, MultiDictProxy

from huoji.config.shop import ShopConfig
from huoji.console.accounts import Account
from huoji.console.display import TEMPLATES, Translator
from huoji.console.problem import Problem
from huoji.console.services import ConsoleServices
from huoji.console.sessions import SESSION_LASTS
from huoji.console.wording import WORDING
from huoji.files.disk import room_at
from huoji.shop.references import digest
from huoji.store.space import is_full

SESSION_COOKIE, LANGUAGE_COOKIE, NOTICE_COOKIE = "huoji_session", "huoji_language", "huoji_notice"
PAGE_SIZE = 50

Choice = TypeVar("Choice", bound=str)


@dataclass
class RequestContext:
    request: web.Request
    services: ConsoleServices
    config: ShopConfig
    """The settings as they were when the request arrived."""
    t: Translator
    token: str
    """The session's. Before a login it names no session, and only ties the form to this browser."""
    account: Account | None = None
    form: MultiDictProxy[Any] = field(default_factory=lambda: MultiDictProxy(MultiDict()))

    @property
    def staff(self) -> Account:
        if self.account is None:
            raise Problem("logged_out", 401)
        return self.account

    @property
    def csrf(self) -> str:
        return digest(f"csrf {self.token}")

    @property
    def is_scripted(self) -> bool:
        """Asked by the page's script, which shows a problem beside the form and so loses nothing typed."""
        return "Huoji-Script" in self.request.headers

    @property
    def is_refresh(self) -> bool:
        """The script wants only the page's live parts."""
        return self.is_scripted and self.request.method == "GET"

    def part(self, name: str) -> str:
        return _clean(self.request.match_info[name])

    def query(self, name: str) -> str:
        return _clean(self.request.query.get(name, "")).strip()

    def query_choice(self, name: str, choices: Sequence[Choice]) -> Choice:
        """The first choice is the default."""
        return next((choice for choice in choices if choice == self.query(name)), choices[0])

    def query_number(self, name: str) -> int:
        return int(text) if re.fullmatch("[0-9]{1,15}", text := self.query(name)) else 0

    @property
    def offset(self) -> int:
        return self.query_number("page") * PAGE_SIZE

    def texts(self, name: str) -> list[str]:
        return [_clean(value) for value in self.form.getall(name, ()) if isinstance(value, str)]

    def text(self, name: str, longest: int | None = None) -> str:
        text = next(iter(self.texts(name)), "")
        if longest and len(text) > longest:
            raise Problem("too_long", longest=longest)
        return text

    def choice(self, name: str, choices: Sequence[Choice]) -> Choice:
        for choice in choices:
            if choice == self.text(name):
                return choice
        raise Problem("bad_form", 400)

    async def files(self, name: str, *, required: bool = True) -> list[tuple[str, bytes]]:
        fields = [each for each in self.form.getall(name, ()) if isinstance(each, web.FileField)]
        if required and not fields:
            raise Problem("no_file")
        return [(_clean(each.filename), await asyncio.to_thread(each.file.read)) for each in fields]

    def link(self, **changes: object) -> str:
        """This page with another query."""
        return str(self.request.rel_url.update_query({name: str(value) for name, value in changes.items()}))

    def fragment(self, template: str, /, **values: object) -> web.Response:
        known = {"context": self, "t": self.t, "me": self.account, "config": self.config}
        html = TEMPLATES.get_template(f"{template}.html").render(known | values, page_size=PAGE_SIZE)
        return web.Response(text=html, content_type="text/html")

    async def page(self, template: str, /, **values: object) -> web.Response:
        if self.account:
            values["waiting"] = asdict(await self.services.inbox.waiting(self.account.name))
            values["checklist"] = await self.services.checklist.progress() if self.account.is_admin else None
            values["pauses"] = await self.services.shop.pause_switches.paused()
            values["disk_is_full"] = await is_full(self.services.database)
            values["room"] = await asyncio.to_thread(room_at, self.services.follower.started_with.data)
        key = "" if self.is_refresh else self.request.cookies.get(NOTICE_COOKIE, "")
        notice = WORDING.entries[self.t.language].get(f"done.{key}")
        response = self.fragment(template, notice=notice, **values)
        if key:
            response.del_cookie(NOTICE_COOKIE, path="/console")
        return response

    def go_to(self, location: str, done: str = "") -> web.Response:
        """`done` is the key of what the next page says was done."""
        response = web.Response(status=204 if self.is_scripted else 303, headers={"Location": location})
        if done:
            self.set_cookie(response, NOTICE_COOKIE, done, 60)
        return response

    def set_cookie(self, response: web.StreamResponse, name: str, value: str, seconds: int) -> None:
        secure = self.services.public_url.startswith("https://")
        # Lax, so that a link in a staff chat opens without another login.
        response.set_cookie(
            name, value, max_age=seconds, path="/console", httponly=True, samesite="Lax", secure=secure
        )

    def keep_token(self, response: web.StreamResponse) -> None:
        self.set_cookie(response, SESSION_COOKIE, self.token, int(SESSION_LASTS.total_seconds()))


def download(name: str, content: bytes) -> web.Response:
    """A file that the browser saves and never opens."""
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name[-150:], safe='')}"}
    return web.Response(body=content, content_type="application/octet-stream", headers=headers)


def _clean(text: str) -> str:
    """What both databases can store, with a browser's line ends made plain."""
    return text.encode(errors="replace").decode().replace("\0", "").replace("\r\n", "\n")
