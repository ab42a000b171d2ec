"""What every request passes through: the session, the role, the size, the CSRF token, and the headers."""

import hmac
import re
from urllib.parse import urlencode

from aiohttp import web

from huoji.bot.core import Core
from huoji.console.display import Words
from huoji.console.problem import Problem
from huoji.console.routes import Route
from huoji.console.sessions import Sessions, new_token
from huoji.console.visit import LANGUAGE_COOKIE, SESSION_COOKIE, Visit
from huoji.files.content import MEGABYTE
from huoji.messages import LANGUAGES, Language
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.refusal import Refusal

REFRESH_SECONDS = 3
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_TOKEN = re.compile(r"[\w-]{43}", re.ASCII)


async def serve_route(core: Core, route: Route, request: web.Request) -> web.Response:
    given = request.cookies.get(SESSION_COOKIE, "")
    words = Words(_language(request, core.home.config.language), core.home.config.time_zone)
    visit = Visit(request, core, words, given if _TOKEN.fullmatch(given) else new_token())
    visit.account = await Sessions(core.database).account_of(visit.token)
    try:
        response = await _admit(visit, route)
    except Problem as problem:
        response = await _refuse(visit, problem.in_words(words.language), problem.status)
    except Refusal as refusal:
        response = await _refuse(visit, words(f"refusal.{refusal.code}"), 409)
    except SourceUnavailable:
        response = await _refuse(visit, words("problem.orders_unavailable"), 503)
    # A form from another site arrives without the cookie. A new one would log its owner out.
    if visit.token != given and (route.method == "GET" or response.status < 400):
        visit.keep_token(response)
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response


async def _admit(visit: Visit, route: Route) -> web.Response:
    if route.access != "anyone":
        if visit.account is None and route.method == "GET":
            return visit.go_to(f"/console/login?{urlencode({'next': visit.request.raw_path})}")
        if visit.staff.role not in (route.access, "admin"):
            raise Problem("admins_only", 403)
    if route.method == "GET":
        if visit.account and "Huoji-Wait" in visit.request.headers:
            with visit.core.signals.listen("activity") as bell:
                await bell.wait(REFRESH_SECONDS)
        return await route.handler(visit)
    await _read_form(visit, route.max_bytes)
    try:
        if not hmac.compare_digest(visit.text("csrf").encode(), visit.csrf.encode()):
            raise Problem("stale_form", 403)
        response = await route.handler(visit)
    finally:
        for value in visit.form.values():
            if isinstance(value, web.FileField):
                value.file.close()
    visit.core.signals.ring("outbox")
    visit.core.signals.ring("activity")
    return response


async def _read_form(visit: Visit, max_bytes: int) -> None:
    too_large = Problem("too_large", 413, megabytes=max_bytes // MEGABYTE)
    if (visit.request.content_length or 0) > max_bytes:
        raise too_large
    try:
        visit.form = await visit.request.clone(client_max_size=max_bytes).post()
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except (ValueError, LookupError):
        raise Problem("bad_form", 400) from None


async def _refuse(visit: Visit, message: str, status: int) -> web.Response:
    if visit.is_scripted:
        return web.Response(text=message, status=status, headers={"Huoji-Problem": "1"})
    response = await visit.page("problem", message=message)
    response.set_status(status)
    return response


def _language(request: web.Request, shops: Language) -> Language:
    """The one they chose, else their browser's, else the shop's."""
    wanted = [
        request.cookies.get(LANGUAGE_COOKIE, ""),
        *request.headers.get("Accept-Language", "").split(","),
    ]
    spoken = (language for each in wanted for language in LANGUAGES if each.strip().startswith(language))
    return next(spoken, shops)
