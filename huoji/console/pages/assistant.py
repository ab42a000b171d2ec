"""The staff assistant."""

from aiohttp import web

from huoji.console.context import RequestContext
from huoji.console.problem import Problem
from huoji.console.routes import Routes

LONGEST_QUESTION = 1000

routes = Routes()


@routes.get("/assistant", "agent")
async def assistant_page(context: RequestContext) -> web.Response:
    return await context.page("assistant", has_model=context.services.models is not None)


@routes.post("/assistant", "agent")
async def ask(context: RequestContext) -> web.Response:
    if not (question := context.text("question", LONGEST_QUESTION).strip()):
        raise Problem("incomplete")
    answer = await context.services.staff_assistant.ask(question, context.t.language)
    return context.fragment("parts/answer", question=question, answer=answer)
