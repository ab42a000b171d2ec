"""`huoji tickets`."""

from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from huoji.bot.cli.common import JsonOption, ShopOption, print_rows, with_services
from huoji.bot.cli.refunds import Address, Message, staff_name

if TYPE_CHECKING:
    from huoji.shop.tickets.model import Ticket
    from huoji.shop.tickets.staff_exchanges import StaffExchanges

COLUMNS = ("reference", "kind", "status", "priority", "order_id", "conversation", "details")

commands = typer.Typer(help="What waits for staff, and the steps of an exchange.")
Which = Annotated[str, typer.Argument(metavar="TICKET", help="The reference of an exchange.")]
Tracking = Annotated[str, typer.Option(help="The parcel's tracking number.")]


def _print(tickets: "Sequence[Ticket]", *, as_json: bool = False) -> None:
    rows = (
        each.model_dump(mode="json") | ({} if as_json else {"details": _details(each)}) for each in tickets
    )
    print_rows(rows, COLUMNS, as_json=as_json)


def _details(ticket: "Ticket") -> str:
    if ticket.exchange is None:
        return ticket.details
    swaps = ", ".join(f"{item.label} → {item.new_variant}" for item in ticket.items)
    return f"{ticket.exchange.stage}: {swaps}"


def _change(shop: Path | None, change: "Callable[[StaffExchanges], Awaitable[Ticket]]") -> None:
    _print([with_services(shop, lambda services: change(services.shop.staff_exchanges))])


@commands.command("list")
def list_tickets(shop: ShopOption = None, as_json: JsonOption = False) -> None:
    """List tickets, newest first."""
    _print(with_services(shop, lambda services: services.shop.tickets.listing()), as_json=as_json)


@commands.command()
def approve(
    which: Which,
    shop: ShopOption = None,
    keep_goods: Annotated[bool, typer.Option("--keep-goods", help="Nothing has to come back.")] = False,
    return_address: Address = "",
    message: Message = "",
) -> None:
    """Approve an exchange. The customer is told where to send the goods."""
    _change(
        shop,
        lambda exchanges: exchanges.approve(
            which, staff_name(), keep_goods=keep_goods, return_address=return_address, message=message
        ),
    )


@commands.command()
def decline(which: Which, shop: ShopOption = None, message: Message = "") -> None:
    """Decline an exchange. The customer is told."""
    _change(shop, lambda exchanges: exchanges.decline(which, staff_name(), message=message))


@commands.command()
def returned(which: Which, shop: ShopOption = None, tracking: Tracking = "") -> None:
    """Record that the goods of an exchange came back."""
    _change(shop, lambda exchanges: exchanges.mark_returned(which, staff_name(), tracking_number=tracking))


@commands.command()
def sent(which: Which, shop: ShopOption = None, tracking: Tracking = "") -> None:
    """Record that the replacement went out, or that an unshipped order was changed."""
    _change(shop, lambda exchanges: exchanges.mark_dispatched(which, staff_name(), tracking_number=tracking))
