"""Takes a refund to the shop's own system, and asks under the same key until it is settled."""

from collections.abc import Mapping
from typing import Any, Literal

import structlog

from huoji import clock
from huoji.messages import RetryLater
from huoji.shop.actor import SYSTEM
from huoji.shop.locking import lock_shop
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.orders.source import RefundPayer
from huoji.shop.refunds import repository
from huoji.shop.refunds.model import Refund
from huoji.store.database import Database

MIN_PAUSE_SECONDS = 2
MAX_PAUSE_SECONDS = 900
MAX_REASON_LENGTH = 500

log = structlog.get_logger()


class RefundSubmitter:
    def __init__(self, database: Database, system: RefundPayer) -> None:
        self._database = database
        self._system = system

    async def __call__(self, payload: Mapping[str, Any]) -> None:
        """Never gives up: a refund that may have been paid cannot be written off."""
        key = payload["key"]
        async with self._database.read() as connection:
            refund = await repository.get_by_key(connection, key)
        if refund is None or not refund.is_open:
            return
        try:
            answer = await self._system.refund(key, payload["request"])
        except SourceUnavailable as problem:
            log.warning("refund not confirmed", reference=refund.reference, problem=str(problem))
            refund = await self._record(key, "unknown", str(problem))
        else:
            refund = await self._record(key, answer.status, (answer.reason or "")[:MAX_REASON_LENGTH])
        if refund and refund.is_open:
            # Waiting as long as it has already been stuck doubles the pause each time.
            stuck = (clock.now() - refund.updated_at).total_seconds()
            raise RetryLater(min(max(stuck, MIN_PAUSE_SECONDS), MAX_PAUSE_SECONDS))

    async def _record(
        self, key: str, status: Literal["unknown", "processing", "paid", "rejected"], note: str
    ) -> Refund | None:
        async with self._database.write() as connection:
            await lock_shop(connection)
            refund = await repository.get_by_key(connection, key)
            if refund is None or not refund.is_open or refund.status == status:
                return refund
            if status == "unknown" and refund.status == "processing":
                return refund
            return await repository.change(connection, refund, status, SYSTEM, note, status=status)
