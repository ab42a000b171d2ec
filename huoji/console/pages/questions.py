"""Questions that went unanswered or got a thumbs-down, and making FAQ entries of them."""

import re

from aiohttp import web

from huoji.console.context import RequestContext
from huoji.console.problem import Problem
from huoji.console.routes import Routes
from huoji.files import UnreadableFile
from huoji.knowledge_base.questions import GROUPED, LONGEST

LONGEST_ANSWER = 4000
HERE = "/console/questions"

routes = Routes()


@routes.get("/questions", "agent")
async def questions_page(context: RequestContext) -> web.Response:
    groups = await context.services.knowledge.questions.groups()
    return await context.page("questions", groups=groups[context.offset :])


@routes.post("/questions/answer", "admin")
async def answer(context: RequestContext) -> web.Response:
    knowledge = context.services.knowledge
    question, text = context.text("question", LONGEST).strip(), context.text("answer", LONGEST_ANSWER).strip()
    if not (question and text):
        raise Problem("incomplete")
    try:
        await knowledge.add_faq(
            question, text, [each for each in context.texts("phrasing") if each != question]
        )
    except UnreadableFile as problem:
        raise Problem("unreadable", name=question, why=problem) from None
    await knowledge.questions.dismiss(_ids(context))
    return context.go_to(HERE, "in_use")


@routes.post("/questions/dismiss", "admin")
async def dismiss(context: RequestContext) -> web.Response:
    await context.services.knowledge.questions.dismiss(_ids(context))
    return context.go_to(HERE, "dismissed")


def _ids(context: RequestContext) -> list[int]:
    return [int(each) for each in re.findall("[0-9]{1,15}", context.text("ids"))[:GROUPED]]
