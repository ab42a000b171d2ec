"""Runs every check side by side."""

import asyncio
import tempfile
from collections.abc import Callable, Collection
from contextlib import AbstractAsyncContextManager, AsyncExitStack, aclosing
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

from huoji.adapters.ports import Misconfigured
from huoji.adapters.registry import plugins
from huoji.config.directory import ShopDirectory
from huoji.config.errors import SetupError
from huoji.config.settings import Settings
from huoji.ops.doctor import channels, machine, models, parcels, products, shop
from huoji.ops.doctor.findings import Check, CheckContext, Finding, Findings, Scratch
from huoji.runtime.factories.models import build_models

OpenScratch = Callable[[ShopDirectory], AbstractAsyncContextManager[Scratch]]

CHECK_SECONDS = 60
CHECKS: dict[str, Check] = {
    "settings": machine.settings,
    "port": machine.port,
    "database": machine.database,
    "disk": machine.disk,
    "redis": machine.redis,
    "qdrant": machine.qdrant,
    "encoder": models.encoder,
    "reranker": models.reranker,
    "documents": shop.documents,
    "model": models.chat,
    "transcription": models.transcription,
    "staff": channels.staff,
    "notices": channels.notices,
    "orders": shop.orders,
    "parcels": parcels.parcels,
    "products": products.products,
    "rules": shop.rules,
    "tools": shop.tools,
}


def all_checks() -> dict[str, Check]:
    return CHECKS | {plugin.name: partial(channels.channel, plugin) for plugin in plugins()}


async def examine(
    directory: ShopDirectory,
    open_scratch: OpenScratch,
    sample_order_ids: Collection[str],
    seconds: float = CHECK_SECONDS,
    *,
    only: Collection[str] | None = None,
    in_server: bool = False,
) -> list[tuple[str, Finding]]:
    """Changes nothing in the shop, and sends nobody a message."""
    _import_libraries(directory.settings)
    checks = all_checks()
    async with AsyncExitStack() as stack:
        scratch = await _enter_scratch(stack, directory, open_scratch)
        built = {}
        for plugin in plugins():
            try:
                if channel := plugin.build(scratch.channel_factory.context(plugin)):
                    stack.push_async_callback(channel.close)
                    built[plugin.name] = channel
            except Exception as error:  # It is that channel's finding, and the other checks go on.
                checks[plugin.name] = partial(_not_built, error)
        checks = {name: check for name, check in checks.items() if only is None or name in only}
        context = CheckContext(directory, scratch, built, sample_order_ids, in_server)
        results = await asyncio.gather(*(_run(check, context, seconds) for check in checks.values()))
    return [
        (subject, replace(finding, text=directory.settings.without_secrets(finding.text)))
        for subject, findings in zip(checks, results, strict=True)
        for finding in findings
    ]


async def rehearse(directory: ShopDirectory, open_scratch: OpenScratch) -> None:
    """Builds what a server would, and calls nobody. Raises `SetupError` if a server could not start."""
    _import_libraries(directory.settings)
    try:
        async with AsyncExitStack() as stack:
            scratch = await _enter_scratch(stack, directory, open_scratch)
            if chat_models := build_models(directory, scratch.database):
                stack.push_async_callback(chat_models.close)
            for plugin in plugins():
                if channel := plugin.build(scratch.channel_factory.context(plugin)):
                    stack.push_async_callback(channel.close)
    except Exception as error:
        raise SetupError(directory.settings.without_secrets(str(error) or repr(error))) from None


async def _enter_scratch(
    stack: AsyncExitStack, directory: ShopDirectory, open_scratch: OpenScratch
) -> Scratch:
    unshared = directory.settings.model_copy(
        update=dict.fromkeys(("database_url", "redis_url", "qdrant_url"))
    )
    try:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="huoji-doctor-")))
    except OSError as error:
        raise SetupError(f"The checks need a temporary folder. Is the disk full? ({error})") from error
    return await stack.enter_async_context(
        open_scratch(ShopDirectory(folder, folder, directory.config, unshared))
    )


async def _not_built(error: Exception, _: CheckContext) -> Findings:
    yield Finding("failed", str(error) if isinstance(error, Misconfigured) else repr(error))


def _import_libraries(settings: Settings) -> None:
    """Up front: each takes up to seconds, which would otherwise count against other checks' time-outs."""
    for module, needed in {
        "huoji.agents.models.chat": settings.huoji_model,
        "huoji.agents.models.provider": settings.huoji_model or settings.huoji_transcription_model,
        "qdrant_client": settings.qdrant_url,
        "apprise": settings.huoji_notify_urls,
    }.items():
        if needed:
            import_module(module)


async def _run(check: Check, context: CheckContext, seconds: float) -> list[Finding]:
    findings = []
    try:
        async with asyncio.timeout(seconds), aclosing(check(context)) as found:
            async for finding in found:
                findings.append(finding)
    except TimeoutError:
        findings.append(Finding("failed", "No answer in time. Check its address, and any firewall or proxy."))
    except (SetupError, Misconfigured) as problem:
        findings.append(Finding("failed", str(problem)))
    except Exception as error:  # One surprise must not hide the other findings.
        findings.append(Finding("failed", f"The check broke off: {type(error).__name__}: {error}"))
    return findings
