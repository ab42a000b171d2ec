"""`huoji tickets`."""

import typer

from huoji.bot.cli.common import JsonOption, ShopOption, print_rows, with_services

COLUMNS = ("reference", "kind", "status", "priority", "order_id", "conversation", "details")

commands = typer.Typer(help="What waits for staff.")


@commands.command("list")
def list_tickets(shop: ShopOption = None, as_json: JsonOption = False) -> None:
    """List tickets, newest first."""
    tickets = with_services(shop, lambda services: services.shop.tickets.listing())
    print_rows((ticket.model_dump(mode="json") for ticket in tickets), COLUMNS, as_json=as_json)
