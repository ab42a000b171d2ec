"""The shop's documents: list, search, upload, edit and delete."""

import asyncio
from pathlib import PurePosixPath, PureWindowsPath

from aiohttp import web

from huoji.console.context import RequestContext, download
from huoji.console.problem import Problem, found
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


@routes.get("/knowledge/search", "agent")
async def search_page(context: RequestContext) -> web.Response:
    knowledge, asked = context.services.knowledge, context.query("q")[:500]
    findings = await knowledge.search(asked, internal=bool(context.query("internal"))) if asked else None
    quote = knowledge.extract(asked, findings.hits[0]) if findings and findings.answerable else ""
    return await context.page("search", asked=asked, findings=findings, quote=quote)


@routes.get("/knowledge/new", "admin")
async def new_document_page(context: RequestContext) -> web.Response:
    return await context.page("document", document=None, text="")


@routes.get("/knowledge/document", "agent")
async def document_page(context: RequestContext) -> web.Response:
    document = found(await _stored(context, context.query("name")))
    data = found(await context.services.knowledge.document_bytes(document.name))
    return await context.page("document", document=document, text=await _editable(document.name, data))


@routes.get("/knowledge/download", "agent")
async def download_document(context: RequestContext) -> web.Response:
    document = found(await _stored(context, context.query("name")))
    data = found(await context.services.knowledge.document_bytes(document.name))
    return download(PurePosixPath(document.name).name, data)


@routes.post("/knowledge/upload", "admin", MAX_UPLOAD)
async def upload(context: RequestContext) -> web.Response:
    name, data = (await context.files("file"))[0]
    folder = "internal/" if context.text("internal") else ""
    name = folder + PureWindowsPath(name).name
    if not context.text("replace") and await _stored(context, name):
        raise Problem("upload_exists", 409, name=name)
    await _save(context, name, data)
    return context.go_to(HERE, "in_use")


@routes.post("/knowledge/document", "admin", 10 * MAX_EDITED)  # A form spells a byte with up to three.
async def save_document(context: RequestContext) -> web.Response:
    """`digest` is that of the text that was edited, and empty for a new document."""
    name, edited = context.text("name").strip(), context.text("digest")
    if not _is_text(name):
        name += ".md"
    stored = await _stored(context, name)
    if stored and stored.digest != edited:
        raise Problem("document_changed" if edited else "document_exists", 409, name=name)
    await _save(context, name, context.text("text").encode())
    return context.go_to(HERE, "in_use")


@routes.post("/knowledge/delete", "admin")
async def delete_document(context: RequestContext) -> web.Response:
    await context.services.knowledge.delete_document(context.text("name"))
    return context.go_to(HERE, "deleted")


async def _stored(context: RequestContext, name: str) -> StoredDocument | None:
    return next((each for each in await context.services.knowledge.documents() if each.name == name), None)


async def _save(context: RequestContext, name: str, data: bytes) -> None:
    try:
        await context.services.knowledge.save_document(name, data)
    except UnreadableFile as problem:
        raise Problem("unreadable", name=name, why=problem) from None
    except ValueError:
        raise Problem("bad_document_name") from None


def _is_text(name: str) -> bool:
    return name.lower().endswith(TEXT_SUFFIXES)


async def _editable(name: str, data: bytes) -> str | None:
    if not _is_text(name) or len(data) > MAX_EDITED:
        return None
    try:
        return await asyncio.to_thread(decode_text, data)
    except UnreadableFile:
        return None
