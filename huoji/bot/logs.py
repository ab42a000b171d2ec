"""Structured logs on standard error, without secrets or personal numbers."""

import logging
import sys
from collections.abc import Iterable

import structlog
from structlog.typing import Processor

from huoji.config.settings import SHORTEST_SECRET
from huoji.text.masking import mask_log


class _Blanking(structlog.stdlib.ProcessorFormatter):
    secrets: tuple[str, ...] = ()

    def format(self, record: logging.LogRecord) -> str:
        line = super().format(record)
        for secret in self.secrets:
            line = line.replace(secret, "[secret]")
        return line


def hide_in_logs(secrets: Iterable[str]) -> None:
    """From now on, beside those that are hidden already."""
    hidden = {*_Blanking.secrets, *(each for each in secrets if len(each) >= SHORTEST_SECRET)}
    _Blanking.secrets = tuple(sorted(hidden, key=len, reverse=True))


def configure_logs(*, as_json: bool, secrets: Iterable[str], level: int) -> None:
    """Libraries' logs take the same way, and only their warnings are kept."""
    stamped: list[Processor] = [structlog.stdlib.add_log_level, structlog.processors.TimeStamper("iso")]
    structlog.configure(
        processors=[*stamped, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=lambda *_: logging.getLogger("huoji"),
        wrapper_class=structlog.make_filtering_bound_logger(level),
    )
    renderer: Processor = structlog.processors.JSONRenderer(ensure_ascii=False)
    if not as_json:
        plain = structlog.dev.plain_traceback  # the rich one prints local variables
        renderer = structlog.dev.ConsoleRenderer(colors=sys.stderr.isatty(), exception_formatter=plain)
    formatter = _Blanking(
        foreign_pre_chain=stamped,
        processors=[
            structlog.stdlib.ProcessorFormatter.remove_processors_meta,
            structlog.processors.format_exc_info,
            mask_log,
            renderer,
        ],
    )
    hide_in_logs(secrets)
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(formatter)
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("huoji").setLevel(level)
