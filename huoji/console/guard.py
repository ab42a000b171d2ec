"""What every request passes through: the session, the role, the size, the CSRF token, and the headers."""

import hmac
import re
from urllib.parse import urlencode

from aiohttp import web

from huoji.console.context import LANGUAGE_COOKIE, SESSION_COOKIE, RequestContext
from huoji.console.display import Translator
from huoji.console.problem import Problem
from huoji.console.routes import Route
from huoji.console.services import ConsoleServices
from huoji.console.sessions import new_token
from huoji.files.content import MEGABYTE
from huoji.messages import LANGUAGES, Language
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.refusal import Refusal
from huoji.store.database import is_out_of_space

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


async def serve_route(services: ConsoleServices, route: Route, request: web.Request) -> web.Response:
    given = request.cookies.get(SESSION_COOKIE, "")
    config = services.config.current
    words = Translator(_language(request, config.language), config.time_zone)
    context = RequestContext(
        request, services, config, words, given if _TOKEN.fullmatch(given) else new_token()
    )
    context.account = await services.sessions.account_of(context.token)
    try:
        response = await _admit(context, route)
    except Problem as problem:
        response = await _refuse(context, problem.in_words(words.language), problem.status)
    except Refusal as refusal:
        response = await _refuse(context, words(f"refusal.{refusal.code}"), 409)
    except SourceUnavailable:
        response = await _refuse(context, words("problem.orders_unavailable"), 503)
    except Exception as error:
        if not is_out_of_space(error):
            raise
        response = await _refuse(context, words("problem.disk_full"), 503)
    # A form from another site arrives without the cookie. A new one would log its owner out.
    if context.token != given and (route.method == "GET" or response.status < 400):
        context.keep_token(response)
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response


async def _admit(context: RequestContext, route: Route) -> web.Response:
    if route.access != "anyone":
        if context.account is None and route.method == "GET":
            return context.go_to(f"/console/login?{urlencode({'next': context.request.raw_path})}")
        if context.staff.role not in (route.access, "admin"):
            raise Problem("admins_only", 403)
    if route.method == "GET":
        if context.account and "Huoji-Wait" in context.request.headers:
            with context.services.signals.listen("activity") as subscription:
                await subscription.wait(REFRESH_SECONDS)
        return await route.handler(context)
    await _read_form(context, route.max_bytes)
    try:
        if not hmac.compare_digest(context.text("csrf").encode(), context.csrf.encode()):
            raise Problem("stale_form", 403)
        response = await route.handler(context)
    finally:
        for value in context.form.values():
            if isinstance(value, web.FileField):
                value.file.close()
    context.services.signals.notify("outbox")
    context.services.signals.notify("activity")
    return response


async def _read_form(context: RequestContext, max_bytes: int) -> None:
    too_large = Problem("too_large", 413, megabytes=max_bytes // MEGABYTE)
    if (context.request.content_length or 0) > max_bytes:
        raise too_large
    try:
        context.form = await context.request.clone(client_max_size=max_bytes).post()
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except (ValueError, LookupError):
        raise Problem("bad_form", 400) from None


async def _refuse(context: RequestContext, message: str, status: int) -> web.Response:
    if context.is_scripted:
        return web.Response(text=message, status=status, headers={"Huoji-Problem": "1"})
    response = await context.page("problem", message=message)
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
