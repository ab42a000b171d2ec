"""Connecting the model, the channels and other services, and testing each before it is saved."""

from aiohttp import web

from huoji.config.connections import connections
from huoji.console.context import RequestContext
from huoji.console.forms.mistakes import explained, with_labels
from huoji.console.forms.views import shown_connections
from huoji.console.problem import Problem, found
from huoji.console.routes import Routes
from huoji.runtime.settings.editor import Draft

LONGEST_VALUE = 2000
_PAGES = ("/console/settings/connections", "/console/start?step=model", "/console/start?step=channels")

routes = Routes()


@routes.get("/settings/connections", "admin")
async def connections_page(context: RequestContext) -> web.Response:
    await context.services.follower.refresh()
    return await context.page(
        "settings/connections", connections=shown_connections(context.services.follower)
    )


@routes.post("/connections/{name}", "admin")
async def save_connection(context: RequestContext) -> web.Response:
    draft = await _draft(context)
    _refuse_unreached_address(context, draft)
    with explained(context.t):
        await context.services.maintenance.rehearse(draft.directory)
    await context.services.settings_editor.connect(draft, context.staff.name)
    return _back(context, draft, "saved")


@routes.post("/connections/{name}/test", "admin")
async def test_connection(context: RequestContext) -> web.Response:
    draft = await _draft(context)
    if not draft.connection.is_on(draft.directory.settings.given()):
        raise Problem("incomplete")
    with explained(context.t):
        findings = await context.services.maintenance.examine(
            draft.directory, [found(draft.connection.check)]
        )
    return context.fragment("settings/findings", findings=findings, with_labels=with_labels, named=False)


@routes.post("/connections/{name}/remove", "admin")
async def remove_connection(context: RequestContext) -> web.Response:
    connection, editor = found(connections().get(context.part("name"))), context.services.settings_editor
    with explained(context.t):
        draft = await editor.draft(connection, {}, connection.secrets)
    await editor.connect(draft, context.staff.name)
    return _back(context, draft, "disconnected")


async def _draft(context: RequestContext) -> Draft:
    connection = found(connections().get(context.part("name")))
    typed = {name: " ".join(context.text(name, LONGEST_VALUE).split()) for name in connection.variables}
    with explained(context.t):
        return await context.services.settings_editor.draft(connection, typed, context.texts("clear"))


def _refuse_unreached_address(context: RequestContext, draft: Draft) -> None:
    """Cookies and links follow the public address, so a wrong one would lock every admin out."""
    address = draft.values.get("huoji_public_url", "").rstrip("/")
    if address and address not in (context.request.headers.get("Origin"), context.services.public_url):
        raise Problem("address_not_reached", address=address)


def _back(context: RequestContext, draft: Draft, done: str) -> web.Response:
    page = context.text("back") if context.text("back") in _PAGES else _PAGES[0]
    return context.go_to(f"{page}{'&' if '?' in page else '?'}open={draft.connection.name}", done)
