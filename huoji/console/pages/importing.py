"""Importing orders. The browser sends the file for the preview and again to import it, so none is kept."""

import asyncio
import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from aiohttp import web

from huoji import clock
from huoji.console.context import RequestContext
from huoji.console.problem import Problem
from huoji.console.routes import Routes
from huoji.files.tables import label
from huoji.integrations.order_files.export import BadRows, CutOff, Export, MissingColumns, OtherKind
from huoji.integrations.order_files.options import FIELDS, FILE_STATUSES, IGNORED, ImportOptions
from huoji.integrations.order_files.reading import MAX_BYTES, SUFFIXES

ROWS_PREVIEWED = 10
MAX_CHOICES = 150

routes = Routes()


@routes.get("/import", "admin")
async def import_page(context: RequestContext) -> web.Response:
    _check_imports_count(context)
    return await context.page("import", suffixes=sorted(SUFFIXES))


@routes.post("/import", "admin", MAX_BYTES)
async def preview_or_import(context: RequestContext) -> web.Response:
    """It imports only a file, and a mapping of it, whose digest the preview gave out."""
    _check_imports_count(context)
    importer, force = context.services.order_importer, bool(context.text("force"))
    name, data = (await context.files("file"))[0]
    remembered = await importer.options()
    columns = _choices(context, "header", "field", (*FIELDS, IGNORED), remembered.meanings())
    statuses = _choices(context, "word", "status", FILE_STATUSES, remembered.statuses)
    options = remembered.with_choices(columns, statuses)
    export = await importer.read(name, data, options, force=force)
    if export.problem:
        return _refusal(context, name, export, options)

    digest = await asyncio.to_thread(_digest, data, options)
    saved_at = file_saved_at(context)
    if context.text("previewed") != digest:
        return context.fragment(
            "parts/import_preview",
            outcome=await importer.preview(export, saved_at, force=force),
            orders=export.orders[:ROWS_PREVIEWED],
            total=len(export.orders),
            statuses=Counter(order.status for order in export.orders).most_common(),
            digest=digest,
            saved_at=saved_at,
            force=force,
            **_mapping(export, options),
        )
    outcome = await importer.store(export, saved_at, force=force)
    await importer.remember(columns, statuses)
    return context.fragment("parts/import_result", outcome=outcome)


def _choices(
    context: RequestContext, names: str, meanings: str, allowed: Sequence[str], before: Mapping[str, str]
) -> dict[str, str]:
    """The meanings that the owner has just changed, by label."""
    pairs = zip(map(label, context.texts(names)), context.texts(meanings), strict=False)
    return {
        name: meaning
        for name, meaning in pairs
        if meaning in ("", *allowed) and meaning != before.get(name, "")
    }


def _refusal(context: RequestContext, name: str, export: Export, options: ImportOptions) -> web.Response:
    """With the mapping, where another one could put it right."""
    match export.problem:
        case OtherKind(kind=kind):
            raise Problem(f"import_{kind}", name=name)
        case CutOff():
            raise Problem("import_cut_off", name=name)
        case MissingColumns(fields=missing) if export.columns:
            cause: dict[str, object] = {"missing": missing, "bad_rows": None}
        case BadRows() as bad_rows if export.columns:
            cause = {"missing": (), "bad_rows": bad_rows}
        case why:
            raise Problem("unreadable", name=name, why=why)
    response = context.fragment("parts/import_refused", **cause, **_mapping(export, options))
    response.set_status(422)
    response.headers["Huoji-Fragment"] = "1"
    return response


def _mapping(export: Export, options: ImportOptions) -> dict[str, object]:
    """Rows for the mapping's two tables, with what needs the owner first."""
    chosen = options.meanings()
    columns = [
        (column, chosen.get(name, ""))
        for name, column in export.columns.items()
        if column.example or column.field
    ]
    words = {label(word): (word, status) for word, status in export.statuses.items()}
    statuses = [(word, status, options.statuses.get(key, "")) for key, (word, status) in words.items()]
    return {
        "columns": columns[:MAX_CHOICES],
        "status_words": sorted(statuses, key=lambda row: row[1] is not None)[:MAX_CHOICES],
        "fields": (*FIELDS, IGNORED),
        "file_statuses": FILE_STATUSES,
    }


def _digest(data: bytes, options: ImportOptions) -> str:
    digest = hashlib.sha256(data)
    digest.update(ascii(options.model_dump()).encode())
    return digest.hexdigest()


def file_saved_at(context: RequestContext) -> datetime:
    """An export is as old as its file, and old data makes refunds wait for staff."""
    if re.fullmatch("[0-9]{1,13}", milliseconds := context.text("file_saved")):
        return min(datetime.fromtimestamp(int(milliseconds) / 1000, UTC), clock.now())
    return clock.now()


def _check_imports_count(context: RequestContext) -> None:
    if not context.services.shop.orders.takes_imports:
        raise Problem("own_system", 409)
