"""Questions that went unanswered or got a thumbs-down, and making FAQ entries of them."""

import re

from aiohttp import web

from huoji.console.problem import Problem
from huoji.console.routes import Routes
from huoji.console.visit import Visit
from huoji.files import UnreadableFile
from huoji.knowledge_base.questions import GROUPED, LONGEST

LONGEST_ANSWER = 4000
HERE = "/console/questions"

routes = Routes()


@routes.get("/questions", "agent")
async def questions_page(visit: Visit) -> web.Response:
    groups = await visit.core.knowledge.questions.groups()
    return await visit.page("questions", groups=groups[visit.offset :])


@routes.post("/questions/answer", "admin")
async def answer(visit: Visit) -> web.Response:
    knowledge = visit.core.knowledge
    question, text = visit.text("question", LONGEST).strip(), visit.text("answer", LONGEST_ANSWER).strip()
    if not (question and text):
        raise Problem("incomplete")
    try:
        await knowledge.add_faq(
            question, text, [each for each in visit.texts("phrasing") if each != question]
        )
    except UnreadableFile as problem:
        raise Problem("unreadable", name=question, why=problem) from None
    await knowledge.questions.dismiss(_ids(visit))
    return visit.go_to(HERE, "in_use")


@routes.post("/questions/dismiss", "admin")
async def dismiss(visit: Visit) -> web.Response:
    await visit.core.knowledge.questions.dismiss(_ids(visit))
    return visit.go_to(HERE, "dismissed")


def _ids(visit: Visit) -> list[int]:
    return [int(each) for each in re.findall("[0-9]{1,15}", visit.text("ids"))[:GROUPED]]
