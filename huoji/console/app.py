"""Puts the console on the web server."""

from functools import partial
from pathlib import Path

from aiohttp import web

from huoji.bot.app import App
from huoji.console.accounts import LINK_HOURS, Accounts, setup_url
from huoji.console.guard import serve_route
from huoji.console.pages import ROUTES

STATIC = Path(__file__).parent / "static"


async def mount_console(web_app: web.Application, app: App) -> list[str]:
    """Returns the lines that tell the owner where to go."""
    config, url = app.directory.config, app.directory.settings.public_url

    async def front_door(_: web.Request) -> web.Response:
        raise web.HTTPFound("/chat" if config.web.enabled else "/console")

    async def end_waits(_: web.Application) -> None:
        app.signals.ring("activity")

    web_app.router.add_get("/", front_door)
    for path in STATIC.iterdir():
        web_app.router.add_get(f"/console/static/{path.name}", partial(_static, path))
    web_app.add_routes(web.route(each.method, each.path, partial(serve_route, app, each)) for each in ROUTES)
    web_app.on_shutdown.append(end_waits)

    lines = [f"Web chat: {url}/chat"] if config.web.enabled else []
    accounts = Accounts(app.database)
    if await accounts.listing():
        return [*lines, f"Staff console: {url}/console"]
    link = setup_url(url, await accounts.mint_link(None))
    return [*lines, f"Set up the staff console (works once, for {LINK_HOURS} hours): {link}"]


async def _static(path: Path, _: web.Request) -> web.FileResponse:
    return web.FileResponse(path, headers={"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"})
