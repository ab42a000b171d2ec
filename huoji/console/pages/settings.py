"""The pause switches, and saved replies."""

from collections.abc import Sequence
from typing import Any, get_args

from aiohttp import web
from sqlalchemy import Row, delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.console import passwords
from huoji.console.context import RequestContext
from huoji.console.problem import Problem
from huoji.console.routes import ID, Routes
from huoji.runtime.staff_replies import MAX_STAFF_REPLY
from huoji.shop.pause_switches import PauseSwitch
from huoji.store.tables.staff import saved_replies

SWITCHES: tuple[PauseSwitch, ...] = get_args(PauseSwitch)
LONGEST_TITLE = 60
HERE = "/console/settings"

routes = Routes()


async def read_saved_replies(connection: AsyncConnection) -> Sequence[Row[Any]]:
    return (await connection.execute(select(saved_replies).order_by(saved_replies.c.title))).all()


@routes.get("/settings", "agent")
async def settings_page(context: RequestContext) -> web.Response:
    async with context.services.database.read() as connection:
        saved = await read_saved_replies(connection)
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
    async with context.services.database.write() as connection:
        await connection.execute(insert(saved_replies).values(_saved_reply(context)))
    return context.go_to(HERE, "saved")


@routes.post(f"/saved-replies/{ID}", "agent")
async def change_saved_reply(context: RequestContext) -> web.Response:
    change = update(saved_replies).where(saved_replies.c.id == int(context.part("id")))
    async with context.services.database.write() as connection:
        if not (await connection.execute(change.values(_saved_reply(context)))).rowcount:
            raise Problem("not_found", 404)
    return context.go_to(HERE, "saved")


@routes.post(f"/saved-replies/{ID}/delete", "agent")
async def delete_saved_reply(context: RequestContext) -> web.Response:
    async with context.services.database.write() as connection:
        await connection.execute(delete(saved_replies).where(saved_replies.c.id == int(context.part("id"))))
    return context.go_to(HERE, "deleted")


def _saved_reply(context: RequestContext) -> dict[str, str]:
    title, text = context.text("title", LONGEST_TITLE).strip(), context.text("text", MAX_STAFF_REPLY).strip()
    if not (title and text):
        raise Problem("incomplete")
    return {"title": title, "text": text}
