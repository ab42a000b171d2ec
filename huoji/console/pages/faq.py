"""FAQ entries, edited one at a time in a form."""

import asyncio
from contextlib import suppress

from aiohttp import web

from huoji.console import knowledge_forms as forms
from huoji.console.context import RequestContext
from huoji.console.problem import Problem, found
from huoji.console.routes import Routes
from huoji.files import UnreadableFile
from huoji.files.tables import TABLE_SUFFIXES
from huoji.knowledge_base.documents import StoredDocument
from huoji.knowledge_base.faq_files import FaqEntry, NeedsHeader, NoSuchEntry, entries_in, with_entry

routes = Routes()


@routes.get("/knowledge/entry", "admin")
async def entry_page(context: RequestContext) -> web.Response:
    """With no document's name, a new entry."""
    if not context.query("name"):
        return await context.page("faq_entry", document=None, entry=FaqEntry(("",), ""))
    document, data = await forms.document_and_bytes(context, context.query("name"))
    entries = {each.key: each for each in await entries_of(document, data)}
    return await context.page("faq_entry", document=document, entry=found(entries.get(context.query("key"))))


@routes.post("/knowledge/entry", "admin")
async def save_entry(context: RequestContext) -> web.Response:
    (questions, answer), expires = forms.form_entry(context), forms.form_date(context, "expires")
    if name := context.text("name"):
        await _change(context, name, FaqEntry(tuple(questions), answer, expires))
    else:
        name = await forms.add_entry(context, questions, answer, expires)
    return forms.ask_again(context, context.text("ask") or questions[0], name)


@routes.post("/knowledge/entry/delete", "admin")
async def delete_entry(context: RequestContext) -> web.Response:
    await _change(context, context.text("name"), None)
    return context.go_to("/console/knowledge", "deleted")


async def entries_of(document: StoredDocument, data: bytes) -> list[FaqEntry]:
    if not document.problem and document.name.lower().endswith(tuple(TABLE_SUFFIXES)):
        with suppress(UnreadableFile):
            return await asyncio.to_thread(entries_in, data)
    return []


async def _change(context: RequestContext, name: str, entry: FaqEntry | None) -> None:
    document, data = await forms.document_and_bytes(context, name)
    try:
        changed = await asyncio.to_thread(with_entry, data, context.text("key"), entry)
    except NoSuchEntry:
        raise Problem("document_changed", 409, name=name) from None
    except NeedsHeader:
        raise Problem("needs_header", name=name) from None
    except UnreadableFile as problem:
        raise Problem("unreadable", name=name, why=problem) from None
    if document.passage_count == 1 and not await entries_of(document, changed):
        await context.services.knowledge.delete_document(name)
    else:
        await forms.save_document(context, name, changed, document.staff_only)
