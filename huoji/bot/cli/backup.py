"""`huoji backup` and `huoji restore`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from huoji.bot.cli.common import ShopOption, choose_shop, fail, note, printable, run

if TYPE_CHECKING:
    from huoji.config.directory import ShopDirectory
    from huoji.ops.backup.archive import Manifest

commands = typer.Typer()
File = Annotated[Path, typer.Argument(metavar="FILE")]


@commands.command()
def backup(file: File, shop: ShopOption = None) -> None:
    """Save the database, the documents and huoji.toml in one zip file."""

    async def command(directory: "ShopDirectory") -> "Manifest":
        from huoji.ops.backup.saving import back_up
        from huoji.runtime.factories.database import open_database

        if directory.is_sample:  # as from cron, whose folder is not the shop's
            fail("No shop is named, so nothing was saved. Name its folder with --shop.")
        async with open_database(directory) as database:
            return await back_up(directory, database, file)

    manifest = run(shop, command, despite_mistakes=True)
    typer.echo(f"Saved {_contents(manifest)} in {file}. It holds customers' data: keep it private.")
    typer.echo(f"Left out: {'; '.join(manifest.left_out)}.")
    if not any(manifest.rows.values()):
        note("The database is empty. If the shop is in use, set its DATABASE_URL or HUOJI_DATA_DIR here too.")


@commands.command()
def restore(
    file: File,
    shop: ShopOption = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace what the shop holds, after backing that up.")
    ] = False,
) -> None:
    """Put a backup into a new or stopped shop, on SQLite or PostgreSQL."""
    from huoji.config.errors import SetupError
    from huoji.ops.backup import restoring
    from huoji.ops.backup.archive import CONFIG, open_archive
    from huoji.runtime.factories.database import open_database

    async def command(directory: "ShopDirectory") -> restoring.Restored:
        async with open_database(directory) as database:
            return await restoring.restore(directory, database, archive, manifest, replace=replace)

    choose_shop(shop)
    named = os.environ.get("HUOJI_SHOP")
    if not (named or Path(CONFIG).is_file()):
        fail("Name the folder to restore into with --shop. It may be a new one.")
    folder = Path(named or ".").expanduser()
    try:
        with open_archive(file) as (archive, manifest), restoring.made_a_shop(folder, archive):
            restored = run(shop, command, despite_mistakes=True)
    except SetupError as problem:
        fail(str(problem))
    typer.echo(f"Restored {_contents(manifest)}, as of {manifest.made_at:%Y-%m-%d %H:%M} UTC.")
    typer.echo(f"Not in a backup: {printable('; '.join(manifest.left_out))}.")
    if restored.replaced:
        typer.echo(f"What was here before is saved in {restored.replaced}.")
    typer.echo("A refund made after the backup is not in the ledger, so its order could be refunded again.")
    for reference, order in restored.forgotten_refunds:
        typer.echo(printable(f"  No longer in the ledger: {reference}, on order {order}"))
    if restored.forgotten_refunds:
        typer.echo("Automatic refunds are paused. Resume them in the console once those orders are settled.")


def _contents(manifest: "Manifest") -> str:
    rows = manifest.rows
    return (
        f"{sum(rows.values()):,} rows (conversations: {rows.get('conversations', 0):,}, "
        f"refunds: {rows.get('refunds', 0):,}) and {len(manifest.files):,} files"
    )
