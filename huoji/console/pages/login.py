"""Logging in and out, the set-up link, and one's own password and language."""

import re

from aiohttp import web

from huoji.adapters.web.addresses import caller_address
from huoji.console import passwords
from huoji.console.accounts import Account
from huoji.console.context import LANGUAGE_COOKIE, RequestContext
from huoji.console.problem import Problem
from huoji.console.routes import Routes
from huoji.console.sessions import new_token
from huoji.messages import LANGUAGES

A_YEAR = 365 * 24 * 3600

routes = Routes()


@routes.get("/login", "anyone")
async def login_page(context: RequestContext) -> web.Response:
    if context.account:
        return context.go_to(_within_console(context.query("next")))
    return await context.page("login", has_accounts=bool(await context.services.accounts.listing()))


@routes.post("/login", "anyone")
async def log_in(context: RequestContext) -> web.Response:
    account = await _checked(context, context.text("name"), context.text("password"))
    if account is None:
        raise Problem("wrong_login", 401)
    return await _let_in(context, account, _within_console(context.text("next")))


@routes.post("/logout", "agent")
async def log_out(context: RequestContext) -> web.Response:
    await context.services.sessions.end(context.token)
    context.token = new_token()
    return context.go_to("/console/login")


@routes.get("/setup/{token}", "anyone")
async def setup_page(context: RequestContext) -> web.Response:
    invited = await context.services.accounts.invited_by(context.part("token"))
    return await context.page("setup", invited=invited, shortest=passwords.SHORTEST)


@routes.post("/setup/{token}", "anyone")
async def set_up(context: RequestContext) -> web.Response:
    accounts = context.services.accounts
    is_first = not await accounts.listing()
    account = await accounts.use_link(context.part("token"), context.text("name"), _new_password(context))
    if is_first:
        await context.services.checklist.mark()
    # A shop that has documents already answers, so the checklist's banner is enough.
    is_empty = is_first and not await context.services.knowledge.documents()
    return await _let_in(context, account, "/console/start" if is_empty else "/console", "welcome")


@routes.post("/password", "agent")
async def change_password(context: RequestContext) -> web.Response:
    password = _new_password(context)
    if not await _checked(context, context.staff.name, context.text("current")):
        raise Problem("wrong_password")
    await context.services.accounts.set_password(context.staff, password)
    return await _let_in(context, context.staff, "/console/settings", "password")


@routes.post("/language", "anyone")
async def choose_language(context: RequestContext) -> web.Response:
    response = context.go_to(_within_console(context.text("next")))
    context.set_cookie(response, LANGUAGE_COOKIE, context.choice("language", LANGUAGES), A_YEAR)
    return response


@routes.get("/{rest:.*}", "agent")
async def elsewhere(context: RequestContext) -> web.Response:
    if not context.part("rest"):
        return context.go_to("/console")
    raise Problem("not_found", 404)


async def _checked(context: RequestContext, name: str, password: str) -> Account | None:
    address = caller_address(context.request, context.services.public_url)
    return await context.services.sessions.check_password(name, password, address)


async def _let_in(context: RequestContext, account: Account, location: str, done: str = "") -> web.Response:
    sessions = context.services.sessions
    await sessions.end(context.token)
    context.token = await sessions.begin(account)
    return context.go_to(location, done)


def _new_password(context: RequestContext) -> str:
    if context.text("password") != context.text("again"):
        raise Problem("passwords_differ")
    return context.text("password")


def _within_console(address: str) -> str:
    """A link to the login page must not lead anywhere else afterwards."""
    return address if re.fullmatch(r"/console([/?][!-~]*)?", address) else "/console"
