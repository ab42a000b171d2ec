"""`huoji wechat`."""

from typing import TYPE_CHECKING

import typer

from huoji.bot.cli.common import ShopOption, with_services

if TYPE_CHECKING:
    from huoji.bot.services import Services

commands = typer.Typer(help="The WeChat Official Account.")


@commands.command()
def menu(shop: ShopOption = None) -> None:
    """Publish the menu in huoji.toml."""

    async def command(services: "Services") -> None:
        from huoji.bot.wechat_menu import publish_menu

        await publish_menu(services.channel_factory)
        typer.echo("The menu is published. Followers may take a few minutes to see it.")

    with_services(shop, command)
