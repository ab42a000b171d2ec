"""The guided set-up of a new shop. Where a step has a page of its own, it leads there."""

from aiohttp import web

from huoji.console.checklist import STEPS
from huoji.console.context import RequestContext
from huoji.console.forms.views import shown_connections, shown_section
from huoji.console.pages.shop_settings import save_sections
from huoji.console.problem import Problem
from huoji.console.routes import Routes
from huoji.console.services import ConsoleServices
from huoji.console.trial import LONGEST_QUESTION, try_question
from huoji.shop.orders.model import SourceUnavailable

HERE = "/console/start"

routes = Routes()


@routes.get("/start", "admin")
async def start_page(context: RequestContext) -> web.Response:
    services = context.services
    await services.follower.refresh()
    progress = await services.checklist.mark(**dict.fromkeys(await _evidently_done(services), "done"))
    return await context.page(
        "settings/start",
        progress=progress,
        steps=STEPS,
        step=context.query_choice("step", (*progress.open_steps, "finished", *STEPS)),
        sections={name: shown_section(services.follower, name) for name in ("basics", "web")},
        connections=shown_connections(services.follower),
    )


@routes.post("/start/shop", "admin")
async def save_basics(context: RequestContext) -> web.Response:
    await save_sections(context, "basics")
    await context.services.checklist.mark(shop="done")
    return context.go_to(HERE, "saved")


@routes.post("/start/web", "admin")
async def save_web_chat(context: RequestContext) -> web.Response:
    await save_sections(context, "web")
    return context.go_to(f"{HERE}?step=channels", "saved")


@routes.post("/start/skip", "admin")
async def skip_step(context: RequestContext) -> web.Response:
    await context.services.checklist.mark(**{context.choice("step", STEPS): "skipped"})
    return context.go_to(HERE)


@routes.post("/start/try", "admin")
async def try_the_bot(context: RequestContext) -> web.Response:
    if not (question := context.text("question", LONGEST_QUESTION).strip()):
        raise Problem("incomplete")
    trial = await try_question(context.services.assistant, question)
    await context.services.checklist.mark(**{"try": "done"})
    return context.fragment("settings/trial", lines=trial.lines)


async def _evidently_done(services: ConsoleServices) -> list[str]:
    connected = {each.group for each in shown_connections(services.follower) if each.is_on}
    shown = {each.name: each.value for each in shown_section(services.follower, "web")}
    done = {
        "questions": bool(await services.knowledge.documents()),
        "products": bool(len(await services.shop.products.refresh())),
        "orders": await _has_orders(services),
        "model": "model" in connected,
        "channels": "channel" in connected or shown["web.enabled"],
    }
    return [step for step in done if done[step]]


async def _has_orders(services: ConsoleServices) -> bool:
    try:
        return not services.shop.orders.takes_imports or bool(await services.shop.orders.search(limit=1))
    except SourceUnavailable:
        return False
