"""`huoji eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from huoji.bot.cli.common import JsonOption, ShopOption, fail, note, run

if TYPE_CHECKING:
    from huoji.config.directory import ShopDirectory

commands = typer.Typer()


@commands.command("eval")
def evaluate(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="Rows (.jsonl), dialogues (.yaml), or a folder of dialogues."),
    ],
    shop: ShopOption = None,
    knowledge: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            exists=True,
            file_okay=False,
            help="Documents in place of the shop's. For retrieval rows, kb/ beside FILE is the default.",
        ),
    ] = None,
    repeats: Annotated[
        int, typer.Option(metavar="K", min=1, max=100, help="Run each dialogue K times, and give pass^k.")
    ] = 1,
    as_json: JsonOption = False,
) -> None:
    """Score dialogues, intents or retrieval cases, on a throwaway copy of the shop."""

    async def command(directory: "ShopDirectory") -> bool:
        from huoji.bot.cli import reports
        from huoji.bot.find_shop import with_console_settings
        from huoji.ops.evaluation.files import read_cases

        directory = await with_console_settings(directory)
        cases = read_cases(file, directory.config)
        if cases.dialogues:
            return await reports.report_dialogues(
                directory, cases.dialogues, knowledge, repeats, as_json=as_json
            )
        if repeats > 1:
            fail("--repeats is for dialogues. Rows score the same every time.")
        if cases.intents:
            await reports.report_intents(directory, cases.intents, as_json=as_json)
            return True
        beside = file.parent / "kb"
        documents = knowledge or (beside if beside.is_dir() else None)
        note(f"Searching the documents in {documents}." if documents else "Searching the shop's documents.")
        await reports.report_retrieval(directory, cases.retrieval, documents, as_json=as_json)
        return True

    if not run(shop, command):
        raise typer.Exit(1)
