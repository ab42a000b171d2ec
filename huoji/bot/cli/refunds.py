"""`huoji refunds`."""

import getpass
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from huoji.bot.cli.common import JsonOption, ShopOption, fail, print_rows, with_services

if TYPE_CHECKING:
    from huoji.bot.services import Services
    from huoji.shop.refunds.model import Refund
    from huoji.shop.refunds.staff import StaffRefunds

COLUMNS = ("reference", "order_id", "total", "kind", "status", "created_at")

commands = typer.Typer(help="Refunds, and what staff do about them.")
Which = Annotated[str, typer.Argument(metavar="REFUND", help="Its reference, or the number of its order.")]
Note = Annotated[str, typer.Option(help="For the audit trail.")]
Amount = Annotated[str | None, typer.Option(help="A part, such as 20.50.")]
KeepGoods = Annotated[
    bool | None, typer.Option("--keep-goods/--return-goods", help="Whether the goods stay.")
]
Address = Annotated[str, typer.Option(help="Where to send the goods, if not the address in huoji.toml.")]


def _print(services: "Services", refunds: "Sequence[Refund]", *, as_json: bool = False) -> None:
    from huoji.bot.cli.amounts import amounts

    zone = services.directory.config.time_zone
    rows = (
        each.model_dump(mode="json", exclude={"key", "requested"})
        | amounts(each.amount, each.currency)
        | ({} if as_json else {"created_at": f"{each.created_at.astimezone(zone):%Y-%m-%d %H:%M}"})
        for each in refunds
    )
    print_rows(rows, COLUMNS, as_json=as_json)


def _minor(amount: str | None, currency: str) -> int | None:
    from huoji.shop.money import parse_amount

    try:
        return None if amount is None else parse_amount(amount, currency)
    except ValueError as problem:
        fail(f"--amount: {problem}")


def _staff() -> str:
    return f"{getpass.getuser()} (command line)"


def _change(
    shop: Path | None, which: str, change: "Callable[[StaffRefunds, Refund], Awaitable[Refund]]"
) -> None:
    async def command(services: "Services") -> None:
        refunds = services.shop.refunds
        if not (refund := await refunds.get(which)):
            of_order = await refunds.listing(order_id=which)
            candidates = [each for each in of_order if each.is_open] or of_order[:1]
            if len(candidates) != 1:
                fail(f"{which} does not name exactly one refund. See `huoji refunds list`.")
            refund = candidates[0]
        _print(services, [await change(services.shop.staff_refunds, refund)])

    with_services(shop, command)


@commands.command("list")
def list_refunds(shop: ShopOption = None, as_json: JsonOption = False) -> None:
    """List refunds, newest first."""

    async def command(services: "Services") -> None:
        _print(services, await services.shop.refunds.listing(), as_json=as_json)

    with_services(shop, command)


@commands.command()
def do_not_ship(shop: ShopOption = None, as_json: JsonOption = False) -> None:
    """List the cancelled orders, and the parcels to stop."""

    async def command(services: "Services") -> None:
        _print(services, await services.shop.refund_reports.do_not_ship(), as_json=as_json)

    with_services(shop, command)


@commands.command()
def approve(
    which: Which,
    shop: ShopOption = None,
    amount: Amount = None,
    keep_goods: KeepGoods = None,
    return_address: Address = "",
    note: Note = "",
) -> None:
    """Approve a refund, or a part of it. The customer is told."""
    _change(
        shop,
        which,
        lambda refunds, refund: refunds.approve(
            refund.reference,
            _staff(),
            amount=_minor(amount, refund.currency),
            keep_goods=keep_goods,
            return_address=return_address,
            note=note,
        ),
    )


@commands.command()
def decline(which: Which, shop: ShopOption = None, note: Note = "") -> None:
    """Decline a refund. The customer is told."""
    _change(shop, which, lambda refunds, refund: refunds.decline(refund.reference, _staff(), note=note))


@commands.command()
def stopped(which: Which, shop: ShopOption = None, note: Note = "") -> None:
    """Record that the parcel was stopped."""
    _change(shop, which, lambda refunds, refund: refunds.mark_stopped(refund.reference, _staff(), note=note))


@commands.command()
def returned(which: Which, shop: ShopOption = None, note: Note = "") -> None:
    """Record that the goods came back."""
    _change(shop, which, lambda refunds, refund: refunds.mark_returned(refund.reference, _staff(), note=note))


@commands.command()
def paid(which: Which, shop: ShopOption = None, note: Note = "") -> None:
    """Record that you paid a refund."""
    _change(shop, which, lambda refunds, refund: refunds.mark_paid(refund.reference, _staff(), note=note))


@commands.command()
def start(
    order_id: str,
    shop: ShopOption = None,
    amount: Amount = None,
    keep_goods: KeepGoods = None,
    return_address: Address = "",
    note: Note = "",
) -> None:
    """Refund an order, or a part of it, without the customer asking."""

    async def command(services: "Services") -> None:
        if not (order := await services.shop.orders.get(order_id)):
            fail(f"There is no order {order_id}.")
        part = _minor(amount, order.currency)
        refund = await services.shop.staff_refunds.start(
            order_id, _staff(), amount=part, keep_goods=keep_goods, return_address=return_address, note=note
        )
        _print(services, [refund])

    with_services(shop, command)
