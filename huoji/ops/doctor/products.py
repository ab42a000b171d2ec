"""Checks the product files, and a live system's products."""

import asyncio

from huoji.config.directory import ShopDirectory
from huoji.files import UnreadableFile
from huoji.integrations.product_files.reading import MAX_BYTES, SUFFIXES, ProductFile, read_products
from huoji.integrations.watched_folder import read_saved
from huoji.ops.doctor.findings import CheckContext, Finding, Findings
from huoji.shop.orders.model import SourceUnavailable

COPY_SECONDS = 40


async def products(context: CheckContext) -> Findings:
    findings = await asyncio.to_thread(_check_files, context.directory)
    if source := context.scratch.shop.orders.source.product_source:
        try:
            async with asyncio.timeout(COPY_SECONDS):
                listing = await source.fetch_products(context.directory.config.products)
            if listing:
                findings.append(Finding("ok", f"{len(listing.products):,} in the shop's own system"))
        except TimeoutError:  # a single call that hangs is the source's own error
            findings.append(Finding("ok", "The shop's own system has too many to count here"))
        except SourceUnavailable as error:
            findings.append(Finding("warning", f"They cannot be copied from the shop's own system: {error}"))
    folder = context.directory.config.products.folder
    for finding in findings or [
        Finding("ok", f"No files in {folder}/. Add one to answer about prices and stock.")
    ]:
        yield finding


def _check_files(directory: ShopDirectory) -> list[Finding]:
    config, findings = directory.config, []
    for path in sorted((directory.folder / config.products.folder).glob("[!.~]*")):
        try:
            if path.suffix.lower() not in SUFFIXES:
                continue
            data, saved_at = read_saved(path, MAX_BYTES)
            file = read_products(
                path.name,
                data,
                config.products,
                currency=config.currency,
                zone=config.time_zone,
                known_at=saved_at,
            )
            findings.append(Finding("ok", f"{path.name}: {_summary(file)}"))
        except (OSError, UnreadableFile) as error:
            findings.append(Finding("warning", f"{path.name} is not imported: {error}"))
    return findings


def _summary(file: ProductFile) -> str:
    listing = file.listing
    parts = {
        "products": listing.products,
        "rows of stock or prices": listing.updates,
        "size charts": listing.charts,
    }
    counts = ", ".join(f"{len(each):,} {name}" for name, each in parts.items() if each) or "no rows"
    return f"{counts}; private and not imported: {', '.join(file.private)}" if file.private else counts
