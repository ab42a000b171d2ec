"""Runs every check side by side."""

import asyncio
import tempfile
from contextlib import aclosing
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from huoji.adapters.ports import Misconfigured
from huoji.bot.services import open_services
from huoji.bot.shop_directory import ShopDirectory
from huoji.config.errors import SetupError
from huoji.config.settings import Settings
from huoji.ops.doctor import channels, machine, models, shop
from huoji.ops.doctor.findings import Check, Finding, CheckContext
from huoji.staff.alerts import without_secrets

CHECK_SECONDS = 60
CHECKS: dict[str, Check] = {
    "settings": machine.settings,
    "port": machine.port,
    "database": machine.database,
    "redis": machine.redis,
    "qdrant": machine.qdrant,
    "encoder": models.encoder,
    "reranker": models.reranker,
    "documents": shop.documents,
    "model": models.chat,
    "transcription": models.transcription,
    "telegram": channels.telegram,
    "wechat": channels.wechat,
    "staff": channels.staff,
    "notices": channels.notices,
    "orders": shop.orders,
    "rules": shop.rules,
    "tools": shop.tools,
}


async def examine(directory: ShopDirectory, seconds: float = CHECK_SECONDS) -> list[tuple[str, Finding]]:
    """Changes nothing in the shop, and sends nobody a message."""
    _import_libraries(directory.settings)
    unshared = directory.settings.model_copy(
        update=dict.fromkeys(("database_url", "redis_url", "qdrant_url"))
    )
    with tempfile.TemporaryDirectory(prefix="huoji-doctor-") as folder:
        async with open_services(
            ShopDirectory(Path(folder), Path(folder), directory.config, unshared)
        ) as scratch:
            context = CheckContext(directory, scratch)
            results = await asyncio.gather(*(_run(check, context, seconds) for check in CHECKS.values()))
    return [
        (subject, replace(finding, text=without_secrets(finding.text, directory.settings)))
        for subject, findings in zip(CHECKS, results, strict=True)
        for finding in findings
    ]


def _import_libraries(settings: Settings) -> None:
    """Up front: each takes up to seconds, which would otherwise count against other checks' time-outs."""
    for module, needed in {
        "huoji.agents.models.chat": settings.huoji_model,
        "huoji.agents.models.provider": settings.huoji_model or settings.huoji_transcription_model,
        "huoji.adapters.telegram.channel": settings.telegram_bot_token,
        "huoji.adapters.wechat.channel": settings.wechat_app_id,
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
