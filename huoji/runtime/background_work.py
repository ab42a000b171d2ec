"""The slow work that this process is in the middle of, for the log and the console."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

import structlog

from huoji.knowledge_base.encoders.pending import PendingEncoder
from huoji.knowledge_base.progress import Progress

Kind = Literal["encoder", "intents", "documents", "passages", "examples", "phrasings"]

SHOWN_AFTER_SECONDS, LOGGED_EVERY_SECONDS = 2, 10
_DESCRIPTIONS: dict[Kind, tuple[str, str]] = {
    "encoder": ("Preparing the encoder", "MB"),
    "intents": ("Learning intents by words", "examples"),
    "documents": ("Reading documents", "files"),
    "passages": ("Embedding documents", "passages"),
    "examples": ("Learning intents by meaning", "examples"),
    "phrasings": ("Writing phrasings", "entries"),
}

log = structlog.get_logger()


@dataclass(eq=False)
class Step:
    kind: Kind
    done: int = 0
    total: int = 0
    """Zero while it is unknown."""
    file: str = ""
    began: float = field(default_factory=time.monotonic)
    logged: float | None = None


class BackgroundWork:
    def __init__(self, encoder: PendingEncoder | None = None) -> None:
        self._encoder = encoder
        self._steps: list[Step] = []

    @property
    def encoder_problem(self) -> str | None:
        return self._encoder.problem if self._encoder else None

    @property
    def steps(self) -> list[Step]:
        """Those that have lasted long enough to be worth telling of. Waiting to try again is not work."""
        lasting = (each for each in self._steps if time.monotonic() - each.began >= SHOWN_AFTER_SECONDS)
        return [each for each in lasting if not (each.kind == "encoder" and self.encoder_problem)]

    @contextmanager
    def step(self, kind: Kind) -> Iterator[Progress]:
        step = Step(kind)

        def report(done: int, total: int, file: str) -> None:
            step.done, step.total, step.file = done, total, file

        self._steps.append(step)
        try:
            yield report
        finally:
            self._steps.remove(step)
        if step.logged is not None:
            log.info(f"{_DESCRIPTIONS[kind][0]}: done", seconds=round(time.monotonic() - step.began))

    async def log_progress(self) -> None:
        now = time.monotonic()
        for step in self.steps:
            if step.logged is None or now - step.logged >= LOGGED_EVERY_SECONDS:
                step.logged = now
                doing, unit = _DESCRIPTIONS[step.kind]
                count = f": {step.done} of {step.total} {unit}" if step.total else ""
                log.info(doing + count, **({"file": step.file} if step.file else {}))
