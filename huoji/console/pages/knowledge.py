"""The shop's documents: list, search, upload, edit and delete."""

import asyncio
from pathlib import PurePosixPath, PureWindowsPath

from aiohttp import web

from huoji.console.problem import Problem, found
from huoji.console.routes import Routes
from huoji.console.visit import Visit, download
from huoji.files import UnreadableFile, decode_text
from huoji.files.content import MEGABYTE
from huoji.knowledge_base.documents import StoredDocument

MAX_UPLOAD, MAX_EDITED = 50 * MEGABYTE, MEGABYTE
TEXT_SUFFIXES = (".md", ".markdown", ".txt", ".csv", ".tsv", ".html", ".htm")
HERE = "/console/knowledge"

routes = Routes()


@routes.get("/knowledge", "agent")
async def knowledge_page(visit: Visit) -> web.Response:
    documents = await visit.core.knowledge.documents()
    return await visit.page("knowledge", documents=documents[visit.offset :])


@routes.get("/knowledge/search", "agent")
async def search_page(visit: Visit) -> web.Response:
    knowledge, asked = visit.core.knowledge, visit.query("q")[:500]
    findings = await knowledge.search(asked, internal=bool(visit.query("internal"))) if asked else None
    quote = knowledge.extract(asked, findings.hits[0]) if findings and findings.answerable else ""
    return await visit.page("search", asked=asked, findings=findings, quote=quote)


@routes.get("/knowledge/new", "admin")
async def new_document_page(visit: Visit) -> web.Response:
    return await visit.page("document", document=None, text="")


@routes.get("/knowledge/document", "agent")
async def document_page(visit: Visit) -> web.Response:
    document = found(await _stored(visit, visit.query("name")))
    data = found(await visit.core.knowledge.document_bytes(document.name))
    return await visit.page("document", document=document, text=await _editable(document.name, data))


@routes.get("/knowledge/download", "agent")
async def download_document(visit: Visit) -> web.Response:
    document = found(await _stored(visit, visit.query("name")))
    data = found(await visit.core.knowledge.document_bytes(document.name))
    return download(PurePosixPath(document.name).name, data)


@routes.post("/knowledge/upload", "admin", MAX_UPLOAD)
async def upload(visit: Visit) -> web.Response:
    name, data = (await visit.files("file"))[0]
    folder = "internal/" if visit.text("internal") else ""
    name = folder + PureWindowsPath(name).name
    if not visit.text("replace") and await _stored(visit, name):
        raise Problem("upload_exists", 409, name=name)
    await _save(visit, name, data)
    return visit.go_to(HERE, "in_use")


@routes.post("/knowledge/document", "admin", 10 * MAX_EDITED)  # A form spells a byte with up to three.
async def save_document(visit: Visit) -> web.Response:
    """`digest` is that of the text that was edited, and empty for a new document."""
    name, edited = visit.text("name").strip(), visit.text("digest")
    if not _is_text(name):
        name += ".md"
    stored = await _stored(visit, name)
    if stored and stored.digest != edited:
        raise Problem("document_changed" if edited else "document_exists", 409, name=name)
    await _save(visit, name, visit.text("text").encode())
    return visit.go_to(HERE, "in_use")


@routes.post("/knowledge/delete", "admin")
async def delete_document(visit: Visit) -> web.Response:
    await visit.core.knowledge.delete_document(visit.text("name"))
    return visit.go_to(HERE, "deleted")


async def _stored(visit: Visit, name: str) -> StoredDocument | None:
    return next((each for each in await visit.core.knowledge.documents() if each.name == name), None)


async def _save(visit: Visit, name: str, data: bytes) -> None:
    try:
        await visit.core.knowledge.save_document(name, data)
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
