"""`huoji serve`."""

import gc
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from huoji.bot.cli.common import ShopOption, note, run

if TYPE_CHECKING:
    from huoji.config.directory import ShopDirectory

commands = typer.Typer()


@commands.command()
def serve(
    shop: ShopOption = None,
    role: Annotated[
        Literal["all", "intake", "worker"],
        typer.Option(help="intake takes messages in and serves the pages; worker answers and sends."),
    ] = "all",
) -> None:
    """Run every configured channel, the workers, the web chat and the console."""
    from huoji.runtime.heap import use_one_heap

    async def command(directory: "ShopDirectory") -> None:
        import asyncio

        from huoji.bot.serve import stop_on_signals
        from huoji.bot.supervisor import supervise

        stop = asyncio.Event()
        await supervise(directory, role, stop, note, lambda: stop_on_signals(stop))

    use_one_heap()
    gc.disable()  # until it is ready: collecting among the imports only slows the start
    run(shop, command, chatty=True)
