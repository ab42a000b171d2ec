"""The forms for what an owner decides, and the record of their changes."""

import json
from typing import Any

from aiohttp import web

from huoji.adapters.ports import Misconfigured
from huoji.console.context import PAGE_SIZE, RequestContext
from huoji.console.forms.fields import FORMS, SECTIONS
from huoji.console.forms.history import describe
from huoji.console.forms.mistakes import explained, label_of, with_labels
from huoji.console.forms.views import shown_section
from huoji.console.problem import Problem, found
from huoji.console.routes import Routes

routes = Routes()


@routes.get("/settings/history", "admin")
async def history_page(context: RequestContext) -> web.Response:
    changes = await context.services.settings_editor.history(PAGE_SIZE + 1, context.offset)
    return await context.page("settings/history", changes=changes, label_of=label_of, describe=describe)


@routes.post("/settings/wechat/menu", "admin")
async def publish_menu(context: RequestContext) -> web.Response:
    try:
        await context.services.publish_wechat_menu()
    except Misconfigured as problem:
        raise Problem("menu_refused", why=with_labels(context.t, context.t.cause(problem))) from None
    await context.services.settings_editor.note("menu_published", context.staff.name)
    return context.go_to("/console/settings/wechat", "menu_published")


@routes.get("/settings/{form}", "admin")
async def form_page(context: RequestContext) -> web.Response:
    form, follower = context.part("form"), context.services.follower
    await follower.refresh()
    sections = {name: shown_section(follower, name) for name in found(FORMS.get(form))}
    return await context.page("settings/form", form=form, sections=sections)


@routes.post("/settings/{form}", "admin")
async def save_form(context: RequestContext) -> web.Response:
    await save_sections(context, *found(FORMS.get(context.part("form"))))
    return context.go_to(context.request.path, "saved")


async def save_sections(context: RequestContext, *sections: str) -> None:
    fields = {name: control for section in sections for name, control in SECTIONS[section].items()}
    shown = _shown(context)
    with explained(context.t):
        values = {
            name: control.read(context.texts, name) for name, control in fields.items() if name in shown
        }
        await context.services.settings_editor.change(values, shown, context.staff.name)


def _shown(context: RequestContext) -> dict[str, Any]:
    """The settings that the form had, with their values when it was opened."""
    try:
        return {
            name: value for name, value in map(json.loads, context.texts("shown")) if isinstance(name, str)
        }
    except (ValueError, TypeError, RecursionError):
        raise Problem("bad_form", 400) from None
