"""`huoji accounts`."""

from typing import TYPE_CHECKING, Annotated

import typer

from huoji.bot.cli.common import JsonOption, ShopOption, fail, note, print_rows, with_services

if TYPE_CHECKING:
    from huoji.bot.services import Services

COLUMNS = ("name", "role", "status", "last_login")

commands = typer.Typer(help="Who may use the staff console.")


@commands.command("list")
def list_accounts(shop: ShopOption = None, as_json: JsonOption = False) -> None:
    """List the console's accounts."""

    async def command(services: "Services") -> None:
        from huoji.console.accounts import Accounts

        zone = services.directory.config.time_zone
        rows = (
            {
                "name": each.name,
                "role": each.role,
                "status": each.status,
                "last_login": each.last_login and each.last_login.astimezone(zone).isoformat(" ", "seconds"),
            }
            for each in await Accounts(services.database).listing()
        )
        print_rows(rows, COLUMNS, as_json=as_json)

    with_services(shop, command)


@commands.command("link")
def link(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    shop: ShopOption = None,
    admin: Annotated[
        bool, typer.Option("--admin", help="First make NAME an admin: add, promote or enable the account.")
    ] = False,
) -> None:
    """Print a one-use link with which NAME chooses a new password, even while locked out."""

    async def command(services: "Services") -> None:
        from huoji.console.accounts import LINK_HOURS, Accounts, setup_url
        from huoji.console.problem import Problem

        accounts = Accounts(services.database)
        account = await accounts.named(name)
        if admin:
            try:
                account = account or await accounts.add(name, "admin")
            except Problem as problem:
                fail(problem.in_words("en"))
            await accounts.set_role(account, "admin")
            await accounts.set_disabled(account, False)
        elif account is None or account.disabled:
            fail(f"No account named {name} is enabled. See `huoji accounts list`, or add --admin.")
        typer.echo(setup_url(services.directory.settings.public_url, await accounts.mint_link(account)))
        note(f"It works once, for {LINK_HOURS} hours, while `huoji serve` runs.")

    with_services(shop, command)
