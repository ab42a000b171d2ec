"""`huoji refunds`."""

import getpass
from collections.abc import Awaitable, Callable, Sequence
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from huoji.bot.cli import common
from huoji.bot.cli.common import JsonOption, ShopOption, fail, print_rows, with_services

if TYPE_CHECKING:
    from huoji.bot.services import Services
    from huoji.shop.refunds.model import Refund, Units
    from huoji.shop.refunds.staff import StaffRefunds

COLUMNS = ("reference", "order_id", "total", "kind", "status", "created_at", "items")

commands = typer.Typer(help="Refunds, and what staff do about them.")
Which = Annotated[str, typer.Argument(metavar="REFUND", help="Its reference, or the number of its order.")]
Note = Annotated[str, typer.Option(help="For the audit trail.")]
Message = Annotated[str, typer.Option(help="For the customer, such as a reason.")]
Items = Annotated[
    list[str] | None,
    typer.Option(
        "--item", help="Only this item, by SKU, name or position; SKU:2 for two units. May be repeated."
    ),
]
Amount = Annotated[str | None, typer.Option(help="A part, such as 20.50.")]
KeepGoods = Annotated[
    bool | None, typer.Option("--keep-goods/--return-goods", help="Whether the goods stay.")
]
Address = Annotated[str, typer.Option(help="Where to send the goods, if not the address in huoji.toml.")]


def _print(services: "Services", refunds: "Sequence[Refund]", *, as_json: bool = False) -> None:
    from huoji.bot.cli.amounts import amounts

    rows = []
    for refund in refunds:
        row = refund.model_dump(mode="json", exclude={"key", "requested"})
        row |= amounts(refund.amount, refund.currency)
        for item in row["items"]:
            unpriced = dict.fromkeys(("amount", "amount_minor", "total"))
            item |= unpriced if item["amount"] is None else amounts(item["amount"], refund.currency)
        rows.append(row if as_json else row | _for_reading(refund, services.directory.config.time_zone))
    print_rows(rows, COLUMNS, as_json=as_json)


def _for_reading(refund: "Refund", zone: tzinfo) -> dict[str, str]:
    items = ", ".join(item.label for item in refund.items)
    cells = {
        "created_at": f"{refund.created_at.astimezone(zone):%Y-%m-%d %H:%M}",
        "items": f"only {items}" if refund.partial else items,
        "status": f"on hold: {refund.conflict}" if refund.conflict else refund.status,
    }
    return cells if refund.amount else cells | {"total": "not set"}


def _units(items: "Sequence[Units]", names: list[str] | None) -> dict[str, int] | None:
    from huoji.shop.refunds.selection import units_named

    return units_named(items, names) if names else None


def _minor(amount: str | None, currency: str) -> int | None:
    from huoji.shop.money import parse_amount

    try:
        return None if amount is None else parse_amount(amount, currency)
    except ValueError as problem:
        fail(f"--amount: {problem}")


def staff_name() -> str:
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
def list_refunds(
    text: Annotated[
        str, typer.Argument(help="Any part of a reference, order, customer, product or note.")
    ] = "",
    shop: ShopOption = None,
    as_json: JsonOption = False,
) -> None:
    """List refunds, newest first."""

    async def command(services: "Services") -> None:
        _print(services, await services.shop.refund_reports.search(text), as_json=as_json)

    with_services(shop, command)


@commands.command()
def do_not_ship(shop: ShopOption = None, as_json: JsonOption = False) -> None:
    """List the cancelled orders and items, and the parcels to stop."""

    async def command(services: "Services") -> None:
        _print(services, await services.shop.refund_reports.do_not_ship(), as_json=as_json)

    with_services(shop, command)


@commands.command()
def approve(
    which: Which,
    shop: ShopOption = None,
    item: Items = None,
    amount: Amount = None,
    keep_goods: KeepGoods = None,
    return_address: Address = "",
    note: Note = "",
    message: Message = "",
) -> None:
    """Approve a refund, or a part of it. The customer is told."""
    _change(
        shop,
        which,
        lambda refunds, refund: refunds.approve(
            refund.reference,
            staff_name(),
            units=_units(refund.items, item),
            amount=_minor(amount, refund.currency),
            keep_goods=keep_goods,
            return_address=return_address,
            note=note,
            message=message,
        ),
    )


@commands.command()
def decline(which: Which, shop: ShopOption = None, note: Note = "", message: Message = "") -> None:
    """Decline a refund. The customer is told."""
    _change(
        shop,
        which,
        lambda refunds, refund: refunds.decline(refund.reference, staff_name(), note=note, message=message),
    )


@commands.command()
def stopped(which: Which, shop: ShopOption = None, note: Note = "") -> None:
    """Record that the parcel was stopped."""
    _change(
        shop, which, lambda refunds, refund: refunds.mark_stopped(refund.reference, staff_name(), note=note)
    )


@commands.command()
def returned(which: Which, shop: ShopOption = None, note: Note = "") -> None:
    """Record that the goods came back."""
    _change(
        shop, which, lambda refunds, refund: refunds.mark_returned(refund.reference, staff_name(), note=note)
    )


@commands.command()
def paid(which: Which, shop: ShopOption = None, note: Note = "") -> None:
    """Record that you paid a refund."""
    _change(shop, which, lambda refunds, refund: refunds.mark_paid(refund.reference, staff_name(), note=note))


@commands.command()
def same(which: Which, shop: ShopOption = None, amount: Amount = None, note: Note = "") -> None:
    """Confirm that what the order shows as refunded elsewhere is this refund. It is then paid."""
    _change(
        shop,
        which,
        lambda refunds, refund: refunds.confirm_same(
            refund.reference, staff_name(), amount=_minor(amount, refund.currency), note=note
        ),
    )


@commands.command()
def proceed(which: Which, shop: ShopOption = None, amount: Amount = None, note: Note = "") -> None:
    """Go on with a refund that is on hold, up to what is left of its order."""
    _change(
        shop,
        which,
        lambda refunds, refund: refunds.proceed(
            refund.reference, staff_name(), amount=_minor(amount, refund.currency), note=note
        ),
    )


@commands.command()
def start(
    order_id: str,
    shop: ShopOption = None,
    item: Items = None,
    amount: Amount = None,
    keep_goods: KeepGoods = None,
    return_address: Address = "",
    note: Note = "",
    message: Message = "",
) -> None:
    """Refund an order, or a part of it, without the customer asking."""

    async def command(services: "Services") -> None:
        if not (order := await services.shop.orders.get(order_id)):
            fail(f"There is no order {order_id}.")
        refund = await services.shop.staff_refunds.start(
            order_id,
            staff_name(),
            units=_units(order.lines, item),
            amount=_minor(amount, order.currency),
            keep_goods=keep_goods,
            return_address=return_address,
            note=note,
            message=message,
        )
        _print(services, [refund])
        if refund.conversation is None:
            common.note("Nobody was told: no chat has proved this order.")

    with_services(shop, command)
