"""The pause switches, and saved replies."""

from typing import get_args

from aiohttp import web

from huoji.console import passwords
from huoji.console.context import RequestContext
from huoji.console.problem import Problem
from huoji.console.routes import ID, Routes
from huoji.runtime.staff_replies import MAX_STAFF_REPLY
from huoji.shop.pause_switches import PauseSwitch

SWITCHES: tuple[PauseSwitch, ...] = get_args(PauseSwitch)
LONGEST_TITLE = 60
HERE = "/console/settings"

routes = Routes()


@routes.get("/settings", "agent")
async def settings_page(context: RequestContext) -> web.Response:
    saved = await context.services.saved_replies.listing()
    return await context.page("settings", saved=saved, switches=SWITCHES, shortest=passwords.SHORTEST)


@routes.post("/brakes", "admin")
async def set_switch(context: RequestContext) -> web.Response:
    switch, pause_switches = context.choice("brake", SWITCHES), context.services.shop.pause_switches
    if context.choice("to", ("pause", "resume")) == "pause":
        await pause_switches.pause(switch, context.staff.name)
        return context.go_to(HERE, "paused")
    await pause_switches.resume(switch)
    return context.go_to(HERE, "resumed")


@routes.post("/saved-replies", "agent")
async def add_saved_reply(context: RequestContext) -> web.Response:
    await context.services.saved_replies.add(*_saved_reply(context))
    return context.go_to(HERE, "saved")


@routes.post(f"/saved-replies/{ID}", "agent")
async def change_saved_reply(context: RequestContext) -> web.Response:
    if not await context.services.saved_replies.change(int(context.part("id")), *_saved_reply(context)):
        raise Problem("not_found", 404)
    return context.go_to(HERE, "saved")


@routes.post(f"/saved-replies/{ID}/delete", "agent")
async def delete_saved_reply(context: RequestContext) -> web.Response:
    await context.services.saved_replies.delete(int(context.part("id")))
    return context.go_to(HERE, "deleted")


def _saved_reply(context: RequestContext) -> tuple[str, str]:
    title, text = context.text("title", LONGEST_TITLE).strip(), context.text("text", MAX_STAFF_REPLY).strip()
    if not (title and text):
        raise Problem("incomplete")
    return title, text
