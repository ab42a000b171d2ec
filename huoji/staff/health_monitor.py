"""Looks for outages: in what the outbox cannot send, by asking, and in what the models report."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from datetime import timedelta
from functools import partial

from huoji import clock
from huoji.adapters.ports import Channel, Misconfigured
from huoji.adapters.telegram.plugin import PLUGIN as TELEGRAM
from huoji.agents.models import Models, Usage
from huoji.agents.models.pool import BUDGET_SPENT
from huoji.config.settings import Settings
from huoji.config.shop import ShopConfig
from huoji.live import Live
from huoji.runtime.events import WEBHOOK
from huoji.shop.orders.book import Orders
from huoji.shop.orders.model import SourceUnavailable
from huoji.staff.alerts import FAILED_ATTEMPTS, Alerts
from huoji.staff.notifier import TO_TELEGRAM, StaffNotifier
from huoji.store import queue_health
from huoji.store.database import Database
from huoji.store.shared_values import SharedValues

WATCH_LEASE, WATCH_LEASE_SECONDS = "watch", 60
PROBE_SECONDS = 15
PROBE_EVERY = timedelta(minutes=5)
PROBE_FAILING_EVERY = timedelta(minutes=2)
NO_SUCH_ORDER = "HUOJI-CHECK"


class Probe:
    """Asks a service now and then. One failure may be chance, so it asks again at the next round."""

    def __init__(self, ask: Callable[[], Awaitable[object]]) -> None:
        self._ask = ask
        self._pause = clock.Timer()
        self.in_doubt = False
        self.problem: str | None = None

    async def run_if_due(self) -> None:
        if self._pause.is_running:
            return
        found = await self._problem()
        self.in_doubt = bool(found) and not (self.in_doubt or self.problem)
        if not self.in_doubt:
            self.problem = found
            self._pause.start(PROBE_FAILING_EVERY if found else PROBE_EVERY)

    async def _problem(self) -> str | None:
        try:
            async with asyncio.timeout(PROBE_SECONDS):
                await self._ask()
        except (Misconfigured, SourceUnavailable) as error:
            return str(error)
        except Exception as error:
            return type(error).__name__  # its text may hold an address with a token
        return None


class HealthMonitor:
    def __init__(
        self,
        config: Live[ShopConfig],
        settings: Settings,
        database: Database,
        orders: Orders,
        models: Models | None,
        channels: Mapping[str, Channel],
        notifier: StaffNotifier,
        alerts: Alerts,
        notes: SharedValues,
    ) -> None:
        self._settings = settings
        self._database = database
        self._models = models
        self._alerts = alerts
        self._notes = notes
        self._subjects = {name: f"channel:{name}" for name in channels}
        """By outbox destination."""
        self._subjects |= {name: name for name in (TO_TELEGRAM, *notifier.notice_urls)}
        if settings.huoji_webhook_url:
            self._subjects[WEBHOOK] = WEBHOOK
        self._probes = {f"channel:{name}": Probe(channel.check) for name, channel in channels.items()}
        if not orders.takes_imports:
            self._probes["orders"] = Probe(partial(orders.source.get, NO_SUCH_ORDER))
        self._of_models: dict[str, str | None] = {}
        if models:
            self._listen_to(models)

    async def watch(self) -> None:
        """Each process knows only its own model calls. All else is judged by one process at a time."""
        if of_models := dict(self._of_models):
            await self._alerts.report(of_models)
            self._of_models = dict(self._of_models.items() - of_models.items())
        if not await self._notes.lease(WATCH_LEASE, WATCH_LEASE_SECONDS):
            return
        await self._alerts.follow_pauses()
        await asyncio.gather(*(probe.run_if_due() for probe in self._probes.values()))
        findings = await self._unsendable() | self._budget()
        for subject, probe in self._probes.items():
            findings[subject] = probe.problem or findings.get(subject)
            if probe.in_doubt and not findings[subject]:
                del findings[subject]
        await self._alerts.forget_all_but([*findings, *self._probes, *self._model_subjects()])
        if findings.get(f"channel:{TELEGRAM.name}"):
            del findings[TO_TELEGRAM]  # the same outage
        await self._alerts.report(findings)

    def _listen_to(self, models: Models) -> None:
        count_usage = models.on_usage

        def answered(model: str, usage: Usage) -> None:
            count_usage(model, usage)
            self._of_models[f"model:{model}"] = None

        def went_down(reason: str) -> None:
            if reason != BUDGET_SPENT:
                model, _, problem = reason.partition(": ")
                self._of_models[f"model:{model}"] = problem

        models.on_usage, models.on_outage = answered, went_down

    def _model_subjects(self) -> list[str]:
        settings = self._settings
        names = (
            settings.huoji_model,
            settings.huoji_small_model,
            settings.huoji_fallback_model,
            settings.huoji_vision_model,
        )
        return [f"model:{name}" for name in names if name]

    def _budget(self) -> dict[str, str | None]:
        models, limit = self._models, self._settings.huoji_daily_tokens
        used = models.used_today.tokens if models else 0
        return {"budget": f"HUOJI_DAILY_TOKENS = {limit}" if limit and used >= limit else None}

    async def _unsendable(self) -> dict[str, str | None]:
        async with self._database.read() as connection:
            problems = await queue_health.failing_destinations(connection, FAILED_ATTEMPTS)
            # A webhook can refuse for good. It is then failing until a later event gets through.
            if (refusal := await queue_health.last_refusal(connection, WEBHOOK)) is not None:
                problems.setdefault(WEBHOOK, refusal)
        return {subject: problems.get(destination) for destination, subject in self._subjects.items()}
