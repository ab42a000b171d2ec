"""`huoji orders`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from huoji.bot.cli.common import (
    JsonOption,
    ShopOption,
    fail,
    note,
    print_rows,
    printable,
    progress_bar,
    with_services,
)

if TYPE_CHECKING:
    from huoji.bot.services import Services
    from huoji.shop.orders.view import OrderView

PAGE = 5000
TABLE_ROWS = 100
COLUMNS = ("order_id", "customer_name", "product", "total", "status", "tracking_number")

commands = typer.Typer(help="The shop's orders.")


IN_OWN_SYSTEM = "This shop's orders are in its own system, since [orders] api_url or SHOPIFY_SHOP is set."


@commands.command("import")
def import_file(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    shop: ShopOption = None,
    force: Annotated[
        bool, typer.Option("--force", help="Take the file's word, though it is older or moves a status back.")
    ] = False,
) -> None:
    """Import a CSV, Excel or JSON export. A file with a bad row changes nothing."""

    async def command(services: "Services") -> None:
        from huoji.files import UnreadableFile

        if not services.shop.orders.takes_imports:
            fail(IN_OWN_SYSTEM)
        try:
            with progress_bar("Importing") as progress:
                counts, caveats = await services.order_importer.import_file(file, progress, force=force)
        except UnreadableFile as problem:
            fail(f"{file}: {problem}")
        except OSError as problem:
            fail(f"{file}: {problem.strerror or problem}")
        total = counts.new + counts.updated + counts.outdated
        typer.echo(f"Read {total:,} orders: {counts.new:,} new, {counts.updated:,} updated.")
        if counts.updated:
            note(f"Of the updated, {counts.changed:,} changed.")
        if counts.outdated:
            note(
                f"Left as they are: {counts.outdated:,}, since this file was saved before the one that they "
                "came from, or their status would move back. To take its word, use --force."
            )
        for caveat in caveats:
            note(printable(f"Warning: {caveat}"))

    with_services(shop, command)


@commands.command("list")
def list_orders(
    matching: Annotated[str, typer.Argument(help="An order number, customer, phone or product.")] = "",
    shop: ShopOption = None,
    as_json: JsonOption = False,
) -> None:
    """List orders, newest first."""

    async def command(services: "Services") -> None:
        book, offset = services.shop.orders, 0
        if not book.can_search:
            fail(IN_OWN_SYSTEM)
        while True:
            page = await book.search(matching, PAGE if as_json else TABLE_ROWS, offset)
            print_rows(map(_row, page), COLUMNS, as_json=as_json)
            offset += len(page)
            if len(page) < PAGE:
                break
        if not as_json and offset == TABLE_ROWS:
            note(f"These are the newest {TABLE_ROWS}. Name what to look for, or use --json for all.")

    with_services(shop, command)


def _row(order: "OrderView") -> dict[str, Any]:
    from huoji.bot.cli.amounts import amounts

    return {
        **order.model_dump(
            mode="json", exclude={"refunds", "already_refunded", "refunded_elsewhere", "paid"}
        ),
        **amounts(order.paid, order.currency),
        "product": "; ".join(item.name for item in order.items),
        "courier": "; ".join(dict.fromkeys(parcel.courier for parcel in order.parcels)),
        "tracking_number": "; ".join(parcel.tracking_number for parcel in order.parcels),
        "refunds": [refund.reference for refund in order.refunds],
    }
