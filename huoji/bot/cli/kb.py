"""`huoji kb`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from huoji.bot.cli.common import (
    JsonOption,
    ShopOption,
    note,
    print_json,
    printable,
    progress_bar,
    read_line,
    run,
)
from huoji.knowledge_base.passages import SkippedRow

if TYPE_CHECKING:
    from huoji.config.directory import ShopDirectory
    from huoji.knowledge_base.findings import Findings
    from huoji.knowledge_base.folder import SyncReport
    from huoji.knowledge_base.knowledge import KnowledgeBase

commands = typer.Typer(help="The shop's documents.")


@asynccontextmanager
async def _synced(
    directory: "ShopDirectory", *, phrasings: bool
) -> "AsyncIterator[tuple[KnowledgeBase, SyncReport]]":
    from huoji.bot.find_shop import with_console_settings
    from huoji.runtime.factories.database import open_database
    from huoji.runtime.factories.models import build_models, phrasing_writer
    from huoji.runtime.factories.search import open_encoder, open_knowledge

    directory = await with_console_settings(directory)
    async with (
        open_database(directory) as database,
        open_encoder(directory) as encoder,
        open_knowledge(directory, database, encoder) as knowledge,
    ):
        models = build_models(directory, database) if phrasings else None
        try:
            with progress_bar("Reading documents") as progress:
                report = await knowledge.sync(progress, ask=phrasing_writer(models) if models else None)
        finally:
            if models:
                await models.close()
        for name, reason in report.unreadable.items():
            note(f"Left out {name}: {reason}")
        for name in report.overwritten:
            note(f"{name} replaced a version that was edited in the console.")
        yield knowledge, report


@commands.command()
def sync(shop: ShopOption = None) -> None:
    """Bring the index up to date with knowledge/."""

    async def command(directory: "ShopDirectory") -> None:
        async with _synced(directory, phrasings=True) as (knowledge, report):
            for document in await knowledge.documents():
                for row in document.skipped or ():
                    note(f"Left out of {document.name}, {SkippedRow(*row)}")
            typer.echo(
                f"{len(report.added)} added, {len(report.updated)} updated, {len(report.removed)} removed, "
                f"{report.unchanged} unchanged, {len(report.unreadable)} left out; "
                f"{knowledge.health.passages} passages."
            )

    run(shop, command)


@commands.command()
def search(
    query: Annotated[str | None, typer.Argument(help="Without it, one a line from standard input.")] = None,
    shop: ShopOption = None,
    as_json: JsonOption = False,
) -> None:
    """Search the documents as a customer's question would."""

    async def command(directory: "ShopDirectory") -> None:
        async with _synced(directory, phrasings=False) as (knowledge, _):
            if query is not None:
                _show(await knowledge.search(query), as_json=as_json)
            while query is None and (line := await read_line("" if as_json else "? ")) is not None:
                _show(await knowledge.search(line), as_json=as_json)

    run(shop, command)


def _show(found: "Findings", *, as_json: bool) -> None:
    if as_json:
        hits = [
            {
                "text": hit.text,
                "source": hit.source,
                "score": hit.score,
                "headings": hit.headings,
                "page": hit.page,
            }
            for hit in found.hits
        ]
        return print_json({"answerable": found.answerable, "question": found.question, "hits": hits})
    for hit in found.hits:
        typer.secho(printable(f"{hit.score:.2f}  {' > '.join((hit.source, *hit.headings))}"), bold=True)
        typer.echo(printable(f"{hit.text}\n"))
    if found.question:
        typer.echo(f"This is the standard question {found.question}.")
    return typer.echo(
        "The bot would answer from the first."
        if found.answerable
        else "The bot would say that it does not know."
    )
