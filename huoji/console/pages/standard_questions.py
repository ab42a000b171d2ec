"""Each standard question with the answer that customers get, which the owner can write or repoint."""

from aiohttp import web

from huoji.console import knowledge_forms as forms
from huoji.console.context import RequestContext
from huoji.console.problem import Problem, found
from huoji.console.routes import Routes
from huoji.knowledge_base.standard.library import GROUPS, StandardQuestion, questions

routes = Routes()

PAGE = "/console/knowledge/standard"
OFFERED = 8


@routes.get("/knowledge/standard", "agent")
async def standard_page(context: RequestContext) -> web.Response:
    group = context.query_choice("group", ("", *GROUPS))
    rows = await context.services.knowledge.standard.overview(context.t.language)
    return await context.page(
        "standard_questions",
        rows=[row for row in rows if group in ("", row.question.group)],
        answered=sum(bool(row.replies) for row in rows),
        total=len(rows),
        groups=GROUPS,
        group=group,
        language=context.t.language,
    )


@routes.get("/knowledge/standard/source", "admin")
async def source_page(context: RequestContext) -> web.Response:
    """Passages to point a question at: those that suit it, or those that the owner searches for."""
    question = found(questions().get(context.query("question")))
    title = question.title[context.t.language]
    findings = await context.services.knowledge.search(context.query("q") or title, limit=OFFERED)
    hits = [hit for hit in findings.hits if not hit.notice]
    return await context.page("standard_source", question=question.id, title=title, hits=hits)


@routes.post("/knowledge/standard/answer", "admin")
async def write(context: RequestContext) -> web.Response:
    question, answer = _question(context), context.text("answer", forms.LONGEST_ANSWER).strip()
    if not answer:
        raise Problem("incomplete")
    await context.services.knowledge.answer_standard(question.id, answer)
    return _back(context)


@routes.post("/knowledge/standard/point", "admin")
async def point(context: RequestContext) -> web.Response:
    """Without a passage, the bot is to say that it does not know."""
    try:
        await context.services.knowledge.standard.pin(_question(context).id, context.text("passage") or None)
    except ValueError:
        raise Problem("passage_gone", 409) from None
    return _back(context)


@routes.post("/knowledge/standard/reset", "admin")
async def reset(context: RequestContext) -> web.Response:
    await context.services.knowledge.standard.unpin(_question(context).id)
    return _back(context)


def _question(context: RequestContext) -> StandardQuestion:
    return found(questions().get(context.text("question")))


def _back(context: RequestContext) -> web.Response:
    group = context.text("group")
    return context.go_to(f"{PAGE}?group={group}" if group in GROUPS else PAGE, "standard_saved")
