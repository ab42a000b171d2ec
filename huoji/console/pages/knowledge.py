"""The shop's documents: list, upload, edit, audience and delete."""

import asyncio
from contextlib import suppress
from pathlib import PurePosixPath, PureWindowsPath
from urllib.parse import urlencode

from aiohttp import web

from huoji.console import knowledge_forms as forms
from huoji.console.context import RequestContext, download
from huoji.console.pages.faq import entries_of
from huoji.console.problem import Problem
from huoji.console.routes import Routes
from huoji.files import UnreadableFile, decode_text
from huoji.files.content import MEGABYTE
from huoji.knowledge_base.documents import StoredDocument

MAX_UPLOAD, MAX_EDITED = 50 * MEGABYTE, MEGABYTE
TEXT_SUFFIXES = (".md", ".markdown", ".txt", ".csv", ".tsv", ".html", ".htm")
HERE = "/console/knowledge"

routes = Routes()


@routes.get("/knowledge", "agent")
async def knowledge_page(context: RequestContext) -> web.Response:
    documents = await context.services.knowledge.documents()
    return await context.page("knowledge", documents=documents[context.offset :])


@routes.get("/knowledge/new", "admin")
async def new_document_page(context: RequestContext) -> web.Response:
    return await context.page("document", document=None, text="", entries=[])


@routes.get("/knowledge/document", "agent")
async def document_page(context: RequestContext) -> web.Response:
    document, data = await forms.document_and_bytes(context, context.query("name"))
    entries = await entries_of(document, data)
    text = None if entries else await _editable(document.name, data)
    return await context.page("document", document=document, text=text, entries=entries[context.offset :])


@routes.get("/knowledge/download", "agent")
async def download_document(context: RequestContext) -> web.Response:
    document, data = await forms.document_and_bytes(context, context.query("name"))
    return download(PurePosixPath(document.name).name, data)


@routes.post("/knowledge/upload", "admin", MAX_UPLOAD)
async def upload(context: RequestContext) -> web.Response:
    """A file that replaces a document for staff stays for staff: only the switch publishes it."""
    path, data = (await context.files("file"))[0]
    name, for_staff = PureWindowsPath(path).name, bool(context.text("internal"))
    earlier = _namesakes(await context.services.knowledge.documents(), name)
    if earlier and not context.text("replace"):
        raise Problem("upload_exists", 409, name=earlier[0].name)
    name = earlier[0].name if earlier else name
    await forms.save_document(
        context, name, data, True if for_staff or (earlier and earlier[0].internal) else None
    )
    for other in earlier[1:] if for_staff else ():
        await context.services.knowledge.delete_document(other.name)
    return _show(context, name)


@routes.post("/knowledge/document", "admin", 10 * MAX_EDITED)  # A form spells a byte with up to three.
async def save_text(context: RequestContext) -> web.Response:
    """`digest` is that of the text that was edited, and empty for a new document."""
    name, edited = context.text("name").strip(), context.text("digest")
    if not _is_text(name):
        name += ".md"
    stored = await forms.stored_document(context, name)
    if stored and stored.digest != edited:
        raise Problem("document_changed" if edited else "document_exists", 409, name=name)
    staff_only = True if context.text("internal") else stored.staff_only if stored else None
    await forms.save_document(context, name, context.text("text").encode(), staff_only)
    if question := context.text("ask"):
        return forms.ask_again(context, question, name)
    return context.go_to(HERE, "knowledge_saved")


@routes.post("/knowledge/audience", "admin")
async def set_audience(context: RequestContext) -> web.Response:
    staff_only = context.choice("audience", ("staff", "customers")) == "staff"
    document, data = await forms.document_and_bytes(context, context.text("name"))
    await forms.save_document(context, document.name, data, staff_only)
    return _show(context, document.name)


@routes.post("/knowledge/delete", "admin")
async def delete_document(context: RequestContext) -> web.Response:
    await context.services.knowledge.delete_document(context.text("name"))
    return context.go_to(HERE, "deleted")


def _show(context: RequestContext, name: str) -> web.Response:
    return context.go_to(f"{HERE}/document?{urlencode({'name': name})}", "knowledge_saved")


def _namesakes(documents: list[StoredDocument], name: str) -> list[StoredDocument]:
    """Those that an upload stands for: the one of its name, and then the one in the folder for staff."""
    by_name = {each.name: each for each in documents}
    return [by_name[each] for each in (name, f"internal/{name}", f"内部/{name}") if each in by_name]


def _is_text(name: str) -> bool:
    return name.lower().endswith(TEXT_SUFFIXES)


async def _editable(name: str, data: bytes) -> str | None:
    if _is_text(name) and len(data) <= MAX_EDITED:
        with suppress(UnreadableFile):
            return await asyncio.to_thread(decode_text, data)
    return None
