"""The doctor's findings, and the download of a backup."""

from aiohttp import web

from huoji.console.context import RequestContext
from huoji.console.forms.mistakes import explained, with_labels
from huoji.console.routes import Routes

_WORST_FIRST = ("failed", "warning", "ok", "off")

routes = Routes()


@routes.get("/settings/checks", "admin")
async def checks_page(context: RequestContext) -> web.Response:
    return await context.page("settings/checks")


@routes.post("/settings/checks", "admin")
async def run_checks(context: RequestContext) -> web.Response:
    with explained(context.t):
        findings = await context.services.maintenance.examine(context.services.follower.merged.directory)
    findings.sort(key=lambda each: _WORST_FIRST.index(each[1].status))
    return context.fragment("settings/findings", findings=findings, with_labels=with_labels, named=True)


@routes.get("/settings/backup", "admin")
async def download_backup(context: RequestContext) -> web.Response:
    await context.services.settings_editor.note("backup_downloaded", context.staff.name)
    with explained(context.t):
        file = await context.services.maintenance.backup(context.services.follower.merged.directory)
    headers = {"Content-Disposition": f'attachment; filename="huoji-backup-{context.t.today}.zip"'}
    return web.Response(body=file, content_type="application/zip", headers=headers)
