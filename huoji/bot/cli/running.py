"""Making a shop, serving it, and linking its customers."""

import gc
import sys
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from huoji.bot.cli.common import (
    JsonOption,
    ShopOption,
    fail,
    note,
    print_json,
    run,
    with_services,
)

if TYPE_CHECKING:
    from huoji.bot.services import Services
    from huoji.config.directory import ShopDirectory

commands = typer.Typer()
wechat = typer.Typer(help="The WeChat Official Account.", no_args_is_help=True)
commands.add_typer(wechat, name="wechat")


class Sample(StrEnum):
    GEEK_MALL = "geek-mall"
    ID_PHOTO = "id-photo"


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


@commands.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    sample: Annotated[Sample | None, typer.Option(help="Start from a sample's documents and orders.")] = None,
    language: Annotated[Literal["zh", "en"] | None, typer.Option(help="The shop's own language.")] = None,
    currency: Annotated[str | None, typer.Option(metavar="CODE", help="Such as CNY or USD.")] = None,
) -> None:
    """Make a shop's folder. At a terminal, it asks for the language and the currency."""
    from babel.numbers import is_currency

    from huoji.bot.new_shop import create_shop
    from huoji.config.errors import SetupError

    if not sample and sys.stdin.isatty():
        language = language or _ask(
            "Language 语言 (zh, en)", "zh", lambda text: text in ("zh", "en"), str.lower
        )
        currency = currency or _ask(
            "Currency 币种", "USD" if language == "en" else "CNY", is_currency, str.upper
        )
    try:
        create_shop(folder, sample, language, currency)
    except SetupError as problem:
        fail(str(problem))
    typer.echo(f"Made {folder}. Put documents in knowledge/, order exports in orders/ and secrets in .env.")
    if sample:
        note(
            "The sample's refund rules are loose. Before you add real orders, delete the marked lines under "
            "[refunds] in huoji.toml, and orders/orders.csv. If you tried the sample, delete data/ too."
        )
    typer.echo(f"Try it with: huoji chat --shop {folder}")
    typer.echo(
        f"Or set it up in a browser: run `huoji serve --shop {folder}` and open the link that it prints."
    )


def _ask(question: str, default: str, is_valid: Callable[[str], bool], spell: Callable[[str], str]) -> Any:
    while not is_valid(answer := spell(typer.prompt(question, default).strip())):
        note(f"{answer} is not one of the choices.")
    return answer


@commands.command()
def link(customer_id: str, shop: ShopOption = None, as_json: JsonOption = False) -> None:
    """Print the one-use Telegram link and WeChat code that bind a chat to a customer."""

    async def command(services: "Services") -> None:
        from huoji.adapters.registry import plugins
        from huoji.runtime.links import mint_link

        built = (each.build(services.channel_factory.context(each)) for each in plugins())
        channels = [channel for channel in built if channel]
        try:
            minted = await mint_link(services.shop.identity, channels, customer_id)
        finally:
            for channel in channels:
                await channel.close()
        if not await services.shop.orders.find(customer_id=customer_id.strip(), limit=1):
            note(f"No order has the customer id {customer_id} so far.")
        if as_json:
            return print_json(minted.model_dump(mode="json"))
        typer.echo(f"Telegram: {minted.telegram_url or f'send the bot /start {minted.code}'}")
        typer.echo(f"WeChat:   send the account {minted.code}")
        until = minted.expires_at.astimezone(services.directory.config.time_zone)
        return typer.echo(f"It works once, on either, until {until:%Y-%m-%d %H:%M %Z}.")

    with_services(shop, command)


@wechat.command()
def menu(shop: ShopOption = None) -> None:
    """Publish the menu in huoji.toml."""

    async def command(services: "Services") -> None:
        from huoji.bot.wechat_menu import publish_menu

        await publish_menu(services.channel_factory)
        typer.echo("The menu is published. Followers may take a few minutes to see it.")

    with_services(shop, command)
