"""`huoji link`."""

from typing import TYPE_CHECKING

import typer

from huoji.bot.cli.common import JsonOption, ShopOption, note, print_json, with_services

if TYPE_CHECKING:
    from huoji.bot.services import Services

commands = typer.Typer()


@commands.command()
def link(customer_id: str, shop: ShopOption = None, as_json: JsonOption = False) -> None:
    """Print the one-use Telegram link and WeChat code that bind a chat to a customer."""

    async def command(services: "Services") -> None:
        from huoji.adapters.registry import plugins
        from huoji.runtime.links import mint_link

        built = (each.build(services.channel_factory.context(each)) for each in plugins())
        channels = [channel for channel in built if channel]
        try:
            minted = await mint_link(services.shop.identity, channels, customer_id)
        finally:
            for channel in channels:
                await channel.close()
        if not await services.shop.orders.find(customer_id=customer_id.strip(), limit=1):
            note(f"No order has the customer id {customer_id} so far.")
        if as_json:
            return print_json(minted.model_dump(mode="json"))
        typer.echo(f"Telegram: {minted.telegram_url or f'send the bot /start {minted.code}'}")
        typer.echo(f"WeChat:   send the account {minted.code}")
        until = minted.expires_at.astimezone(services.directory.config.time_zone)
        return typer.echo(f"It works once, on either, until {until:%Y-%m-%d %H:%M %Z}.")

    with_services(shop, command)
