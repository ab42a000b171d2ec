"""`huoji products`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from huoji.bot.cli.common import JsonOption, ShopOption, fail, note, print_rows, printable, with_services

if TYPE_CHECKING:
    from huoji.bot.services import Services
    from huoji.integrations.product_files.reading import ProductFile
    from huoji.shop.products.merging import Merge
    from huoji.shop.products.model import Product, Variant

TABLE_ROWS = 100
MAX_NAMED = 10
COLUMNS = ("sku", "product", "variant", "price", "stock", "availability")

commands = typer.Typer(help="The shop's products.")


@commands.command("import")
def import_file(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    shop: ShopOption = None,
    replace_all: Annotated[
        bool, typer.Option("--replace", help="Withdraw every product that the file does not list.")
    ] = False,
) -> None:
    """Import a CSV, Excel or JSON file of products, or of stock. A file with a bad row changes nothing."""

    async def command(services: "Services") -> None:
        from huoji.files import UnreadableFile

        try:
            _report(*await services.product_importer.import_path(file, replace_all=replace_all))
        except UnreadableFile as problem:
            fail(f"{file}: {problem}")
        except OSError as problem:
            fail(f"{file}: {problem.strerror}")
        await services.watched_files.notify_of_restocks()

    with_services(shop, command)


def _report(file: "ProductFile", merged: "Merge") -> None:
    products, updates = file.listing.products, file.listing.updates
    variants = sum(len(product.variants) for product in products)
    read = [f"{len(products):,} products with {variants:,} variants"] if products or not updates else []
    read += [f"{len(updates):,} rows of stock or prices"] if updates else []
    typer.echo(
        f"Read {' and '.join(read)}: {len(merged.added):,} new, {len(merged.changed):,} changed, "
        f"{len(merged.withdrawn):,} withdrawn."
    )
    if charts := file.listing.charts:
        typer.echo(f"Size charts: {len(charts):,}.")
    if file.drafts:
        typer.echo(f"Drafts and unpublished variants, which customers never hear of: {file.drafts:,}.")
    if merged.outdated:
        typer.echo(f"Left as they are: {merged.outdated:,}, since a later file or edit is already in.")
    for heading, names in {
        "Private, and not imported": file.private,
        "Sheets without products": file.unread_sheets,
        "Withdrawn": [change.product.title(change.after) for change in merged.withdrawn],
        "Not one variant of the catalogue, so left out": merged.unknown,
    }.items():
        if names:
            more = f" and {len(names) - MAX_NAMED:,} more" if len(names) > MAX_NAMED else ""
            typer.echo(printable(f"{heading}: {', '.join(names[:MAX_NAMED])}{more}."))


@commands.command("list")
def list_products(
    matching: Annotated[str, typer.Argument(help="Words of a name, category, SKU or option.")] = "",
    shop: ShopOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the published variants."""

    async def command(services: "Services") -> None:
        await services.shop.product_sync.run_if_due()
        found = (await services.shop.products.refresh()).containing(matching)
        shown = found if as_json else found[:TABLE_ROWS]
        print_rows((_row(*pair) for pair in shown), COLUMNS, as_json=as_json)
        if len(shown) < len(found):
            note(f"These are {TABLE_ROWS} of {len(found):,}. Name what to look for, or use --json for all.")

    with_services(shop, command)


def _row(product: "Product", variant: "Variant") -> dict[str, Any]:
    from huoji.shop.money import format_money, to_major_units

    def major(minor: int | None) -> str | None:
        return None if minor is None else str(to_major_units(minor, product.currency))

    return {
        "sku": variant.sku,
        "product": product.name,
        "options": dict(variant.options),
        "variant": variant.label,
        "amount": major(variant.price),
        "amount_minor": variant.price,
        "amount_to": major(variant.price_to),
        "list_amount": major(variant.list_price),
        "currency": product.currency,
        "price": None if variant.price is None else format_money(variant.price, product.currency),
        "stock": 0 if variant.availability == "sold_out" else variant.stock,
        "availability": variant.availability,
        "stock_known_at": variant.stock_at.isoformat() if variant.stock_at else None,
        "category": product.category,
        "description": product.description,
        "attributes": {**product.attributes, **variant.attributes},
        "url": variant.url or product.url,
        "picture": variant.picture or product.picture,
    }
