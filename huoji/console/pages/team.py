"""Admins add colleagues, change their roles and shut them out."""

from aiohttp import web

from huoji.console.accounts import LINK_HOURS, ROLES, Account, setup_url
from huoji.console.context import RequestContext
from huoji.console.problem import Problem
from huoji.console.routes import ID, Routes

routes = Routes()


@routes.get("/team", "admin")
async def team_page(context: RequestContext) -> web.Response:
    return await context.page("team", accounts=await context.services.accounts.listing(), roles=ROLES)


@routes.post("/team", "admin")
async def invite(context: RequestContext) -> web.Response:
    account = await context.services.accounts.add(context.text("name"), context.choice("role", ROLES))
    return await _show_link(context, account)


@routes.post(f"/team/{ID}/link", "admin")
async def new_link(context: RequestContext) -> web.Response:
    return await _show_link(context, await _colleague(context))


@routes.post(f"/team/{ID}/role", "admin")
async def change_role(context: RequestContext) -> web.Response:
    await context.services.accounts.set_role(await _colleague(context), context.choice("role", ROLES))
    return context.go_to("/console/team", "saved")


@routes.post(f"/team/{ID}/access", "admin")
async def change_access(context: RequestContext) -> web.Response:
    disabled = context.choice("access", ("on", "off")) == "off"
    await context.services.accounts.set_disabled(await _colleague(context), disabled)
    return context.go_to("/console/team", "saved")


async def _colleague(context: RequestContext) -> Account:
    """Never oneself, so that an admin remains."""
    account = await context.services.accounts.get(int(context.part("id")))
    if account.id == context.staff.id:
        raise Problem("own_account")
    return account


async def _show_link(context: RequestContext, account: Account) -> web.Response:
    token = await context.services.accounts.mint_link(account)
    url = setup_url(context.services.public_url, token)
    return context.fragment("parts/invitation", account=account, url=url, hours=LINK_HOURS)
