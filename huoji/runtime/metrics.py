"""What this process counts, for Prometheus."""

from collections.abc import Mapping
from typing import Any

from prometheus_client import Counter, Gauge, Histogram

TURNS = Counter("huoji_turns", "Turns that ended", ["channel", "status"])
STAGE_SECONDS = Histogram(
    "huoji_turn_stage_seconds",
    "Time in each stage of a turn",
    ["stage"],
    buckets=(0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30),
)
SENDS = Counter("huoji_sends", "Attempts to send, by what became of the row", ["destination", "status"])
MODEL_TOKENS = Counter("huoji_model_tokens", "Tokens that the models reported", ["direction"])
MODEL_ERRORS = Counter("huoji_model_errors", "Model calls that failed", ["model"])
# These are read from the database, so every process reports the same.
INBOX_WAITING = Gauge("huoji_inbox_waiting", "Messages that wait for their turn to end")
INBOX_AGE = Gauge("huoji_inbox_oldest_seconds", "How long the oldest waiting message has waited")
OUTBOX_ROWS = Gauge("huoji_outbox_rows", "Rows that are not sent", ["destination", "status"])


def record_turn(channel: str, status: str, trace: Mapping[str, Any] | None) -> None:
    TURNS.labels(channel, status).inc()
    for stage, milliseconds in (trace or {}).get("milliseconds", {}).items():
        STAGE_SECONDS.labels(stage).observe(milliseconds / 1000)
