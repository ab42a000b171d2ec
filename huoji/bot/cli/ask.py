"""`huoji ask`."""

from typing import TYPE_CHECKING, Annotated

import typer

from huoji.bot.cli.common import JsonOption, ShopOption, print_json, printable, progress_bar, run

if TYPE_CHECKING:
    from huoji.config.directory import ShopDirectory

commands = typer.Typer()


@commands.command()
def ask(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="Such as 今天退款多少单")],
    shop: ShopOption = None,
    as_json: JsonOption = False,
) -> None:
    """Ask the staff assistant about orders, refunds, tickets, figures or documents."""

    async def command(directory: "ShopDirectory") -> None:
        from dataclasses import asdict

        from huoji.bot.app import open_app

        with progress_bar("Reading documents") as progress:
            async with open_app(directory, progress) as app:
                answer = await app.staff_assistant.ask(" ".join(question))
        if as_json:
            print_json(asdict(answer))
        else:
            typer.echo(printable(answer.as_text()))

    run(shop, command)
