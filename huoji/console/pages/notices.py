"""Dated notices: the list, and the form."""

from aiohttp import web

from huoji.console import knowledge_forms as forms
from huoji.console.context import PAGE_SIZE, RequestContext
from huoji.console.problem import Problem, found
from huoji.console.routes import Routes
from huoji.files import decode_text
from huoji.knowledge_base.documents import StoredDocument
from huoji.knowledge_base.notices import Notice, is_form_notice, last_day_named, period_of
from huoji.knowledge_base.standard.library import questions

LONGEST_TITLE, LONGEST_TEXT = 60, 400
_LISTED = ("current", "upcoming", "expired")

routes = Routes()


@routes.get("/knowledge/notices", "agent")
async def notices_page(context: RequestContext) -> web.Response:
    dated = [each for each in await context.services.knowledge.documents() if each.starts or each.expires]
    dated.sort(key=lambda each: each.updated_at, reverse=True)
    dated.sort(key=lambda each: _LISTED.index(period_of(each.starts, each.expires, context.t.today)))
    shown = dated[context.offset : context.offset + PAGE_SIZE + 1]
    notices = [(each, await _notice_in(context, each)) for each in shown]
    return await context.page("notices", notices=notices, subjects=questions())


@routes.get("/knowledge/notice", "admin")
async def notice_page(context: RequestContext) -> web.Response:
    """With no document's name, a new notice."""
    document, notice = None, Notice(context.t("notice.default_title"), "")
    if name := context.query("name"):
        document = found(await forms.stored_document(context, name))
        notice = found(await _notice_in(context, document))
    return await context.page(
        "notice", document=document, shown=notice, subjects=questions(), longest=LONGEST_TEXT
    )


@routes.post("/knowledge/notice/suggest", "admin")
async def suggest(context: RequestContext) -> web.Response:
    text = context.text("text", LONGEST_TEXT)
    subjects = context.services.knowledge.standard.suggest(text)
    return web.json_response(
        {"subjects": subjects, "expires": str(last_day_named(text, context.t.today) or "")}
    )


@routes.post("/knowledge/notice", "admin")
async def save_notice(context: RequestContext) -> web.Response:
    notice = _notice_from_form(context)
    name = context.text("name") or notice.file_name
    stored = await forms.stored_document(context, name)
    if context.text("name") and found(stored).digest != context.text("digest"):
        raise Problem("document_changed", 409, name=name)
    await forms.save_document(context, name, notice.as_file(), stored.staff_only if stored else None)
    if notice.subjects and period_of(notice.starts, notice.expires, context.t.today) == "current":
        language = "en" if notice.text.isascii() else context.config.language
        return forms.ask_again(
            context, context.text("ask") or questions()[notice.subjects[0]].title[language], name
        )
    return context.go_to("/console/knowledge/notices", "knowledge_saved")


def _notice_from_form(context: RequestContext) -> Notice:
    text = context.text("text", LONGEST_TEXT).strip()
    starts, expires = forms.form_date(context, "starts"), forms.form_date(context, "expires")
    if not text or not expires:
        raise Problem("incomplete")
    if starts and starts > expires:
        raise Problem("ends_before_start")
    ticked = [each for each in context.texts("subject") if each in questions()]
    subjects = ticked or context.services.knowledge.standard.suggest(text)
    title = " ".join(context.text("title", LONGEST_TITLE).split()) or context.t("notice.default_title")
    return Notice(title, text, starts, expires, tuple(subjects))


async def _notice_in(context: RequestContext, document: StoredDocument) -> Notice | None:
    if not is_form_notice(document):
        return None
    return Notice.of_file(decode_text(await context.services.knowledge.document_bytes(document.name) or b""))
