"""Admins add colleagues, change their roles and shut them out."""

from aiohttp import web

from huoji.console.accounts import LINK_HOURS, ROLES, Account, Accounts, setup_url
from huoji.console.problem import Problem
from huoji.console.routes import ID, Routes
from huoji.console.visit import Visit

routes = Routes()


@routes.get("/team", "admin")
async def team_page(visit: Visit) -> web.Response:
    return await visit.page("team", accounts=await Accounts(visit.core.database).listing(), roles=ROLES)


@routes.post("/team", "admin")
async def invite(visit: Visit) -> web.Response:
    account = await Accounts(visit.core.database).add(visit.text("name"), visit.choice("role", ROLES))
    return await _show_link(visit, account)


@routes.post(f"/team/{ID}/link", "admin")
async def new_link(visit: Visit) -> web.Response:
    return await _show_link(visit, await _colleague(visit))


@routes.post(f"/team/{ID}/role", "admin")
async def change_role(visit: Visit) -> web.Response:
    await Accounts(visit.core.database).set_role(await _colleague(visit), visit.choice("role", ROLES))
    return visit.go_to("/console/team", "saved")


@routes.post(f"/team/{ID}/access", "admin")
async def change_access(visit: Visit) -> web.Response:
    disabled = visit.choice("access", ("on", "off")) == "off"
    await Accounts(visit.core.database).set_disabled(await _colleague(visit), disabled)
    return visit.go_to("/console/team", "saved")


async def _colleague(visit: Visit) -> Account:
    """Never oneself, so that an admin remains."""
    account = await Accounts(visit.core.database).get(int(visit.part("id")))
    if account.id == visit.staff.id:
        raise Problem("own_account")
    return account


async def _show_link(visit: Visit, account: Account) -> web.Response:
    token = await Accounts(visit.core.database).mint_link(account)
    url = setup_url(visit.core.home.settings.public_url, token)
    return visit.fragment("parts/invitation", account=account, url=url, hours=LINK_HOURS)
