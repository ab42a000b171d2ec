"""The brakes, and saved replies."""

from collections.abc import Sequence
from typing import Any, get_args

from aiohttp import web
from sqlalchemy import Row, delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.bot.handoff import MAX_STAFF_REPLY
from huoji.console import passwords
from huoji.console.problem import Problem
from huoji.console.routes import ID, Routes
from huoji.console.visit import Visit
from huoji.shop.brakes import Brake
from huoji.store.tables.staff import saved_replies

BRAKES: tuple[Brake, ...] = get_args(Brake)
LONGEST_TITLE = 60
HERE = "/console/settings"

routes = Routes()


async def read_saved_replies(connection: AsyncConnection) -> Sequence[Row[Any]]:
    return (await connection.execute(select(saved_replies).order_by(saved_replies.c.title))).all()


@routes.get("/settings", "agent")
async def settings_page(visit: Visit) -> web.Response:
    async with visit.core.database.read() as connection:
        saved = await read_saved_replies(connection)
    return await visit.page("settings", saved=saved, all_brakes=BRAKES, shortest=passwords.SHORTEST)


@routes.post("/brakes", "admin")
async def move_brake(visit: Visit) -> web.Response:
    brake, brakes = visit.choice("brake", BRAKES), visit.core.shop.brakes
    if visit.choice("to", ("pause", "resume")) == "pause":
        await brakes.pause(brake, visit.staff.name)
        return visit.go_to(HERE, "paused")
    await brakes.resume(brake)
    return visit.go_to(HERE, "resumed")


@routes.post("/saved-replies", "agent")
async def add_saved_reply(visit: Visit) -> web.Response:
    async with visit.core.database.write() as connection:
        await connection.execute(insert(saved_replies).values(_saved_reply(visit)))
    return visit.go_to(HERE, "saved")


@routes.post(f"/saved-replies/{ID}", "agent")
async def change_saved_reply(visit: Visit) -> web.Response:
    change = update(saved_replies).where(saved_replies.c.id == int(visit.part("id")))
    async with visit.core.database.write() as connection:
        if not (await connection.execute(change.values(_saved_reply(visit)))).rowcount:
            raise Problem("not_found", 404)
    return visit.go_to(HERE, "saved")


@routes.post(f"/saved-replies/{ID}/delete", "agent")
async def delete_saved_reply(visit: Visit) -> web.Response:
    async with visit.core.database.write() as connection:
        await connection.execute(delete(saved_replies).where(saved_replies.c.id == int(visit.part("id"))))
    return visit.go_to(HERE, "deleted")


def _saved_reply(visit: Visit) -> dict[str, str]:
    title, text = visit.text("title", LONGEST_TITLE).strip(), visit.text("text", MAX_STAFF_REPLY).strip()
    if not (title and text):
        raise Problem("incomplete")
    return {"title": title, "text": text}
