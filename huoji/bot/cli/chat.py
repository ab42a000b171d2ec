"""`huoji chat`."""

from typing import TYPE_CHECKING, Annotated

import typer

from huoji.bot.cli.common import (
    JsonOption,
    ShopOption,
    fail,
    note,
    print_json,
    printable,
    progress_bar,
    read_line,
    run,
)

if TYPE_CHECKING:
    from huoji.config.directory import ShopDirectory
    from huoji.messages import Reply

commands = typer.Typer()


@commands.command()
def chat(
    shop: ShopOption = None,
    user: Annotated[
        str | None, typer.Option(metavar="ID", help="Each user has their own conversation.")
    ] = None,
    customer: Annotated[
        str | None, typer.Option(metavar="ID", help="Act as this customer, verified.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Talk to the bot in the terminal."""
    name = user or (f"customer-{customer}" if customer else "local")

    async def command(directory: "ShopDirectory") -> None:
        from huoji.bot.app import open_app
        from huoji.bot.talking import as_one, open_terminal

        with progress_bar("Reading documents") as progress:
            async with open_app(directory, progress) as app, open_terminal(app) as terminal:
                if not as_json:
                    note("Write a message. /help lists the commands, and Ctrl-D ends.")
                while (line := await read_line("" if as_json else "> ")) is not None:
                    try:
                        replies = await terminal.exchange(name, line, customer)
                    except TimeoutError as problem:
                        fail(str(problem))
                    if as_json:
                        print_json(as_one(replies))
                    else:
                        _show(replies)

    run(shop, command)


def _show(replies: "list[Reply]") -> None:
    if not replies:
        note("(This conversation is with staff. What they write is shown after your next line.)")
    for reply in replies:
        choices = [button.label for button in reply.buttons if button.kind == "choice"]
        numbered = "".join(f"\n  {number}. {label}" for number, label in enumerate(choices, 1))
        typer.echo(printable(f"{reply.text}{numbered}\n"))
