"""Seeing what a customer is told, and correcting it."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from aiohttp import web

from huoji.console import knowledge_forms as forms
from huoji.console.context import RequestContext
from huoji.console.pages.faq import entries_of
from huoji.console.problem import Problem, found
from huoji.console.repository.threads import ShownLine
from huoji.console.routes import Routes
from huoji.console.trial import LONGEST_QUESTION, try_question
from huoji.knowledge_base.documents import StoredDocument
from huoji.knowledge_base.notices import is_form_notice
from huoji.text.masking import mask

LINES_SHOWN = 6

routes = Routes()


@dataclass(frozen=True)
class ReplySource:
    document: StoredDocument
    heading: str
    text: str
    editor: str
    """The address of the page that edits it."""
    questions: tuple[str, ...]
    """Those of an FAQ entry, which a correction may take over."""


@routes.get("/knowledge/search", "agent")
async def search_page(context: RequestContext) -> web.Response:
    knowledge, asked = context.services.knowledge, context.query("q")[:LONGEST_QUESTION]
    for_staff = bool(context.query("internal"))
    findings = await knowledge.search(asked, internal=for_staff) if asked else None
    trial = await try_question(context.services.assistant, asked) if asked and not for_staff else None
    quote = knowledge.extract(asked, findings.hits[0]) if findings and findings.answerable else ""
    saved = await forms.stored_document(context, context.query("saved"))
    return await context.page("search", asked=asked, findings=findings, trial=trial, quote=quote, saved=saved)


@routes.get("/knowledge/correct", "admin")
async def correction_page(context: RequestContext) -> web.Response:
    """For a line of a conversation, or else for what the question `q` gets now."""
    lines = await _lines(context)
    question = next((line.text for line in reversed(lines) if line.role == "customer"), "")
    question = " ".join(mask(question).split())[:LONGEST_QUESTION]
    return await context.page(
        "correction",
        lines=lines,
        question=question,
        sources=await _sources(context, lines[-1], question),
        standard=context.services.knowledge.corrections.standard_question(question),
    )


@routes.post("/knowledge/correct", "admin")
async def correct(context: RequestContext) -> web.Response:
    (questions, answer), expires = forms.form_entry(context), forms.form_date(context, "expires")
    name = await forms.add_entry(context, questions, answer, expires, standard=context.text("standard"))
    return forms.ask_again(context, questions[0], name)


async def _lines(context: RequestContext) -> Sequence[ShownLine]:
    """The end of the conversation, up to the reply in question."""
    if asked := context.query("q")[:LONGEST_QUESTION]:
        return (await try_question(context.services.assistant, asked)).lines
    line = context.query_number("line")
    conversation = found(await context.services.inbox.conversation(context.query("conversation")))
    lines = (await context.services.inbox.thread(conversation.key, before=line + 1)).lines
    if not lines or lines[-1].id != line:
        raise Problem("not_found", 404)
    return lines[-LINES_SHOWN:]


async def _sources(context: RequestContext, reply: ShownLine, question: str) -> list[ReplySource]:
    sources = []
    for passage in (reply.trace or {}).get("passages", ()):
        if passage["used"] and (document := await forms.stored_document(context, passage["source"])):
            heading = passage["heading"].removesuffix("…")
            data = await context.services.knowledge.document_bytes(document.name)
            entries = await entries_of(document, data or b"")
            entry = next((each for each in entries if each.questions[0].startswith(heading)), None)
            page = "notice" if is_form_notice(document) else "entry" if entry else "document"
            place = {"key": entry.key} if entry else {"find": heading}
            editor = (
                f"/console/knowledge/{page}?{urlencode({'name': document.name, 'ask': question, **place})}"
            )
            text, questions = (entry.answer, entry.questions) if entry else (passage["text"], ())
            sources.append(ReplySource(document, heading, text, editor, questions))
    return sources
