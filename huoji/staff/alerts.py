"""Tells staff once that something is wrong, and once that it is over, however many processes notice."""

import secrets
from collections.abc import Callable, Collection, Mapping

import structlog

from huoji import clock
from huoji.config.settings import Settings
from huoji.config.shop import ShopConfig
from huoji.live import Live
from huoji.runtime.signals import Signals
from huoji.shop.pause_switches import PauseSwitches
from huoji.staff import repository
from huoji.staff.notifier import StaffNotifier
from huoji.staff.posts import clip
from huoji.staff.wording import WORDING, translate_cause
from huoji.store.database import Database

FAILED_ATTEMPTS = 4
"""So many failures in a row of one outbox row are no longer bad luck."""
LONGEST_PROBLEM = 400
SETTINGS, DISK = "settings", "disk"
_SWITCHES = ("paused_bot", "paused_refunds")

log = structlog.get_logger()


class Alerts:
    """Tracks outages by subject: a kind, such as `webhook`, or with a name, such as `channel:wechat`."""

    def __init__(
        self,
        config: Live[ShopConfig],
        settings: Settings,
        database: Database,
        signals: Signals,
        pause_switches: PauseSwitches,
    ) -> None:
        self._config = config
        self._settings = settings
        self._database = database
        self._signals = signals
        self._pause_switches = pause_switches
        self._notifier = StaffNotifier(config, settings)

    async def active(self) -> dict[str, str]:
        async with self._database.read() as connection:
            return await repository.active_alerts(connection)

    async def report(self, findings: Mapping[str, str | None]) -> bool:
        """Takes each subject's problem, or None where it is well. Returns whether any of it was news."""
        active = await self.active()
        changed = {name: found for name, found in findings.items() if (found is None) == (name in active)}
        return any([await self._announce_change(subject, problem) for subject, problem in changed.items()])

    async def follow_pauses(self) -> bool:
        paused = await self._pause_switches.paused()
        by = {f"paused_{switch}": pause.staff for switch, pause in paused.items()}
        return await self.report(dict.fromkeys(_SWITCHES) | by)

    async def forget_all_but(self, subjects: Collection[str]) -> None:
        """What was taken out of the settings while it failed will never recover."""
        if gone := (await self.active()).keys() - {*subjects, *_SWITCHES, SETTINGS, DISK}:
            async with self._database.write() as connection:
                await repository.end_alerts(connection, gone)

    async def _announce_change(self, subject: str, problem: str | None) -> bool:
        text = self.worded(subject, problem)
        async with self._database.write() as connection:
            if problem is None:
                changed = await repository.end_alerts(connection, [subject])
            else:
                changed = await repository.begin_alert(connection, subject, text)
            if not changed:
                return False  # another process was first
            await self._notifier.broadcast(connection, text, f"alert:{secrets.token_hex(8)}")
        log.warning("Staff alert", subject=subject, over=problem is None)
        self._signals.notify("outbox")
        return True

    def worded(self, subject: str, problem: str | None) -> str:
        config = self._config.current
        language, at = config.language, clock.now().astimezone(config.time_zone)
        kind, _, name = subject.partition(":")
        state = "up" if problem is None else "down"
        if f"alert.{kind}.{state}" in WORDING.entries[language]:
            text = WORDING.text(language, f"alert.{kind}.{state}", at=at)
        else:
            named = WORDING.text(language, f"alert.subject.{kind}", name=name)
            text = WORDING.text(language, f"alert.{state}", at=at, subject=named)
        cause = translate_cause(language, self._settings.without_secrets(problem or ""))
        return f"{text}\n{clip(cause, LONGEST_PROBLEM)}".strip()


class SettingsAlert:
    """Tells staff of settings that cannot be applied. Each process reports only its own changes."""

    def __init__(self, alerts: Alerts, problem: Callable[[], str | None]) -> None:
        self._alerts = alerts
        self._problem = problem
        self._reported: str | None = ""

    async def report(self) -> None:
        if (problem := self._problem()) != self._reported:
            await self._alerts.report({SETTINGS: problem})
            self._reported = problem
