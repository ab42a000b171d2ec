"""Checks of what the shop brings: documents, orders, rules and tools."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from huoji.adapters.web.plugin import PLUGIN as WEB_CHAT
from huoji.config.directory import ShopDirectory
from huoji.config.errors import SetupError
from huoji.files import UnreadableFile
from huoji.integrations.order_files.options import ImportOptions
from huoji.integrations.order_files.reading import MAX_BYTES, SUFFIXES, read_export
from huoji.integrations.shopify.orders import ShopifyOrders
from huoji.integrations.watched_folder import read_saved
from huoji.ops.doctor.findings import CheckContext, Finding, Findings
from huoji.ops.doctor.repository import any_order_has_a_contact, read_database, some_order_ids
from huoji.ops.doctor.shopify import check_store
from huoji.runtime.factories.own_tools import load_own_tools
from huoji.runtime.factories.search import open_knowledge
from huoji.shop.orders.model import Order, SourceUnavailable
from huoji.shop.orders.repository.imports import mappings_in
from huoji.staff.health_monitor import NO_SUCH_ORDER

# Above these, a rule no longer limits anything.
_LOOSE_ABOVE = {"return_window_days": 3650, "max_data_age_hours": 24 * 365, "per_customer": 99}


async def documents(context: CheckContext) -> Findings:
    directory = context.directory
    unshared = replace(context.scratch.directory, folder=directory.folder)
    async with open_knowledge(unshared, context.scratch.database, None) as knowledge:
        report = await knowledge.sync()
    if report.added:
        yield Finding("ok", f"{len(report.added)} can be read")
    else:
        yield Finding(
            "warning",
            f"{directory.folder / 'knowledge'} has no documents. Add some, there or in the console.",
        )
    for name, reason in sorted(report.unreadable.items()):
        yield Finding("warning", f"{name} is left out: {reason}")
    if (procedure := directory.config.complaints.procedure) and procedure not in report.added:
        yield Finding("warning", f"[complaints] procedure names {procedure}, which is not in knowledge/.")


async def orders(context: CheckContext) -> Findings:
    directory = context.directory
    if isinstance(source := context.scratch.shop.orders.source, ShopifyOrders):
        async for finding in check_store(source):
            yield finding
    elif directory.config.orders.api_url:
        try:
            await source.get(NO_SUCH_ORDER)
        except SourceUnavailable as error:
            yield Finding("failed", f"{error}. Check [orders] api_url and HUOJI_ORDER_API_TOKEN.")
        else:
            yield Finding("ok", "The order system answers")
    else:
        found, problems = await asyncio.to_thread(_read_exports, directory, await _import_options(directory))
        for problem in problems:
            yield Finding("warning", problem)
        if (imported := await _imported(directory)) is None:
            return  # The database's own check says why.
        numbers, has_contacts = imported
        numbers |= {order.order_id for order in found}
        if not numbers:
            yield Finding(
                "warning", "There are none. Run `huoji orders import FILE`, or set [orders] api_url."
            )
            return
        if numbers.issubset(context.sample_order_ids):
            yield Finding("ok", "Only a sample's made-up orders")
            return
        if has_contacts or any(order.phone or order.email for order in found):
            yield Finding("ok", "Imported from files")
        else:
            yield Finding(
                "warning",
                "No order has a whole phone number or an e-mail address, so no buyer can prove one. "
                "Export them unmasked, or name their column under [import.columns].",
            )
    for finding in _unfit_for_real_orders(directory):
        yield finding


async def rules(context: CheckContext) -> Findings:
    options = context.directory.config.refunds
    if options.require_return and options.delivered != "refuse" and not options.return_address.strip():
        yield Finding(
            "warning", "There is no address to send returns to. Set return_address under [refunds]."
        )


async def tools(context: CheckContext) -> Findings:
    if loaded := await asyncio.to_thread(load_own_tools, context.directory):
        yield Finding("ok", ", ".join(tool.name for tool in loaded))
        if not context.directory.settings.huoji_model:
            yield Finding("warning", "Only a model calls tools. Set HUOJI_MODEL.")


def _unfit_for_real_orders(directory: ShopDirectory) -> list[Finding]:
    config, findings = directory.config, []
    if config.section_of(WEB_CHAT).show_sample_orders:
        text = "The orders are real, and show_sample_orders is for made-up ones. Remove it from [web]."
        findings.append(Finding("warning", text))
    loose = [name for name, most in _LOOSE_ABOVE.items() if getattr(config.refunds, name) > most]
    if config.refunds.automatic_on_proof:
        loose.append("automatic_on_proof")
    if loose:
        text = f"The orders are real, but the refund rules are loose. Reconsider {', '.join(loose)}."
        findings.append(Finding("warning", text))
    return findings


def _read_exports(directory: ShopDirectory, options: ImportOptions) -> tuple[list[Order], list[str]]:
    config, found, problems = directory.config, [], []
    for path in sorted((directory.folder / options.folder).glob("[!.~]*")):
        if path.suffix.lower() not in SUFFIXES:
            continue
        try:
            data, _ = read_saved(path, MAX_BYTES)
        except (OSError, UnreadableFile) as error:
            problems.append(f"{path.name} is not imported: {error}")
            continue
        export = read_export(path.name, data, options, currency=config.currency, zone=config.time_zone)
        found += export.orders
        if export.problem:
            problems.append(f"{path.name} is not imported: {export.problem}")
        # Another file may have the contacts, so that is judged for the whole shop.
        problems += [f"{path.name}: {caveat}" for caveat in export.caveats if caveat.kind != "no_proof"]
    return found, problems


async def _import_options(directory: ShopDirectory) -> ImportOptions:
    with suppress(SetupError):  # The database has a check of its own.
        async with read_database(directory) as connection:
            if connection:
                return directory.config.importing.with_choices(*await mappings_in(connection))
    return directory.config.importing


async def _imported(directory: ShopDirectory) -> tuple[set[str], bool] | None:
    """More order numbers than the samples have, if there are, and whether any order can be proved."""
    with suppress(SetupError):
        async with read_database(directory) as connection:
            if connection is None:
                return set(), False
            return await some_order_ids(connection, 1000), await any_order_has_a_contact(connection)
    return None
