"""Questions that went unanswered or got a thumbs-down, and making FAQ entries of them."""

import re

from aiohttp import web

from huoji.console import knowledge_forms as forms
from huoji.console.context import RequestContext
from huoji.console.routes import Routes
from huoji.knowledge_base.questions import GROUPED

routes = Routes()


@routes.get("/questions", "agent")
async def questions_page(context: RequestContext) -> web.Response:
    groups = await context.services.knowledge.questions.groups()
    return await context.page("questions", groups=groups[context.offset :])


@routes.post("/questions/answer", "admin")
async def answer(context: RequestContext) -> web.Response:
    questions, text = forms.form_entry(context)
    name = await forms.add_entry(context, questions, text, forms.form_date(context, "expires"))
    await _close_ticked(context)
    return forms.ask_again(context, questions[0], name)


@routes.post("/questions/dismiss", "admin")
async def dismiss(context: RequestContext) -> web.Response:
    await _close_ticked(context)
    return context.go_to("/console/questions", "dismissed")


async def _close_ticked(context: RequestContext) -> None:
    """`first` is the group's main question as it was asked. Without it, the whole group is closed."""
    ids = [int(each) for each in re.findall("[0-9]{1,15}", context.text("ids"))[:GROUPED]]
    ticked = [context.text("first"), *context.texts("phrasing")[:GROUPED]] if context.text("first") else None
    await context.services.knowledge.questions.dismiss(ids, ticked)
