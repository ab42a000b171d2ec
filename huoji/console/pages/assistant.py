"""The staff assistant."""

from aiohttp import web

from huoji.console.problem import Problem
from huoji.console.routes import Routes
from huoji.console.visit import Visit
from huoji.staff.assistant.assistant import StaffAssistant

LONGEST_QUESTION = 1000

routes = Routes()


@routes.get("/assistant", "agent")
async def assistant_page(visit: Visit) -> web.Response:
    return await visit.page("assistant", has_model=visit.core.models is not None)


@routes.post("/assistant", "agent")
async def ask(visit: Visit) -> web.Response:
    if not (question := visit.text("question", LONGEST_QUESTION).strip()):
        raise Problem("incomplete")
    answer = await StaffAssistant(visit.core).ask(question, visit.t.language)
    return visit.fragment("parts/answer", question=question, answer=answer)
