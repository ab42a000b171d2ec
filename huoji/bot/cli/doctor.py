"""`huoji doctor`."""

from typing import TYPE_CHECKING

import typer

from huoji.bot.cli.common import JsonOption, ShopOption, print_json, printable, run

if TYPE_CHECKING:
    from huoji.config.directory import ShopDirectory
    from huoji.ops.doctor.findings import Finding

commands = typer.Typer()
_COLOURS = {"ok": "green", "off": None, "warning": "yellow", "failed": "red"}


@commands.command()
def doctor(shop: ShopOption = None, as_json: JsonOption = False) -> None:
    """Check the settings and each connection, and say what to change."""

    async def command(directory: "ShopDirectory") -> "list[tuple[str, Finding]]":
        import logging

        from huoji.bot.find_shop import with_console_settings
        from huoji.bot.sample_orders import shipped_orders
        from huoji.bot.services import open_services
        from huoji.ops.doctor.runner import examine

        logging.disable(logging.ERROR)  # The findings say the same, with advice.
        directory = await with_console_settings(directory)
        return await examine(directory, open_services, {row["order_id"] for row in shipped_orders()})

    findings = run(shop, command)
    for subject, finding in findings:
        if as_json:
            print_json({"check": subject, "status": finding.status, "text": finding.text})
        else:
            status = typer.style(f"{finding.status:8}", fg=_COLOURS[finding.status])
            typer.echo(f"{status} {subject:14} {printable(finding.text)}")
    if any(finding.status == "failed" for _, finding in findings):
        raise typer.Exit(1)
