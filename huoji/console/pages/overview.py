"""How the shop's customer service is doing."""

from aiohttp import web

from huoji.console.figures import TIMED, read_figures
from huoji.console.routes import Routes
from huoji.console.visit import Visit

PERIODS = ("7", "30", "90")

routes = Routes()


@routes.get("/overview", "agent")
async def overview_page(visit: Visit) -> web.Response:
    period = visit.query_choice("days", PERIODS)
    figures = await read_figures(visit.core.database, visit.t.zone, int(period))
    return await visit.page("overview", figures=figures, period=period, periods=PERIODS, timed=TIMED)
