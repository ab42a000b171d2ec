"""Getting in and out: the set-up link, logging in, one's own password and language."""

import re

from aiohttp import web

from huoji.adapters.web.addresses import caller_address
from huoji.console import passwords
from huoji.console.accounts import Account, Accounts
from huoji.console.problem import Problem
from huoji.console.routes import Routes
from huoji.console.sessions import Sessions, new_token
from huoji.console.visit import LANGUAGE_COOKIE, Visit
from huoji.messages import LANGUAGES

A_YEAR = 365 * 24 * 3600

routes = Routes()


@routes.get("/login", "anyone")
async def login_page(visit: Visit) -> web.Response:
    if visit.account:
        return visit.go_to(_within_console(visit.query("next")))
    return await visit.page("login", has_accounts=bool(await Accounts(visit.core.database).listing()))


@routes.post("/login", "anyone")
async def log_in(visit: Visit) -> web.Response:
    account = await _checked(visit, visit.text("name"), visit.text("password"))
    if account is None:
        raise Problem("wrong_login", 401)
    return await _let_in(visit, account, _within_console(visit.text("next")))


@routes.post("/logout", "agent")
async def log_out(visit: Visit) -> web.Response:
    await Sessions(visit.core.database).end(visit.token)
    visit.token = new_token()
    return visit.go_to("/console/login")


@routes.get("/setup/{token}", "anyone")
async def setup_page(visit: Visit) -> web.Response:
    invited = await Accounts(visit.core.database).invited_by(visit.part("token"))
    return await visit.page("setup", invited=invited, shortest=passwords.SHORTEST)


@routes.post("/setup/{token}", "anyone")
async def set_up(visit: Visit) -> web.Response:
    accounts = Accounts(visit.core.database)
    account = await accounts.use_link(visit.part("token"), visit.text("name"), _new_password(visit))
    return await _let_in(visit, account, "/console", "welcome")


@routes.post("/password", "agent")
async def change_password(visit: Visit) -> web.Response:
    password = _new_password(visit)
    if not await _checked(visit, visit.staff.name, visit.text("current")):
        raise Problem("wrong_password")
    await Accounts(visit.core.database).set_password(visit.staff, password)
    return await _let_in(visit, visit.staff, "/console/settings", "password")


@routes.post("/language", "anyone")
async def choose_language(visit: Visit) -> web.Response:
    response = visit.go_to(_within_console(visit.text("next")))
    visit.set_cookie(response, LANGUAGE_COOKIE, visit.choice("language", LANGUAGES), A_YEAR)
    return response


@routes.get("/{rest:.*}", "agent")
async def elsewhere(visit: Visit) -> web.Response:
    if not visit.part("rest"):
        return visit.go_to("/console")
    raise Problem("not_found", 404)


async def _checked(visit: Visit, name: str, password: str) -> Account | None:
    address = caller_address(visit.request, visit.core.home.settings.public_url)
    return await Sessions(visit.core.database).check_password(name, password, address)


async def _let_in(visit: Visit, account: Account, location: str, done: str = "") -> web.Response:
    sessions = Sessions(visit.core.database)
    await sessions.end(visit.token)
    visit.token = await sessions.begin(account)
    return visit.go_to(location, done)


def _new_password(visit: Visit) -> str:
    if visit.text("password") != visit.text("again"):
        raise Problem("passwords_differ")
    return visit.text("password")


def _within_console(address: str) -> str:
    """A link to the login page must not lead anywhere else afterwards."""
    return address if re.fullmatch(r"/console([/?][!-~]*)?", address) else "/console"
