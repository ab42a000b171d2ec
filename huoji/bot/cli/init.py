"""`huoji init`."""

import sys
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from huoji.bot.cli.common import fail, note

commands = typer.Typer()


class Sample(StrEnum):
    GEEK_MALL = "geek-mall"
    ID_PHOTO = "id-photo"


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
