"""`huoji ask`."""

from typing import TYPE_CHECKING, Annotated

import typer

from huoji.bot.cli.common import JsonOption, ShopOption, print_json, printable, progress_bar, run

if TYPE_CHECKING:
    from huoji.bot.home import Home

commands = typer.Typer()


@commands.command()
def ask(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="Such as 今天退款多少单")],
    shop: ShopOption = None,
    as_json: JsonOption = False,
) -> None:
    """Ask the staff assistant about orders, refunds, tickets, figures or documents."""

    async def command(home: "Home") -> None:
        from dataclasses import asdict

        from huoji.bot.core import open_core
        from huoji.staff.assistant.assistant import StaffAssistant

        with progress_bar("Reading documents") as progress:
            async with open_core(home, progress) as core:
                answer = await StaffAssistant(core).ask(" ".join(question))
        if as_json:
            print_json(asdict(answer))
        else:
            typer.echo(printable(answer.as_text()))

    run(shop, command)
