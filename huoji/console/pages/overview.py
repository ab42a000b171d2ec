"""How the shop's customer service is doing."""

from aiohttp import web

from huoji.console.context import RequestContext
from huoji.console.repository.figures import TIMED, read_figures
from huoji.console.routes import Routes

PERIODS = ("7", "30", "90")

routes = Routes()


@routes.get("/overview", "agent")
async def overview_page(context: RequestContext) -> web.Response:
    period = context.query_choice("days", PERIODS)
    figures = await read_figures(context.services.database, context.t.zone, int(period))
    return await context.page("overview", figures=figures, period=period, periods=PERIODS, timed=TIMED)
