"""What the pages that change the shop's knowledge share."""

from datetime import date
from urllib.parse import urlencode

from aiohttp import web

from huoji.console.context import RequestContext
from huoji.console.problem import Problem, found
from huoji.console.trial import LONGEST_QUESTION
from huoji.files import UnreadableFile
from huoji.knowledge_base.documents import StoredDocument

LONGEST_ANSWER, MOST_QUESTIONS = 4000, 500


async def stored_document(context: RequestContext, name: str) -> StoredDocument | None:
    return next((each for each in await context.services.knowledge.documents() if each.name == name), None)


async def document_and_bytes(context: RequestContext, name: str) -> tuple[StoredDocument, bytes]:
    document = found(await stored_document(context, name))
    return document, found(await context.services.knowledge.document_bytes(name))


async def save_document(context: RequestContext, name: str, data: bytes, staff_only: bool | None) -> None:
    try:
        await context.services.knowledge.save_document(name, data, staff_only=staff_only)
    except UnreadableFile as problem:
        raise Problem("unreadable", name=name, why=problem) from None
    except ValueError:
        raise Problem("bad_document_name") from None


async def add_entry(
    context: RequestContext, questions: list[str], answer: str, expires: date | None, standard: str = ""
) -> str:
    """Returns its document's name. `standard` is a standard question that it also answers from now on."""
    corrections = context.services.knowledge.corrections
    try:
        return await corrections.add(questions, answer, expires, standard)
    except UnreadableFile as problem:
        raise Problem("unreadable", name=questions[0], why=problem) from None


def form_date(context: RequestContext, name: str) -> date | None:
    try:
        day = date.fromisoformat(text) if (text := context.text(name).strip()) else None
    except ValueError:
        raise Problem("bad_date") from None
    if day and not 2000 <= day.year < 3000:
        raise Problem("bad_date")
    return day


def form_entry(context: RequestContext) -> tuple[list[str], str]:
    """An FAQ entry's questions, and its answer."""
    typed = [context.text("question", LONGEST_QUESTION), *context.texts("phrasing")]
    lines = (" ".join(line.split())[:LONGEST_QUESTION] for text in typed for line in text.splitlines())
    answer = context.text("answer", LONGEST_ANSWER).strip()
    if not (typed[0].strip() and answer):
        raise Problem("incomplete")
    return list(dict.fromkeys(filter(None, lines)))[:MOST_QUESTIONS], answer


def ask_again(context: RequestContext, question: str, saved: str) -> web.Response:
    """Goes on to show what a customer now gets, and whether it comes from the document `saved`."""
    query = urlencode({"q": question[:LONGEST_QUESTION], "saved": saved})
    return context.go_to(f"/console/knowledge/search?{query}", "knowledge_saved")
