"""What the commands share: finding the shop, running, and printing."""

import json
import os
import sys
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn, TypeVar

import typer

if TYPE_CHECKING:
    from huoji.bot.services import Services
    from huoji.config.directory import ShopDirectory

Result = TypeVar("Result")
ShopOption = Annotated[
    Path | None,
    typer.Option("--shop", metavar="DIR", help="The shop's folder; else HUOJI_SHOP, or this one."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="One JSON object a line.")]


class _Stderr:
    is_json = False
    """Whether a server's log is read by a program, so that every line must be JSON."""


def choose_shop(shop: Path | None) -> None:
    """`--shop` may stand before the command or after it."""
    if shop:
        os.environ["HUOJI_SHOP"] = str(shop)


def run(
    shop: Path | None,
    command: "Callable[[ShopDirectory], Awaitable[Result]]",
    *,
    chatty: bool = False,
    despite_mistakes: bool = False,
) -> Result:
    """Mistakes that the owner can mend end in a sentence on standard error, and exit status 1.

    With `despite_mistakes`, those in huoji.toml are only mentioned.
    """
    import asyncio
    import logging

    from huoji.adapters.ports import Misconfigured
    from huoji.bot.find_shop import find_shop_directory
    from huoji.bot.logs import configure_logs
    from huoji.config.errors import SetupError
    from huoji.config.shop import ShopConfig
    from huoji.shop.orders.model import SourceUnavailable
    from huoji.shop.refusal import Refusal

    async def main(directory: "ShopDirectory") -> Result:
        return await command(directory)

    def read_config(path: Path) -> ShopConfig:
        try:
            return ShopConfig.read(path)
        except SetupError as problem:
            if not despite_mistakes:
                raise
            note(f"{problem}\nGoing on all the same.", "warning")
            return ShopConfig.salvage(path)

    choose_shop(shop)
    try:
        folder = Path(named) if (named := os.environ.get("HUOJI_SHOP")) else None
        directory = find_shop_directory(folder, read_config)
        level = logging.INFO if chatty else logging.WARNING
        configure_logs(
            as_json=directory.settings.huoji_log_json, secrets=directory.settings.secrets(), level=level
        )
        logging.captureWarnings(True)
        _Stderr.is_json = chatty and directory.settings.huoji_log_json
        if directory.is_sample:
            note(f"Running the sample shop {directory.config.name}. Make your own with `huoji init DIR`.")
        return asyncio.run(main(directory))
    except (SetupError, Misconfigured, Refusal) as problem:
        fail(str(problem))
    except SourceUnavailable as problem:
        fail(f"The shop's order system cannot be reached: {problem}")


def with_services(shop: Path | None, command: "Callable[[Services], Awaitable[Result]]") -> Result:
    from huoji.bot.services import open_services

    async def opened(directory: "ShopDirectory") -> Result:
        async with open_services(directory) as services:
            return await command(services)

    return run(shop, opened)


def note(text: str, level: str = "info") -> None:
    """Past the log's masking, which would spoil a link."""
    if _Stderr.is_json:
        now = datetime.now(UTC).isoformat().replace("+00:00", "Z")
        text = json.dumps({"event": text, "level": level, "timestamp": now}, ensure_ascii=False)
    typer.echo(text, err=True)


def fail(text: str) -> NoReturn:
    note(text, "error")
    raise typer.Exit(1)


def print_json(value: Any) -> None:
    """In UTF-8, whatever the locale."""
    typer.echo(json.dumps(value, ensure_ascii=False, default=str).encode(errors="replace"))


def printable(text: object) -> str:
    """Customers' words must not steer the terminal."""
    return "".join(c if c.isprintable() or c in "\n\u3000" else " " for c in str(text))


def print_rows(rows: Iterable[Mapping[str, Any]], columns: Sequence[str], *, as_json: bool) -> None:
    if as_json:
        for row in rows:
            print_json(row)
        return
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(name.replace("_", " "), overflow="fold") for name in columns), box=None)
    for row in rows:
        table.add_row(*(Text(printable("" if row[name] is None else row[name])) for name in columns))
    if table.row_count:
        Console(width=None if sys.stdout.isatty() else 200).print(table)
    else:
        note("Nothing to list.")


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[..., None]]:
    """Gives `report(done, total)`. The bar appears with the first piece of work."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=Console(stderr=True), redirect_stdout=False, disable=_Stderr.is_json)
    task = bar.add_task(title)

    def report(done: int, total: int, _name: str = "") -> None:
        bar.update(task, completed=done, total=total)
        if done < total:
            bar.start()
        elif bar.live.is_started:
            bar.stop()

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()


async def read_line(prompt: str = "") -> str | None:
    """None at the end of the input. The thread is a daemon, so that Ctrl-C need not wait for a line."""
    import asyncio
    import threading

    loop = asyncio.get_running_loop()
    line: asyncio.Future[bytes] = loop.create_future()
    if prompt and sys.stdin.isatty():
        print(prompt, end="", flush=True)
    threading.Thread(
        target=lambda: loop.call_soon_threadsafe(line.set_result, _stdin_line()), daemon=True
    ).start()
    data = await line
    return data.decode(sys.stdin.encoding, "replace").lstrip("\ufeff").rstrip("\r\n") if data else None


def _stdin_line() -> bytes:
    # Unbuffered, since Python cannot exit while a thread holds the buffer's lock.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as raw:
        return raw.readline()
