"""Puts the console on the web server."""

from functools import partial
from pathlib import Path

from aiohttp import web

from huoji.console.accounts import LINK_HOURS, setup_url
from huoji.console.guard import serve_route
from huoji.console.pages import ROUTES
from huoji.console.services import ConsoleServices

STATIC = Path(__file__).parent / "static"


async def mount_console(
    web_app: web.Application, services: ConsoleServices, chat_page: str | None
) -> list[str]:
    """Returns the lines that tell the owner where to go."""
    url = services.public_url

    async def home(_: web.Request) -> web.Response:
        raise web.HTTPFound(chat_page or "/console")

    async def end_waits(_: web.Application) -> None:
        services.signals.notify("activity")

    web_app.router.add_get("/", home)
    for path in STATIC.iterdir():
        web_app.router.add_get(f"/console/static/{path.name}", partial(_static, path))
    web_app.add_routes(
        web.route(each.method, each.path, partial(serve_route, services, each)) for each in ROUTES
    )
    web_app.on_shutdown.append(end_waits)

    lines = [f"Web chat: {url}{chat_page}"] if chat_page else []
    accounts = services.accounts
    if await accounts.listing():
        return [*lines, f"Staff console: {url}/console"]
    link = setup_url(url, await accounts.mint_link(None))
    return [*lines, f"Set up the staff console (works once, for {LINK_HOURS} hours): {link}"]


async def _static(path: Path, _: web.Request) -> web.FileResponse:
    return web.FileResponse(path, headers={"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"})
