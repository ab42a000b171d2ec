"""The `huoji` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import io
import sys

import typer

from huoji.bot.cli import (
    accounts,
    ask,
    backup,
    chat,
    doctor,
    evaluate,
    init,
    kb,
    link,
    orders,
    products,
    refunds,
    serve,
    tickets,
    wechat,
)
from huoji.bot.cli.common import ShopOption, choose_shop
from huoji.proxies import standardize_environment

app = typer.Typer(
    help="A customer-service bot for a small shop, on Telegram, WeChat and the web.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.callback()
def main(shop: ShopOption = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # GBK has no ¥
    standardize_environment()
    choose_shop(shop)


for module in (serve, init, link, chat, ask, evaluate, doctor, backup):
    app.add_typer(module.commands)
groups = {
    "kb": kb,
    "orders": orders,
    "products": products,
    "refunds": refunds,
    "tickets": tickets,
    "accounts": accounts,
    "wechat": wechat,
}
for name, group in groups.items():
    app.add_typer(group.commands, name=name, no_args_is_help=True)
